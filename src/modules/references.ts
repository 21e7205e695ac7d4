// Finds the files that a module tells the agent to read. In effect they are part of its prompt.
import { posix } from 'node:path';
import { getOrCreate } from '../collections.js';
import { ignoreUserError } from '../errors.js';
import { realPath } from '../repo/links.js';
import { type Blob, memoise, type Snapshot } from '../repo/snapshot.js';
import { canBePulledIn, folderOf, foldersDownTo, isInDocs, isInside, isProseFile } from './file-kinds.js';
import { createMatcher } from './find.js';
import { findMentions, type Mention } from './mentions.js';

/** A file that is too large to be a module points to nothing. */
const readMentions = memoise(async (blob: Blob) => findMentions((await blob.text().catch(ignoreUserError)) ?? ''));

const groupByFolder = memoise(({ files }: Snapshot) => {
  const folders = new Map<string, string[]>();
  for (const path of files.keys()) if (isProseFile(path)) getOrCreate(folders, folderOf(path), () => []).push(path);
  return folders;
});

/** The folder of the skill that a file is part of. Undefined outside any. */
export function findSkillFolder({ files }: Snapshot, path: string): string | undefined {
  return foldersDownTo(folderOf(path)).findLast((folder) => files.has(posix.join(folder, 'SKILL.md')));
}

/** A folder, or a pattern such as `modes/*.md`, stands for the prose files directly in it. */
function expandPattern(snapshot: Snapshot, pattern: string, { strength }: Mention): string[] {
  const folder = folderOf(pattern);
  const isFolder = pattern.endsWith('/');
  if (isInDocs(pattern) || (isFolder && strength !== 'order')) return [];
  const inside = groupByFolder(snapshot).get(folder) ?? [];
  return isFolder || inside.length === 0 ? inside : inside.filter(createMatcher([pattern]));
}

/** A path is relative to the file's folder or to one above it, the nearest first. */
async function resolveMention(snapshot: Snapshot, source: string, mention: Mention): Promise<string[]> {
  const isPattern = /\*|\/$/.test(mention.path);
  if (isPattern && !/^[^*]*\w\/[^/]*$/.test(mention.path)) return [];
  for (const folder of foldersDownTo(folderOf(source)).reverse()) {
    const place = posix.join(folder, mention.path);
    const found = isPattern
      ? expandPattern(snapshot, place, mention)
      : [(await realPath(snapshot, place)) ?? []].flat();
    if (found.length > 0) return found;
  }
  return [];
}

/** Data and docs are named for many reasons, so they need a plainer instruction than other files do. */
function tellsToRead(snapshot: Snapshot, source: string, target: string, { strength }: Mention): boolean {
  if (strength === 'order') return true;
  const skillFolder = findSkillFolder(snapshot, source);
  if (skillFolder && isInside(target, skillFolder)) return isProseFile(target) || strength === 'link';
  if (!isProseFile(target) || isInDocs(source)) return false;
  return strength === 'link' || !isInDocs(target);
}

async function followMention(snapshot: Snapshot, source: string, mention: Mention): Promise<string[]> {
  return (await resolveMention(snapshot, source, mention)).filter(
    (target) => target !== source && canBePulledIn(target) && tellsToRead(snapshot, source, target, mention),
  );
}

async function readReferences(snapshot: Snapshot, source: string): Promise<string[]> {
  const blob = snapshot.files.get(source);
  const found = (blob ? await readMentions(blob) : []).map((mention) => followMention(snapshot, source, mention));
  return [...new Set((await Promise.all(found)).flat())];
}

const knownReferences = memoise<Snapshot, Map<string, Promise<string[]>>>(() => new Map());

/** The real paths of the files that this one tells the agent to read. */
export function findReferences(snapshot: Snapshot, source: string): Promise<string[]> {
  return getOrCreate(knownReferences(snapshot), source, () => readReferences(snapshot, source));
}

/** Maps each file that these lead to, through any number of others, to the files that point to it. The nearest come first. */
export async function followReferences(snapshot: Snapshot, start: readonly string[]): Promise<Map<string, string[]>> {
  const referrers = new Map<string, string[]>();
  const visited = new Set(start);
  for (let sources = [...visited]; sources.length > 0;) {
    const found = await Promise.all(
      sources.map(async (source) => [source, await findReferences(snapshot, source)] as const),
    );
    for (const [source, targets] of found)
      for (const target of targets) getOrCreate(referrers, target, () => []).push(source);
    sources = [...new Set(found.flatMap(([, targets]) => targets))].filter(
      (path) => !visited.has(path) && isProseFile(path),
    );
    for (const path of sources) visited.add(path);
  }
  return referrers;
}

/** The files that this one tells the agent to read in `restored`, by a path that leads nowhere in `snapshot`. */
export async function findLostReferences(snapshot: Snapshot, restored: Snapshot, source: string): Promise<string[]> {
  const blob = snapshot.files.get(source);
  const lost = (blob ? await readMentions(blob) : []).map(async (mention) =>
    (await resolveMention(snapshot, source, mention)).length > 0 ? [] : followMention(restored, source, mention),
  );
  return [...new Set((await Promise.all(lost)).flat())];
}
