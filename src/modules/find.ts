import { posix } from 'node:path';
import picomatch from 'picomatch';
import { present, UserError } from '../errors.js';
import { linksOf } from '../repo/links.js';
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

export function isGlob(pattern: string): boolean {
  return picomatch.scan(pattern).isGlob || pattern.startsWith('!');
}

/** Gives the index of the first pattern that matches a path, or -1. `!pattern` excludes what is not named outright. */
function ranking(patterns: readonly string[]): (path: string) => number {
  const matcher = (pattern: string): ((path: string) => boolean) => picomatch(pattern, { dot: true });
  const excluded = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => matcher(pattern.slice(1)));
  const included = patterns.map((pattern) => (pattern.startsWith('!') ? () => false : matcher(pattern)));
  return (path) => {
    const rank = included.findIndex((matches) => matches(path));
    return rank !== -1 && excluded.some((matches) => matches(path)) ? patterns.indexOf(path) : rank;
  };
}

/** By code unit, so that the order is the same on every machine. */
export function byText(one: string, other: string): number {
  return one < other ? -1 : Number(one > other);
}

/** The modules that match the patterns, in the patterns' order and then by path. Symlinks to one file are one module. */
export async function findModules(snapshot: Snapshot, patterns: readonly string[]): Promise<Module[]> {
  const rankOf = ranking(patterns);
  const matches: { name: string; path: string; rank: number }[] = [];
  const consider = (name: string, path: string): void => {
    const rank = rankOf(name);
    if (rank !== -1) matches.push({ name, path, rank });
  };
  for (const [path, blob] of snapshot.files) if (!blob.symlink) consider(path, path);
  for (const [name, path] of (await linksOf(snapshot)).aliases) consider(name, path);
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
