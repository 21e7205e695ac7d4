import type { Edit } from '../modules/edits.js';
import type { Blob, Snapshot } from '../repo/snapshot.js';

export type FileChange = readonly [path: string, blob: Blob | undefined];

/** The symlinks at base on the way to a path: the path itself, or a folder above it. */
function linksOnTheWay(name: string, base: Snapshot): FileChange[] {
  const parts = name.split('/');
  const steps = parts.map((_, index) => parts.slice(0, index + 1).join('/'));
  return steps.map((path): FileChange => [path, base.files.get(path)]).filter(([, blob]) => blob?.symlink);
}

/** The changes to the head snapshot that undo an edit. */
export function reverting({ before, after }: Edit, base: Snapshot): FileChange[] {
  const paths = [after?.path, before?.path].filter((path) => path !== undefined);
  const moved = before !== undefined && before.path !== after?.path;
  return [
    ...paths.map((path): FileChange => [path, base.files.get(path)]),
    ...(moved ? before.names.flatMap((name) => linksOnTheWay(name, base)) : []),
  ];
}
