import { posix } from 'node:path';
import { CONVENTIONAL_NAMES } from '../config/choices.js';
import type { Snapshot } from '../repo/snapshot.js';
import { type Channel, classifyChannel } from './channel.js';
import { byText, findModules, type Module } from './find.js';
import { type Hunk, findHunks } from './hunks.js';
import { findRenames } from './renames.js';

export interface Edit {
  /** The module's path at head, or at base when it was deleted. */
  path: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  channel: Channel;
  hunks: readonly Hunk[];
  before?: Module;
  after?: Module;
}

/**
 * True for a module that the config names outright and that no agent finds by its name. When such a file moves, the
 * code that loads it moves along, so it is still the same module though no pattern matches its new path.
 */
export function isPinned({ path }: Module, patterns: readonly string[]): boolean {
  return patterns.includes(path) && !CONVENTIONAL_NAMES.includes(posix.basename(path));
}

/** The new files that a pinned module could have become. */
function newFilesLike(pinned: readonly Module[], base: Snapshot, head: Snapshot): Module[] {
  const extensions = new Set(pinned.map(({ path }) => posix.extname(path)));
  if (extensions.size === 0) return [];
  return [...head.files]
    .filter(([path, blob]) => !base.files.has(path) && !blob.symlink && extensions.has(posix.extname(path)))
    .map(([path, blob]) => ({ path, names: [path], blob }));
}

function sameNames(one: Module, other: Module): boolean {
  return one.names.toSorted().join('\0') === other.names.toSorted().join('\0');
}

export async function createEdit(path: string, before?: Module, after?: Module): Promise<Edit | undefined> {
  const [base = '', head = ''] = await Promise.all([before?.blob.text(), after?.blob.text()]);
  if (before && before.path === after?.path && base === head) {
    // A symlink to the module came or went, which adds it to some agent's prompt or takes it away.
    return sameNames(before, after)
      ? undefined
      : { path, status: 'modified', channel: 'volume', hunks: [], before, after };
  }
  const hunks = findHunks(base, head);
  if (!before || !after) return { path, status: after ? 'added' : 'deleted', channel: 'volume', hunks, before, after };
  const status = before.path === after.path ? 'modified' : 'renamed';
  return { path, status, channel: await classifyChannel(base, head), hunks, before, after };
}

/** The modules that differ between two snapshots, by path. */
export async function findEdits(
  base: Snapshot,
  head: Snapshot,
  patterns: readonly string[],
  paths: readonly string[] = [],
): Promise<Edit[]> {
  const byPath = async (snapshot: Snapshot): Promise<Map<string, Module>> =>
    new Map((await findModules(snapshot, patterns, paths)).map((module) => [module.path, module]));
  const [before, after] = await Promise.all([byPath(base), byPath(head)]);
  const gone = [...before.values()].filter(({ path }) => !after.has(path));
  const fresh = [...after.values()].filter(({ path }) => !before.has(path));

  const renames = await findRenames(gone, fresh);
  const pinned = gone.filter((module) => !renames.has(module) && isPinned(module, patterns));
  const strays = newFilesLike(pinned, base, head).filter(({ path }) => !after.has(path));
  for (const [from, to] of await findRenames(pinned, strays)) renames.set(from, to);

  const renamed = new Set(renames.values());
  const edits = await Promise.all([
    ...[...before.values()].flatMap((module) => {
      const now = after.get(module.path) ?? renames.get(module);
      const untouched = now?.path === module.path && now.blob.id === module.blob.id && sameNames(module, now);
      return untouched ? [] : [createEdit((now ?? module).path, module, now)];
    }),
    ...fresh.filter((module) => !renamed.has(module)).map((module) => createEdit(module.path, undefined, module)),
  ]);
  return edits.filter((edit) => edit !== undefined).sort((one, other) => byText(one.path, other.path));
}
