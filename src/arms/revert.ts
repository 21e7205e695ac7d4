import type { Edit } from '../modules/edits.js';
import type { Blob, Snapshot } from '../repo/snapshot.js';

export type FileChange = readonly [path: string, blob: Blob | undefined];

/** The symlinks on the way to a path: the path itself, or a folder above it. */
function linksOnTheWay(name: string, snapshot: Snapshot): string[] {
  const parts = name.split('/');
  const steps = parts.map((_, index) => parts.slice(0, index + 1).join('/'));
  return steps.filter((path) => snapshot.files.get(path)?.symlink);
}

/**
 * The changes to the head snapshot that undo an edit.
 * @param head when given, the symlinks to the module that head added go too, though other modules may share them
 */
export function reverting({ before, after }: Edit, base: Snapshot, head?: Snapshot): FileChange[] {
  const kept = before?.path === after?.path ? (before?.names.filter((name) => after?.names.includes(name)) ?? []) : [];
  const linksOf = (names: readonly string[], snapshot: Snapshot): string[] =>
    names.filter((name) => !kept.includes(name)).flatMap((name) => linksOnTheWay(name, snapshot));
  // A file that base has too became a module by a link alone.
  const existed = before !== undefined || base.files.has(after?.path ?? '');
  const paths = [
    ...[after?.path, before?.path].filter((path) => path !== undefined),
    ...(before ? linksOf(before.names, base) : []),
    ...(existed && after && head ? linksOf(after.names, head) : []),
  ];
  return paths.map((path) => [path, base.files.get(path)]);
}
