// From a probe's `cases` key to its cases.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { MAX_CASES } from '../config/cases.js';
import type { ProbeSpec } from '../config/probes.js';
import { UserError } from '../errors.js';
import { fileAt } from '../repo/links.js';
import type { Snapshot } from '../repo/snapshot.js';
import type { Case, CaseFiles, FoundCase, ReadOptions } from './case.js';
import { casesInFile, isCaseFile } from './case-file.js';
import { isPluginEval, pluginEvalCases, pluginEvalFiles } from './formats/plugin-evals.js';
import { filesNamed, gateFile, isBinary, readCaseFile } from './gate-files.js';

/** Far more than any context holds. */
const MAX_CASE_CHARACTERS = 4 * 2 ** 20;
/** A folder with one of these means that file alone. */
const MAIN_FILES = ['evals.json', 'promptfooconfig.yaml', 'promptfooconfig.yml', 'promptfooconfig.json'];

/** A case file with none of these words names no other file. */
const LINKING_WORD = /file|\$ref|prompts|tests|vars|scenarios/i;

function findMainFile(name: string, named: readonly string[]): string | undefined {
  return MAIN_FILES.map((file) => posix.join(name, file)).find((path) => named.includes(path));
}

/** A snapshot, and the paths of the files that have been read from it for the cases. */
interface Source {
  snapshot: Snapshot;
  read: Set<string>;
}

/** @param linked true for a file that another one names */
function openFiles(source: Source, reading: ReadOptions, linked = false): CaseFiles {
  const { snapshot, read } = source;
  const normalize = (text: string): string => text.replace(/\r\n?/g, '\n').trim();
  const listed = new Map<string, Promise<string[]>>();
  const files: CaseFiles = {
    list: (name) => {
      const paths = listed.get(name) ?? filesNamed(name, snapshot);
      listed.set(name, paths);
      return paths;
    },
    read: async (path, place) => {
      const text = await readCaseFile(path, snapshot, place);
      read.add(path);
      return text;
    },
    follow: async (path, place) => {
      if (linked)
        throw new UserError(`${place}: A file of tests that another names cannot name more. List them in the first.`);
      return casesInFile(path, await files.read(path, place), reading, openFiles(source, reading, true));
    },
    isFocalText: async (text) => {
      const modules = (reading.focal ?? []).map(async (path) => (await fileAt(snapshot, path))?.text());
      return (await Promise.all(modules)).some((each) => each !== undefined && normalize(each) === normalize(text));
    },
  };
  return files;
}

async function casesAt(name: string, source: Source, where: string, reading: ReadOptions): Promise<FoundCase[]> {
  const files = openFiles(source, reading);
  const named = await files.list(name);
  const main = findMainFile(name, named);
  const ofPlugin = pluginEvalFiles(named, source.snapshot.files.keys());
  const isPlugin = ofPlugin.length > 0 && (named[0] !== name || isPluginEval(name, await files.read(name, where)));
  let paths = main === undefined ? named : [main];
  if (isPlugin) paths = ofPlugin;
  if (paths.length > MAX_CASES) throw new UserError(`${where}: "${name}" has over ${MAX_CASES} files. Narrow it.`);
  const entries = (paths.length > 0 ? paths : [name]).map(
    async (path) => [path, await files.read(path, where)] as const,
  );
  const texts = new Map(await Promise.all(entries));
  if (isPlugin) return pluginEvalCases(texts, reading);

  const root = picomatch.scan(name).base;
  const found = [...texts].map(async ([path, text]): Promise<FoundCase[]> => {
    if (isCaseFile(path) && path === (main ?? name)) return casesInFile(path, text, reading, files);
    if (/(^|\/)promptfooconfig[^/]*\.[cm]?[jt]s$/.test(path))
      throw new UserError(`${path}:1: This config is code, which bleedcheck does not run. Save it as YAML.`);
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
  { snapshot, read }: Source,
  { skip }: ReadOptions,
): Promise<string> {
  const paths = folders?.map((folder) => posix.join(folder, name)) ?? [name];
  const blobs = await Promise.all(
    paths.map((path) => (folders ? fileAt(snapshot, path) : gateFile('attached file', path, snapshot, place))),
  );
  const text = await blobs.find(Boolean)?.textInAnyEncoding();
  for (const path of paths.filter((_, at) => blobs[at])) read.add(path);
  const usable = text !== undefined && !isBinary(text);
  if (!usable) skip(`the attached file "${name}", which is ${text === undefined ? 'missing' : 'not text'}`);
  return `\n\n<file name=${JSON.stringify(name)}>\n${usable ? text.replace(/\r\n?/g, '\n').trimEnd() : '(not shown)'}\n</file>`;
}

async function finished(found: FoundCase, id: string, source: Source, reading: ReadOptions): Promise<Case> {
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

/**
 * @param where the place in the config of the `cases` key, or of one of its items
 * @param read grows by the path of each file that is read
 */
export async function loadCases(
  spec: ProbeSpec,
  snapshot: Snapshot,
  where: (...path: number[]) => string,
  read = new Set<string>(),
): Promise<{ cases: Case[]; unused: string[] }> {
  const unused = new Set<string>();
  const tools = spec.type === 'reply' ? spec.tools.map(({ name }) => name) : [];
  const focal = spec.type === 'reply' ? spec.focal : [];
  const source = { snapshot, read };
  const reading = { input: spec.input, tools, focal, skip: (what: string) => void unused.add(what) };
  const found =
    typeof spec.cases === 'string'
      ? await casesAt(spec.cases, source, where(), reading)
      : spec.cases.map((item, index): FoundCase => ({ ...item, place: where(index) }));
  const mistaken = found.find(
    ({ input = '' }) => typeof spec.cases !== 'string' && isCaseFile(input) && snapshot.files.has(input),
  );
  if (mistaken)
    throw new UserError(
      `${mistaken.place}: This would send the text "${mistaken.input ?? ''}" as a case. Name a case file with no list around it.`,
    );
  const name = typeof spec.cases === 'string' ? spec.cases : where();
  const leftOut = unused.size > 0 ? ` Left out: ${[...unused].slice(-3).join('; ')}.` : '';
  if (found.length === 0)
    throw new UserError(`${name}: There is no case here.${leftOut} Add some: about twelve work well.`);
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

/** The files that a probe's `cases` names, and those that they pull in. A fault in them ends the search. */
export async function listCaseFiles(spec: ProbeSpec, snapshot: Snapshot): Promise<string[]> {
  const { cases } = spec;
  if (typeof cases !== 'string') return cases.flatMap((item) => ('files' in item && item.files) || []);
  const named = await filesNamed(cases, snapshot);
  const read = new Set(named);
  const main = findMainFile(cases, named) ?? cases;
  try {
    if (isCaseFile(main) && read.has(main) && LINKING_WORD.test(await readCaseFile(main, snapshot, cases)))
      await loadCases(spec, snapshot, () => cases, read);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
  return [...read].filter((path) => spec.type !== 'reply' || !spec.focal.includes(path));
}
