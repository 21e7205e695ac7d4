// Claude Code's instruction files, and what they import.
import { posix } from 'node:path';
import { findModules, type Module, moduleAt, moduleName } from '../modules/find.js';
import { readFrontmatter } from '../modules/frontmatter.js';
import { splitLines } from '../modules/hunks.js';
import { loadMarkdownParser } from '../modules/markdown.js';
import { type Blob, memoise, type Snapshot } from '../repo/snapshot.js';
import { foldersDownTo, type Instructions } from './preset.js';

export const MEMORY_FILES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];
export const RULE_FILES = '**/.claude/rules/**/*.md';

const MAX_HOPS = 4;
const IMPORT = /(?:^|\s)@((?:\\ |[^\s\\])+)/g;
const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;

/** A file's text without block comments, and its imports outside code and comments. */
const scanMemoryFile = memoise(async (blob: Blob): Promise<{ text: string; imports: string[] }> => {
  const text = await blob.text();
  if (!/(^|[\s*_])@|<!--/.test(text)) return { text, imports: [] };
  const lines = splitLines(text);
  const prose: string[] = [];
  for (const { type, level, map, content, children } of (await loadMarkdownParser())(text)) {
    if (type === 'html_block' && level === 0 && map && /^\s*<!--[\s\S]*-->/.test(content)) {
      const rest = content.replace(COMMENT, '');
      lines.fill('', ...map)[map[0]] = rest.trim() === '' ? '' : rest;
    }
    prose.push(...(children ?? []).flatMap((child) => (child.type === 'text' ? child.content : [])));
  }
  const imports = prose.flatMap((words) => [...words.matchAll(IMPORT)].map(([, target = '']) => target));
  return { text: lines.join(''), imports: imports.map((target) => target.replace(/#.*/, '').replaceAll('\\ ', ' ')) };
});

/** Lists each file followed by its imports. A file appears once, however many links and imports lead to it. */
export async function expandImports(snapshot: Snapshot, roots: readonly Module[]): Promise<Instructions> {
  const { files, losses }: Instructions = { files: [], losses: [] };
  const seen = new Set<string>();

  const visit = async (module: Module, importers: readonly string[]): Promise<void> => {
    const { path, blob } = module;
    if (seen.has(path)) return;
    seen.add(path);
    const { text, imports } = await scanMemoryFile(blob);
    files.push({ path, name: moduleName(module), text: text.trim() });
    for (const target of new Set(imports)) {
      const name = posix.join(posix.dirname(path), target);
      const outside = /^(\/|~\/)/.test(target) || name.startsWith('../');
      const imported = outside ? undefined : await moduleAt(snapshot, name);
      let fault: string | undefined;
      if (outside) fault = 'is outside the repository, so it is not measured';
      // Most words that start with "@" name a person or a package.
      else if (!imported) fault = /\.(md|txt)$/.test(name) ? 'is not a committed file' : undefined;
      else if ([...importers, path].includes(imported.path)) fault = 'leads back to this file, so Claude Code skips it';
      else if (importers.length < MAX_HOPS) await visit(imported, [...importers, path]);
      else fault = `is over ${MAX_HOPS} imports deep, so Claude Code skips it`;
      if (fault) losses.push({ path, kind: 'broken-link', amount: 1, message: `Its import of "${target}" ${fault}.` });
    }
  };
  // Request all blobs at once, so that git reads them in one batch.
  await Promise.all(roots.map(({ blob }) => blob.text()));
  for (const root of roots) await visit(root, []);
  return { files, losses };
}

/** A rule with `paths` loads only when a matching file is opened. */
const findStartUpRules = memoise(async (snapshot: Snapshot) => {
  const rules = await findModules(snapshot, [RULE_FILES]);
  const scoped = await Promise.all(rules.map(async ({ blob }) => 'paths' in readFrontmatter(await blob.text()).fields));
  return rules.filter((_, index) => !scoped[index]);
});

export async function loadClaudeMemory(snapshot: Snapshot, cwd: string): Promise<Instructions> {
  const folders = foldersDownTo(cwd);
  const findInFolders = (names: readonly string[]): Promise<Module[][]> =>
    Promise.all(
      folders.map(async (folder) => {
        const modules = await Promise.all(names.map((name) => moduleAt(snapshot, posix.join(folder, name))));
        return modules.filter((module) => module !== undefined);
      }),
    );
  const [own, rules] = await Promise.all([findInFolders(MEMORY_FILES), findStartUpRules(snapshot)]);
  const memory = own.flat().length > 0 ? own : await findInFolders(['AGENTS.md']);
  const roots = folders.flatMap((folder, index) => [
    ...(memory[index] ?? []),
    ...rules.flatMap((rule) => {
      const names = rule.names.filter((name) => name.startsWith(posix.join(folder, '.claude/rules/')));
      return names.length > 0 ? [{ ...rule, names }] : [];
    }),
  ]);
  return expandImports(snapshot, roots);
}
