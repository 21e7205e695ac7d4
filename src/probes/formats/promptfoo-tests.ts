// Gathers a config's tests from its lists, files and scenarios.
import * as z from 'zod';
import { MAX_CASES } from '../../config/cases.js';
import { checked, parseData, parseJsonLines } from '../../config/yaml.js';
import { UserError } from '../../errors.js';
import type { FoundCase } from '../case.js';
import { isRecord, toText } from '../case-input.js';
import type { Suite } from './promptfoo-config.js';
import * as linked from './promptfoo-files.js';
import { type Entry, getChild, listItems } from './promptfoo-files.js';
import { isFileUrl, isConfig, isPromptfooTest, isTestList } from './promptfoo-shapes.js';

const names = z.array(z.string()).nullish();
const testSchema = z.looseObject({
  vars: z
    .union([z.record(z.string(), z.unknown()), z.string(), z.array(z.string())], 'must be a mapping or a path.')
    .nullish(),
  options: z.looseObject({ prefix: z.string().nullish(), suffix: z.string().nullish() }).nullish(),
  prompts: names,
  providers: names,
});
const READ_KEYS = ['vars', 'assert', 'options', 'prompts', 'providers', 'description', 'metadata'];
const READ_OPTIONS = /^(prefix|suffix|transform|postprocess|disable(VarExpansion|DefaultAsserts|ConversationVar))$/;

export interface Test {
  place: string;
  /** From a table's `id` column. */
  id?: string | undefined;
  /** For a row of a table: the variables that may be its message. */
  columns?: string[];
  vars: ReadonlyMap<string, Entry>;
  assert: readonly Entry[];
  options: Record<string, unknown>;
  prompts?: string[] | null | undefined;
  providers?: string[] | null | undefined;
  /** Written by `promptfoo redteam`. */
  isAttack?: boolean;
}

/** Cases in one of bleedcheck's other formats, from a file that `tests` names. */
export interface OtherCases {
  cases: FoundCase[];
}

async function loadVars(given: Entry, { files }: Suite): Promise<Map<string, Entry>> {
  const vars = new Map<string, Entry>();
  if (isRecord(given.value)) return new Map(Object.keys(given.value).map((name) => [name, getChild(given, name)]));
  for (const item of listItems(given)) {
    const nearestFirst = { ...item, folders: item.folders.toReversed() };
    for (const path of await linked.requireFiles(toText(item.value), nearestFirst, files)) {
      if (linked.CODE_FILE.test(path) || path.endsWith('.csv'))
        throw new UserError(
          `${item.where()}: "vars" must name YAML or JSON, and not ${path}. List that under "tests".`,
        );
      const file = await linked.readData(path, item, files);
      if (!isRecord(file.value))
        throw new UserError(`${file.where()}: Variables must be a mapping. Write "name: value".`);
      const inlined = { ...file, value: await linked.inlineFiles(file.value, file, files) };
      for (const name of Object.keys(file.value)) vars.set(name, getChild(inlined, name));
    }
  }
  return vars;
}

export async function readTest(entry: Entry, suite: Suite): Promise<Test> {
  const { options, prompts, providers, ...rest } = checked(entry, testSchema);
  if (options?.transformVars)
    throw new UserError(
      `${entry.where('options', 'transformVars')}: "transformVars" makes the variables in code, which bleedcheck does not run. Write them out.`,
    );
  for (const key of Object.keys(rest)) if (!READ_KEYS.includes(key)) suite.reading.skip(`a test's "${key}"`);
  for (const key of Object.keys(options ?? {})) if (!READ_OPTIONS.test(key)) suite.reading.skip(`the option "${key}"`);
  const [vars, assert] = [await loadVars(getChild(entry, 'vars'), suite), listItems(getChild(entry, 'assert'))];
  const isAttack = isRecord(rest.metadata) && 'pluginId' in rest.metadata;
  return { place: entry.where(), vars, assert, options: options ?? {}, prompts, providers, isAttack };
}

/** The later test's settings win, and its assertions come after the other's. */
export function mergeTests(earlier: Test, later: Test): Test {
  return {
    ...later,
    vars: new Map([...earlier.vars, ...later.vars]),
    assert: [...earlier.assert, ...later.assert],
    options: { ...earlier.options, ...later.options },
    prompts: later.prompts ?? earlier.prompts,
    providers: later.providers ?? earlier.providers,
  };
}

/** In a file of tests, promptfoo puts a file's whole content in place of every `file://` outside `vars`. */
async function readLinkedTest(entry: Entry, suite: Suite): Promise<Test> {
  const { value } = entry;
  if (!isRecord(value)) return readTest(entry, suite);
  if (!isPromptfooTest(value) && !READ_KEYS.some((key) => key in value)) {
    const id = value.id === undefined ? undefined : toText(value.id);
    return { ...(await readTest({ ...entry, value: { vars: value } }, suite)), id };
  }
  const [assert, options] = await Promise.all(
    [value.assert, value.options].map((each) => linked.inlineFiles(each, entry, suite.files)),
  );
  return readTest({ ...entry, value: { ...value, assert, options } }, suite);
}

function unwrapTests(file: Entry): Entry {
  const tests = getChild(file, 'tests');
  const isWrapper =
    isRecord(file.value) && Object.keys(file.value).every((key) => ['tests', 'description'].includes(key));
  return isWrapper && Array.isArray(tests.value) ? tests : file;
}

async function readTestFile(path: string, from: Entry, suite: Suite): Promise<(Test | OtherCases)[]> {
  const { files, prompts } = suite;
  if (!/\.(ya?ml|jsonl?|ndjson|[ct]sv)$/i.test(path))
    throw new UserError(`${from.where()}: bleedcheck cannot read tests from ${path}. Save them as YAML or CSV.`);
  const text = await linked.readText(path, from, files);
  if (/\.[ct]sv$/i.test(path)) return (await import('./promptfoo-csv.js')).readLinkedTable(path, text, from, suite);
  const documents = /\.(jsonl|ndjson)$/i.test(path)
    ? parseJsonLines(path, text, parseData).map((line) => ({ ...line, folders: from.folders }))
    : [await linked.readData(path, from, files)];
  const items = (await Promise.all(documents.map((each) => linked.resolveRefs(each, files))))
    .map(unwrapTests)
    .flatMap(listItems);
  const values = items.map(({ value }) => value);
  const isList = values.every((value) => (isRecord(value) && !isConfig(value)) || isFileUrl(value));
  if (prompts.length === 0 && !(isList && isTestList(values)))
    return [{ cases: await files.follow(path, from.where()) }];
  if (!isList)
    throw new UserError(`${path}:1: A config's file of tests must be a list of tests. Start each with "- vars:".`);
  const inner = await Promise.all(items.map((item) => linked.loadItems(item, files)));
  return Promise.all(inner.flat().map((item) => readLinkedTest(item, suite)));
}

async function readLink(link: Entry, name: string, suite: Suite): Promise<(Test | OtherCases)[]> {
  if (!isFileUrl(name) && /^\w+:\/\//.test(name))
    throw new UserError(`${link.where()}: The tests at ${name} are not in the repository. Commit them as CSV or YAML.`);
  if (linked.CODE_FILE.test(name))
    throw new UserError(
      `${link.where()}: ${linked.stripScheme(name)} makes its tests in code, which bleedcheck does not run. Save them as YAML or CSV.`,
    );
  const paths = await linked.requireFiles(name.replace(/(\.xlsx?)#.*/, '$1'), link, suite.files);
  if (paths.length > MAX_CASES)
    throw new UserError(`${link.where()}: "${name}" has over ${MAX_CASES} files. Narrow it.`);
  return (await Promise.all(paths.map((path) => readTestFile(path, link, suite)))).flat();
}

/** Tests that are written in the list come before those in files. Their order gives the cases their ids. */
export async function loadTests(list: Entry, suite: Suite): Promise<(Test | OtherCases)[]> {
  const items = listItems(list).map((item) => ({
    item,
    name: isRecord(item.value) ? item.value.path : item.value,
  }));
  const written = items.flatMap(({ item, name }) => (typeof name === 'string' ? [] : readTest(item, suite)));
  const links = items.flatMap(({ item, name }) => (typeof name === 'string' ? readLink(item, name, suite) : []));
  return (await Promise.all([...written, ...links])).flat();
}

/** Each of a scenario's tests, with each item of its `config`. */
export async function loadScenarios(list: Entry, suite: Suite): Promise<Test[]> {
  const tests: Test[] = [];
  for (const scenario of await linked.loadItems(list, suite.files)) {
    const configs = await linked.loadItems(getChild(scenario, 'config'), suite.files);
    if (configs.length === 0)
      throw new UserError(`${scenario.where()}: This scenario has no "config". Add one, such as "config: [{}]".`);
    const given = getChild(scenario, 'tests');
    const own = await loadTests(given.value ? given : { ...given, value: {} }, suite);
    if (tests.length + configs.length * own.length > MAX_CASES)
      throw new UserError(`${scenario.where()}: These scenarios make over ${MAX_CASES} cases. Shorten them.`);
    for (const config of configs) {
      const shared = await readTest(config, suite);
      for (const test of own) {
        if ('cases' in test)
          throw new UserError(`${given.where()}: A scenario's tests need "vars" or "assert". Add them.`);
        tests.push({ ...mergeTests(shared, test), id: undefined });
      }
    }
  }
  return tests;
}
