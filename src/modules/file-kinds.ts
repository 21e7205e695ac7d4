// What a file's path says about who it is written for.
import { posix } from 'node:path';

const PROSE = /\.(md|mdx|mdc|markdown|txt|rst|adoc)$/i;
const DATA = /\.(json|ya?ml|toml|csv|tsv|xml|j2|jinja2?|prompt)$/i;
/** For people or for programs, wherever they are, and even if an instruction points to them. */
const ORDINARY = [
  /(^|\/)(readme|changelog|changes|licen[cs]e|copying|contributing|code.of.conduct|release.notes)([._-][\w-]+)?(\.\w+)?$/i,
  /^(\.github\/|docs\/)?(AUTHORS|CONTRIBUTORS|GOVERNANCE|HISTORY|MAINTAINERS|MANIFESTO|NEWS|NOTICE|SECURITY|SUPPORT|TRADEMARK)\.\w+$/,
  /(^|\/)(requirements[\w.-]*\.txt|CMakeLists\.txt|robots\.txt|(package|tsconfig)[\w.-]*\.json|(Cargo|pyproject)\.toml)$/,
  /(^|\/)(\.github\/(workflows\/|bleedcheck)|\.changeset\/|evals(\/|\.json$)|node_modules\/)/,
];
/** Folders of pages for people, and of an agent's dated notes. */
const DOCS_FOLDER = /(^|\/)(docs?|documentation|wiki|website|blog|memory)\//i;
const PROMPT_FOLDER =
  /^commands\/|(^|\/)(\.[\w-]+\/(commands|rules)|prompts?|references|modes|agent[_-]?docs|ai[_-]docs|agents|personas|instructions|skills|\.(agents?|claude|clinerules|codex|cursor|gemini|kiro|opencode|roo|windsurf))\//i;
const PROMPT_NAME =
  /^(AGENTS?|BOOT|BOOTSTRAP|CLAUDE|GEMINI|HEARTBEAT|IDENTITY|MEMORY|QWEN|SKILL|SOUL|TOOLS|USER|WARP)\.|^skill\.md$|[Pp]rompt|PROMPT|[Ii]nstructions|INSTRUCTIONS|[Pp]ersona(?!l)/;

export function isProseFile(path: string): boolean {
  return PROSE.test(path);
}

/** Prose or data. */
export function isTextFile(path: string): boolean {
  return PROSE.test(path) || DATA.test(path);
}

export function isOrdinaryFile(path: string): boolean {
  return ORDINARY.some((pattern) => pattern.test(path));
}

/** True for a file that a module could tell the agent to read. A skill is loaded by its own rules. */
export function canBePulledIn(path: string): boolean {
  return isTextFile(path) && !isOrdinaryFile(path) && posix.basename(path) !== 'SKILL.md';
}

/** What an agent writes down as it works. It defines no behaviour. */
export function isNotes(path: string): boolean {
  return /(^|\/)(memory\/[^/]+|MEMORY\.md)$/.test(path) && posix.basename(path) !== 'SKILL.md';
}

export function isInDocs(path: string): boolean {
  return DOCS_FOLDER.test(path) && !PROMPT_FOLDER.test(path);
}

/** @param isInSkill whether a folder above it holds a SKILL.md */
export function looksLikePrompt(path: string, isInSkill: boolean): boolean {
  const name = posix.basename(path);
  if (isOrdinaryFile(path)) return false;
  if (/^\.(cline|cursor|windsurf)rules$|\.prompt$/.test(name)) return true;
  if (!PROSE.test(path) && !/\.(j2|jinja2?)$/.test(path)) return /(^|\/)prompts?\//.test(path) && DATA.test(path);
  // A site's docs often have pages about prompts.
  if (/^(docs?|documentation|website)\//.test(path) && !isInSkill)
    return /^[A-Z]+\./.test(name) && PROMPT_NAME.test(name);
  return isInSkill || PROMPT_FOLDER.test(path) || PROMPT_NAME.test(name);
}

/** The root, which is empty, and each folder on the way down to this one. */
export function foldersDownTo(folder: string): string[] {
  const parts = folder.split('/').filter((part) => part !== '' && part !== '.');
  return ['', ...parts.map((_, index) => parts.slice(0, index + 1).join('/'))];
}

export function isInside(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

/** Empty for a file at the root. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** As `posix.join` for paths that are already normal, and several times as fast. */
export function pathIn(folder: string, name: string): string {
  return folder === '' ? name : `${folder}/${name}`;
}
