import { posix } from 'node:path';
import picomatch from 'picomatch';
import { present, UserError } from '../errors.js';
import { resolveLinks, realPath } from '../repo/links.js';
import type { Blob, Snapshot } from '../repo/snapshot.js';

const MAX_MODULES = 20_000;

export interface Module {
  /** Where the text is kept: the end of any symlinks. */
  path: string;
  /** Each path under which a pattern matched it, the earliest pattern's first. */
  names: readonly string[];
  blob: Blob;
}

export function isSkill(module: Module): boolean {
  return module.names.some((name) => posix.basename(name) === 'SKILL.md');
}

/** The path by which an agent reaches a module. */
export function moduleName({ path, names }: Module): string {
  return names[0] ?? path;
}

export async function moduleAt(snapshot: Snapshot, name: string): Promise<Module | undefined> {
  const path = await realPath(snapshot, name);
  return path === undefined ? undefined : { path, names: [name], blob: present(snapshot.files.get(path)) };
}

export function isGlob(pattern: string): boolean {
  return picomatch.scan(pattern).isGlob || pattern.startsWith('!');
}

/** Most paths fail on their last letters, and looking at those is many times quicker than a glob. */
function matcher(pattern: string): (path: string) => boolean {
  const ending = /[\w.-]*$/.exec(pattern)?.[0] ?? '';
  const matches = picomatch(pattern, { dot: true });
  return (path) => path.endsWith(ending) && matches(path);
}

/** Gives the index of the first pattern that matches a path. `!pattern` excludes what is not named outright. */
function ranking(patterns: readonly string[], paths: readonly string[]): (path: string) => number | undefined {
  const outright = new Map([...[...patterns, ...paths].entries()].reverse().map(([rank, path]) => [path, rank]));
  const excluded = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => matcher(pattern.slice(1)));
  const globs = patterns.map((pattern) => (isGlob(pattern) && !pattern.startsWith('!') ? matcher(pattern) : undefined));
  return (path) => {
    const rank = globs.findIndex((matches) => matches?.(path));
    const named = outright.get(path);
    return rank === -1 || excluded.some((matches) => matches(path)) ? named : Math.min(rank, named ?? rank);
  };
}

export function createMatcher(patterns: readonly string[]): (path: string) => boolean {
  const rankOf = ranking(patterns, []);
  return (path) => rankOf(path) !== undefined;
}

/** By code unit, so that the order is the same on every machine. */
export function byText(one: string, other: string): number {
  return one < other ? -1 : Number(one > other);
}

/**
 * The modules that match the patterns, in the patterns' order and then by path. Symlinks to one file are one module.
 * @param paths more modules, which are never read as globs
 */
export async function findModules(
  snapshot: Snapshot,
  patterns: readonly string[],
  paths: readonly string[] = [],
): Promise<Module[]> {
  const rankOf = ranking(patterns, paths);
  const matches: { name: string; path: string; rank: number }[] = [];
  const consider = (name: string, path: string): void => {
    const rank = rankOf(name);
    if (rank !== undefined) matches.push({ name, path, rank });
  };
  for (const [path, blob] of snapshot.files) if (!blob.symlink) consider(path, path);
  for (const [name, path] of (await resolveLinks(snapshot)).aliases) consider(name, path);
  matches.sort((one, other) => one.rank - other.rank || byText(one.name, other.name));

  const modules = new Map<string, Module>();
  for (const { name, path } of matches) {
    const names = [...(modules.get(path)?.names ?? []), name];
    modules.set(path, { path, names, blob: present(snapshot.files.get(path)) });
  }
  if (modules.size > MAX_MODULES) {
    throw new UserError(
      `${modules.size} files match "modules", over the limit of ${MAX_MODULES}. Narrow the patterns.`,
    );
  }
  return [...modules.values()];
}
