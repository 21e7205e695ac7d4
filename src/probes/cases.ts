// From a probe's `cases` key to its cases.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { MAX_CASES } from '../config/cases.js';
import type { ProbeSpec } from '../config/probes.js';
import { suggestion, UserError } from '../errors.js';
import { fileAt, linksOf } from '../repo/links.js';
import type { Blob, Snapshot } from '../repo/snapshot.js';
import type { Case, FoundCase, Reading } from './case.js';
import { casesInFile, isCaseFile } from './case-file.js';
import { pluginEvalCases, pluginEvalFiles } from './formats/plugin-evals.js';

/** Far more than any context holds. */
const MAX_CASE_CHARACTERS = 4 * 2 ** 20;

/**
 * A file that the config names, from the snapshot that the config came from.
 * @param where the place of its key in the config, for messages
 */
export async function gateFile(kind: string, path: string, source: Snapshot, where: string): Promise<Blob> {
  const blob = await fileAt(source, path);
  if (blob) return blob;
  const alike = [...source.files.keys()].filter((other) => posix.extname(other) === posix.extname(path));
  const place =
    source.commit === null ? 'the work tree' : `commit ${source.commit.slice(0, 7)}, where the config is from`;
  const fix =
    suggestion(path, alike) ||
    " Commit it, check that git does not ignore it, and give its path from the repository's root.";
  throw new UserError(`${where}: The ${kind} "${path}" is not in ${place}.${fix}`);
}

/** The files that a path, a folder or a glob means. A folder's hidden files and its README are no cases. */
export async function filesNamed(name: string, source: Snapshot): Promise<string[]> {
  if (await fileAt(source, name)) return [name];
  const folder = name.replace(/\/*$/, '/');
  const matches = picomatch.scan(name).isGlob
    ? picomatch(name)
    : (path: string): boolean =>
        path.startsWith(folder) && !/(^|\/)(\.|readme(\.\w+)?$)/i.test(path.slice(folder.length));
  const plain = [...source.files].filter(([, blob]) => !blob.symlink).map(([path]) => path);
  return [...plain, ...(await linksOf(source)).aliases.keys()].filter((path) => matches(path)).sort();
}

/** Text has no NUL, and hardly any other control character but a terminal's colour codes. */
function isBinary(text: string): boolean {
  return (
    text.startsWith('%PDF-') ||
    text.includes('\0') ||
    (text.slice(0, 2000).match(/(?!\s|.\[)\p{Cc}|\uFFFD/gu)?.length ?? 0) > 4
  );
}

async function textOf(path: string, source: Snapshot, where: string): Promise<string> {
  const text = await (await gateFile('case file', path, source, where)).textInAnyEncoding();
  if (!isBinary(text)) return text;
  throw new UserError(
    `${path}: This is not a text file. ${/\.(xlsx?|ods|numbers)$/i.test(path) ? 'Save it as CSV.' : 'Cases must be text.'}`,
  );
}

async function casesAt(
  name: string,
  source: Snapshot,
  where: string,
  reading: Reading,
  linked = false,
): Promise<FoundCase[]> {
  const named = await filesNamed(name, source);
  const evals = named.find((path) => path === posix.join(name, 'evals.json'));
  const ofPlugin = pluginEvalFiles(named);
  const isPlugin = ofPlugin.length > 0;
  let paths = evals === undefined ? named : [evals];
  if (isPlugin) paths = ofPlugin;
  if (paths.length > MAX_CASES) throw new UserError(`${where}: "${name}" has over ${MAX_CASES} files. Narrow it.`);
  const entries = (paths.length > 0 ? paths : [name]).map(
    async (path) => [path, await textOf(path, source, where)] as const,
  );
  const texts = new Map(await Promise.all(entries));
  if (isPlugin) return pluginEvalCases(texts, reading);

  const follow = (path: string, place: string, ofSuite: Reading): Promise<FoundCase[]> => {
    if (linked)
      throw new UserError(`${place}: A file of tests that another names cannot name more. List them in the first.`);
    return casesAt(path, source, place, ofSuite, true);
  };
  const root = picomatch.scan(name).base;
  const found = [...texts].map(async ([path, text]): Promise<FoundCase[]> => {
    if (isCaseFile(path) && (linked || path === (evals ?? name))) return casesInFile(path, text, reading, follow);
    if (linked)
      throw new UserError(
        `${where}: ${path} makes its tests in code, which bleedcheck does not run. Save them as YAML or CSV.`,
      );
    return [
      {
        place: `${path}:1`,
        id: posix.relative(root, path) || posix.basename(path),
        input: text.replace(/\r\n?/g, '\n').trim(),
      },
    ];
  });
  return (await Promise.all(found)).flat();
}

async function attachment(
  name: string,
  { place, folders }: FoundCase,
  source: Snapshot,
  { skip }: Reading,
): Promise<string> {
  const blobs = folders
    ? await Promise.all(folders.map((folder) => fileAt(source, posix.join(folder, name))))
    : [await gateFile('attached file', name, source, place)];
  const text = await blobs.find(Boolean)?.textInAnyEncoding();
  const usable = text !== undefined && !isBinary(text);
  if (!usable) skip(`the attached file "${name}", which is ${text === undefined ? 'missing' : 'not text'}`);
  return `\n\n<file name=${JSON.stringify(name)}>\n${usable ? text.replace(/\r\n?/g, '\n').trimEnd() : '(not shown)'}\n</file>`;
}

async function finished(found: FoundCase, id: string, source: Snapshot, reading: Reading): Promise<Case> {
  const { place, input = '', turns = [{ role: 'user', content: input }], files = [], results, checks } = found;
  if (turns.some(({ content }) => content.trim() === ''))
    throw new UserError(`${place}: This case has no input. Fill it in, or remove it.`);
  const attached = await Promise.all(files.map((name) => attachment(name, found, source, reading)));
  if (attached.reduce((sum, { length }) => sum + length, 0) > MAX_CASE_CHARACTERS)
    throw new UserError(`${place}: This case attaches over ${MAX_CASE_CHARACTERS / 2 ** 20} MiB. Attach less.`);
  const first = turns.findIndex(({ role }) => role === 'user');
  return {
    id,
    turns: turns.map(({ role, content }, index) => ({
      role,
      content: index === first ? content + attached.join('') : content,
    })),
    ...(results && { results }),
    ...(checks?.length && { checks }),
  };
}

/** @param where the place in the config of the `cases` key, or of one of its items */
export async function loadCases(
  spec: ProbeSpec,
  source: Snapshot,
  where: (...path: number[]) => string,
): Promise<{ cases: Case[]; unused: string[] }> {
  const unused = new Set<string>();
  const tools = spec.type === 'reply' ? spec.tools.map(({ name }) => name) : [];
  const reading = { input: spec.input, tools, skip: (what: string) => void unused.add(what) };
  const found =
    typeof spec.cases === 'string'
      ? await casesAt(spec.cases, source, where(), reading)
      : spec.cases.map((item, index): FoundCase => ({ ...item, place: where(index) }));
  const mistaken = found.find(
    ({ input = '' }) => typeof spec.cases !== 'string' && isCaseFile(input) && source.files.has(input),
  );
  if (mistaken)
    throw new UserError(
      `${mistaken.place}: This would send the text "${mistaken.input ?? ''}" as a case. Name a case file with no list around it.`,
    );
  const name = typeof spec.cases === 'string' ? spec.cases : where();
  if (found.length === 0) throw new UserError(`${name}: There is no case here. Add some: about twelve work well.`);
  if (found.length > MAX_CASES) throw new UserError(`${name}: A probe may have ${MAX_CASES} cases at most. Split it.`);

  const places = new Map<string, string>();
  const identified = found.map((item, index) => {
    const id = item.id?.trim() ?? `case-${index + 1}`;
    const earlier = places.get(id);
    if (earlier !== undefined)
      throw new UserError(`${item.place}: This case repeats the id "${id}" of ${earlier}. Give each its own.`);
    places.set(id, item.place);
    return { item, id };
  });
  const cases = await Promise.all(identified.map(({ item, id }) => finished(item, id, source, reading)));
  return { cases, unused: [...unused] };
}
