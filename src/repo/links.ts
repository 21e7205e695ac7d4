import { UserError } from '../errors.js';
import { type Blob, remembered, type Snapshot } from './snapshot.js';

/** As in Linux: a longer chain of symlinks counts as a loop. */
const MAX_HOPS = 40;
/** Links between folders can multiply paths without end. */
const MAX_ALIASES = 200_000;

export interface Links {
  /** Each path that reaches a file through a symlink, and that file's own path. */
  aliases: ReadonlyMap<string, string>;
  /** Symlinks that loop, leave the repository or lead to nothing. */
  broken: readonly string[];
  /** Where each symlink ends, whether or not anything is there. Undefined when it loops or leaves the repository. */
  ends: ReadonlyMap<string, string | undefined>;
}

/** The path with every symlink in it followed, or undefined when it loops or leaves the repository. */
function follow(path: string, targets: ReadonlyMap<string, string>): string | undefined {
  const done: string[] = [];
  const todo = path.split('/');
  let hops = 0;
  for (let part = todo.shift(); part !== undefined; part = todo.shift()) {
    if (part === '' || part === '.') continue;
    if (part === '..') {
      if (done.pop() === undefined) return undefined;
      continue;
    }
    const target = targets.get([...done, part].join('/'));
    if (target === undefined) done.push(part);
    else if (target.startsWith('/') || ++hops > MAX_HOPS) return undefined;
    else todo.unshift(...target.split('/'));
  }
  return done.join('/');
}

/** For each of the folders, the files at any depth below it. */
function filesBelow(folders: Iterable<string>, snapshot: Snapshot): Map<string, string[]> {
  const below = new Map([...folders].map((folder) => [folder, [] as string[]]));
  for (const path of snapshot.files.keys()) {
    for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) {
      below.get(path.slice(0, end))?.push(path);
    }
  }
  return below;
}

async function findLinks(snapshot: Snapshot): Promise<Links> {
  const symlinks = [...snapshot.files].filter(([, blob]) => blob.symlink);
  const targets = new Map(await Promise.all(symlinks.map(async ([path, blob]) => [path, await blob.text()] as const)));
  const ends = new Map([...targets.keys()].map((link) => [link, follow(link, targets)]));
  const reached = [...ends.values()].filter((end) => end !== undefined);
  const below = filesBelow(reached, snapshot);
  const aliases = new Map<string, string>();
  const broken = new Set<string>();
  let visited = 0;

  const walk = (alias: string, file: string, trail: readonly string[]): void => {
    const end = targets.has(file) ? ends.get(file) : file;
    if (end !== undefined && snapshot.files.has(end)) {
      aliases.set(alias, end);
      return;
    }
    const inside = end === undefined ? [] : (below.get(end) ?? []);
    if (end === undefined || inside.length === 0 || trail.includes(file) || file.startsWith(`${end}/`)) {
      broken.add(file);
      return;
    }
    for (const path of inside) {
      if (++visited > MAX_ALIASES) throw tooManyAliases(file);
      walk(alias + path.slice(end.length), path, [...trail, file]);
    }
  };
  for (const link of targets.keys()) walk(link, link, []);
  return { aliases, broken: [...broken], ends };
}

function tooManyAliases(link: string): UserError {
  return new UserError(`${link}: Symlinks between folders make over ${MAX_ALIASES} paths. Remove some of them.`);
}

/** Resolves symlinks inside the snapshot. The disk is never asked, so no link can lead out of the repository. */
export const resolveLinks = remembered(findLinks);

/** Where the file at a path is kept: at the end of any symlinks. */
export async function realPath(snapshot: Snapshot, path: string): Promise<string | undefined> {
  return snapshot.files.get(path)?.symlink === false ? path : (await resolveLinks(snapshot)).aliases.get(path);
}

/** The file at a path, through any symlinks. */
export async function fileAt(snapshot: Snapshot, path: string): Promise<Blob | undefined> {
  const target = await realPath(snapshot, path);
  return target === undefined ? undefined : snapshot.files.get(target);
}
