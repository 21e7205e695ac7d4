// Finds the Markdown files that an agent's instructions tell it to read. In effect they are part of its prompt.
import { posix } from 'node:path';
import { byText, isSkill, createMatcher, type Module } from '../modules/find.js';
import type { Snapshot } from '../repo/snapshot.js';

const TELLS_TO_READ = /\b(read|reads|load|loads|see|consult|follow|refer|lee|leer|lies|lire|lis)\b|阅读|读取|参见/i;
const MARKDOWN_PATH = /[\w.{}<>*$/-]{1,200}\.md\b/g;
/** Written for people, though an instruction may point to them. */
const FOR_PEOPLE =
  /(^|\/)(readme|changelog|licen[cs]e|contributing|code_of_conduct|security|governance|manifesto|support|maintainers|trademark)[^/]*$/i;
/** With this many referenced files in one folder, the whole folder is proposed. */
const FOLDER_FROM = 3;
const MAX_PATTERNS = 12;

async function findReferences(module: Module, markdown: readonly string[]): Promise<string[]> {
  const lines = (await module.blob.text()).split('\n').map((line) => line.slice(0, 2000));
  // A line such as "Read these first:" applies to the list below it.
  let introduced = false;
  const mentions = lines.flatMap((line) => {
    const saysToRead = TELLS_TO_READ.test(line.replace(MARKDOWN_PATH, ''));
    if (line.trim() !== '' && !/^\s*([-*+|]|\d+\.)/.test(line)) introduced = saysToRead && /^#|:\W*$/.test(line);
    return saysToRead || introduced ? (line.match(MARKDOWN_PATH) ?? []) : [];
  });
  return [...new Set(mentions)].flatMap((mention) => {
    const pattern = mention.replace(/^[*<]+(?=\w)/, '').replace(/\$?\{[^{}]*\}|<[^<>]*>/g, '*');
    if (/[{}<>$]/.test(pattern) || /^[*/]+\.md$/.test(pattern)) return [];
    const places = [posix.join(posix.dirname(module.path), pattern), posix.normalize(pattern)];
    const exists = (place: string): boolean =>
      place.includes('*') ? markdown.some(createMatcher([place])) : markdown.includes(place);
    const found = places.find(exists);
    if (found === undefined) return [];
    // Use a glob for a skill's files: an exact path would put them in every prompt, but they are read only with that
    // skill.
    return isSkill(module) && found.includes('/') ? `${posix.dirname(found)}/*.md` : found;
  });
}

/** Paths and globs for the `modules` key, besides the modules given. */
export async function findReferencedFiles(modules: readonly Module[], snapshot: Snapshot): Promise<string[]> {
  const known = new Set(modules.flatMap(({ path, names }) => [path, ...names]));
  const markdown = [...snapshot.files.keys()].filter(
    (path) => path.endsWith('.md') && !known.has(path) && !FOR_PEOPLE.test(path),
  );
  const found = [...new Set((await Promise.all(modules.map((module) => findReferences(module, markdown)))).flat())];
  const dirname = (pattern: string): string => posix.dirname(pattern);
  const grouped = found.map((pattern) => {
    const siblings = found.filter((other) => dirname(other) === dirname(pattern));
    const whole = siblings.length >= FOLDER_FROM || siblings.some((other) => other.endsWith('/*.md'));
    return whole && dirname(pattern) !== '.' ? `${dirname(pattern)}/*.md` : pattern;
  });
  const patterns = [...new Set(grouped)];
  // Many skills each have a folder of the same name, such as `references`.
  const lastFolder = (pattern: string): string => posix.basename(dirname(pattern));
  const isCommon = (pattern: string): boolean =>
    patterns.length > MAX_PATTERNS &&
    pattern.endsWith('/*.md') &&
    patterns.filter((other) => lastFolder(other) === lastFolder(pattern)).length > 1;
  return [...new Set(patterns.map((pattern) => (isCommon(pattern) ? `**/${lastFolder(pattern)}/*.md` : pattern)))].sort(
    byText,
  );
}
