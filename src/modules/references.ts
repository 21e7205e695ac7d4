// Finds the files that a module tells the agent to read. In effect they are part of its prompt.
import { posix } from 'node:path';
import { getOrCreate } from '../collections.js';
import { ignoreUserError } from '../errors.js';
import { findRealPath, type Links, resolveLinks } from '../repo/links.js';
import { type Blob, memoise, memoiseWithArguments, type Snapshot } from '../repo/snapshot.js';
import {
  canBePulledIn,
  folderOf,
  foldersDownTo,
  isInDocs,
  isInside,
  isProseFile,
  isTextFile,
  pathIn,
} from './file-kinds.js';
import { createMatcher } from './find.js';
import { findMentions, type Mention } from './mentions.js';

/** A mention, and the paths that it could mean, the nearest first. */
interface PlacedMention extends Mention {
  isPattern: boolean;
  places: string[];
}

/** A path is relative to the file's folder or to one above it. */
function placeMentions(text: string, source: string): PlacedMention[] {
  const folders = foldersDownTo(folderOf(source)).reverse();
  const distinct = new Map(findMentions(text).map((mention) => [`${mention.strength} ${mention.path}`, mention]));
  return [...distinct.values()].flatMap((mention) => {
    const isPattern = /\*|\/$/.test(mention.path);
    if (isPattern && !/^[^*]*\w\/[^/]*$/.test(mention.path)) return [];
    // Most mentions are of code. Only an order to read a folder stands for the files in it.
    if (mention.path.endsWith('/') ? mention.strength !== 'order' : !isTextFile(mention.path)) return [];
    return { ...mention, isPattern, places: folders.map((folder) => posix.join(folder, mention.path)) };
  });
}

/** Kept with the blob, so that the many snapshots of a history share them. A file that is too large points to nothing. */
const readBlobMentions = memoiseWithArguments(async (blob: Blob, source: string) =>
  placeMentions((await blob.text().catch(ignoreUserError)) ?? '', source),
);

async function readMentions({ files }: Snapshot, source: string): Promise<PlacedMention[]> {
  const blob = files.get(source);
  return blob ? readBlobMentions(blob, source) : [];
}

const groupByFolder = memoise(({ files }: Snapshot) => {
  const folders = new Map<string, string[]>();
  for (const path of files.keys()) if (isProseFile(path)) getOrCreate(folders, folderOf(path), () => []).push(path);
  return folders;
});

/** The folder of the skill that a file is part of. Undefined outside any. */
export function findSkillFolder({ files }: Snapshot, path: string): string | undefined {
  return foldersDownTo(folderOf(path)).findLast((folder) => files.has(pathIn(folder, 'SKILL.md')));
}

/** A folder, or a pattern such as `modes/*.md`, stands for the prose files directly in it. */
function expandPattern(snapshot: Snapshot, pattern: string): string[] {
  const folder = folderOf(pattern);
  const isFolder = pattern.endsWith('/');
  const inside = groupByFolder(snapshot).get(folder);
  if (!inside || isInDocs(pattern)) return [];
  return isFolder ? inside : inside.filter(createMatcher([pattern]));
}

function resolveMention(snapshot: Snapshot, links: Links, mention: PlacedMention): string[] {
  for (const place of mention.places) {
    const file = mention.isPattern ? undefined : findRealPath(snapshot, links, place);
    if (file !== undefined) return [file];
    const inside = mention.isPattern ? expandPattern(snapshot, place) : [];
    if (inside.length > 0) return inside;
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

async function followMentions(
  snapshot: Snapshot,
  source: string,
  mentions: readonly PlacedMention[],
): Promise<string[]> {
  const links = await resolveLinks(snapshot);
  const found = new Set<string>();
  for (const mention of mentions)
    for (const target of resolveMention(snapshot, links, mention))
      if (target !== source && canBePulledIn(target) && tellsToRead(snapshot, source, target, mention))
        found.add(target);
  return [...found];
}

/** The real paths of the files that this one tells the agent to read. */
export const findReferences = memoiseWithArguments(async (snapshot: Snapshot, source: string) =>
  followMentions(snapshot, source, await readMentions(snapshot, source)),
);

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
  const [mentions, links] = await Promise.all([readMentions(snapshot, source), resolveLinks(snapshot)]);
  const lost = mentions.filter((mention) => resolveMention(snapshot, links, mention).length === 0);
  return followMentions(restored, source, lost);
}
