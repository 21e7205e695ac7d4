// The Markdown files that an agent's instructions send it to read. They are part of its prompt in all but name.
import { posix } from 'node:path';
import { byText, isSkill, createMatcher, type Module } from '../modules/find.js';
import type { Snapshot } from '../repo/snapshot.js';

const TELLS_TO_READ = /\b(read|reads|load|loads|see|askJudge|follow|refer|lee|leer|lies|lire|lis)\b|阅读|读取|参见/i;
const MARKDOWN_PATH = /[\w.{}<>*$/-]{1,200}\.md\b/g;
/** Written for people, though an instruction may point to them. */
const FOR_PEOPLE =
  /(^|\/)(readme|changelog|licen[cs]e|contributing|code_of_conduct|security|governance|manifesto|support|maintainers|trademark)[^/]*$/i;
/** From this many files of one folder on, the folder is proposed. */
const FOLDER_FROM = 3;
const MAX_PATTERNS = 12;

async function patternsIn(module: Module, markdown: readonly string[]): Promise<string[]> {
  const lines = (await module.blob.text()).split('\n').map((line) => line.slice(0, 2000));
  // A line such as "Read these first:" speaks for the list below it.
  let introduced = false;
  const mentions = lines.flatMap((line) => {
    const tells = TELLS_TO_READ.test(line.replace(MARKDOWN_PATH, ''));
    if (line.trim() !== '' && !/^\s*([-*+|]|\d+\.)/.test(line)) introduced = tells && /^#|:\W*$/.test(line);
    return tells || introduced ? (line.match(MARKDOWN_PATH) ?? []) : [];
  });
  return [...new Set(mentions)].flatMap((mention) => {
    const pattern = mention.replace(/^[*<]+(?=\w)/, '').replace(/\$?\{[^{}]*\}|<[^<>]*>/g, '*');
    if (/[{}<>$]/.test(pattern) || /^[*/]+\.md$/.test(pattern)) return [];
    const places = [posix.join(posix.dirname(module.path), pattern), posix.normalize(pattern)];
    const exists = (place: string): boolean =>
      place.includes('*') ? markdown.some(createMatcher([place])) : markdown.includes(place);
    const found = places.find(exists);
    if (found === undefined) return [];
    // A module that the config names outright is in every prompt, and a skill's files are read only with that skill.
    return isSkill(module) && found.includes('/') ? `${posix.dirname(found)}/*.md` : found;
  });
}

/** Paths and globs for the `modules` key, besides the modules given. */
export async function referencedFiles(modules: readonly Module[], snapshot: Snapshot): Promise<string[]> {
  const known = new Set(modules.flatMap(({ path, names }) => [path, ...names]));
  const markdown = [...snapshot.files.keys()].filter(
    (path) => path.endsWith('.md') && !known.has(path) && !FOR_PEOPLE.test(path),
  );
  const found = [...new Set((await Promise.all(modules.map((module) => patternsIn(module, markdown)))).flat())];
  const folderOf = (pattern: string): string => posix.dirname(pattern);
  const gathered = found.map((pattern) => {
    const siblings = found.filter((other) => folderOf(other) === folderOf(pattern));
    const whole = siblings.length >= FOLDER_FROM || siblings.some((other) => other.endsWith('/*.md'));
    return whole && folderOf(pattern) !== '.' ? `${folderOf(pattern)}/*.md` : pattern;
  });
  const patterns = [...new Set(gathered)];
  // Many skills each have a folder of the same name, such as `references`.
  const lastFolder = (pattern: string): string => posix.basename(folderOf(pattern));
  const isCommon = (pattern: string): boolean =>
    patterns.length > MAX_PATTERNS &&
    pattern.endsWith('/*.md') &&
    patterns.filter((other) => lastFolder(other) === lastFolder(pattern)).length > 1;
  return [...new Set(patterns.map((pattern) => (isCommon(pattern) ? `**/${lastFolder(pattern)}/*.md` : pattern)))].sort(
    byText,
  );
}
