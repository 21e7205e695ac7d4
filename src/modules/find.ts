import { posix } from 'node:path';
import picomatch from 'picomatch';
import { present, UserError } from '../errors.js';
import { resolveLinks, realPath } from '../repo/links.js';
import type { Blob, Snapshot } from '../repo/snapshot.js';

const MAX_MODULES = 20_000;

export interface Module {
  /** The real path, with symlinks resolved. */
  path: string;
  /** Each path by which a pattern matched it, in pattern order. */
  names: readonly string[];
  blob: Blob;
}

export function isSkill(module: Pick<Module, 'names'>): boolean {
  return module.names.some((name) => posix.basename(name) === 'SKILL.md');
}

export function isCommand(name: string): boolean {
  return /(^|\/)\.claude\/commands\//.test(name);
}

export function isSubagent(name: string): boolean {
  return /(^|\/)\.claude\/agents\//.test(name);
}

/** True for a skill, a command or a subagent. An agent lists it, and loads its body only on use. */
export function isOnDemand(module: Pick<Module, 'names'>): boolean {
  return isSkill(module) || module.names.some((name) => isCommand(name) || isSubagent(name));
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

/** Checks the pattern's literal suffix first, which rejects most paths much faster than the glob. */
function compileGlob(pattern: string): (path: string) => boolean {
  const suffix = /[\w.-]*$/.exec(pattern)?.[0] ?? '';
  const matches = picomatch(pattern, { dot: true });
  return (path) => path.endsWith(suffix) && matches(path);
}

/**
 * Returns a function that gives the index of the first pattern to match a path. `!pattern` excludes glob matches, but
 * not exact paths.
 */
function createRanker(patterns: readonly string[], paths: readonly string[]): (path: string) => number | undefined {
  const exactRanks = new Map([...[...patterns, ...paths].entries()].reverse().map(([rank, path]) => [path, rank]));
  const excluded = patterns
    .filter((pattern) => pattern.startsWith('!'))
    .map((pattern) => compileGlob(pattern.slice(1)));
  const globs = patterns.map((pattern) =>
    isGlob(pattern) && !pattern.startsWith('!') ? compileGlob(pattern) : undefined,
  );
  return (path) => {
    const rank = globs.findIndex((matches) => matches?.(path));
    const named = exactRanks.get(path);
    return rank === -1 || excluded.some((matches) => matches(path)) ? named : Math.min(rank, named ?? rank);
  };
}

export function createMatcher(patterns: readonly string[]): (path: string) => boolean {
  const findRank = createRanker(patterns, []);
  return (path) => findRank(path) !== undefined;
}

/** By code unit, so that the order is the same on every machine. */
export function byText(one: string, other: string): number {
  return one < other ? -1 : Number(one > other);
}

/**
 * The modules that match the patterns, in pattern order and then by path. Symlinks to one file are one module.
 * @param paths additional modules, as literal paths
 */
export async function findModules(
  snapshot: Snapshot,
  patterns: readonly string[],
  paths: readonly string[] = [],
): Promise<Module[]> {
  const findRank = createRanker(patterns, paths);
  const matches: { name: string; path: string; rank: number }[] = [];
  const consider = (name: string, path: string): void => {
    const rank = findRank(name);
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
