// promptfoo's configs and tests. A case is one test with one prompt, as promptfoo would send it.
import { MAX_CASES } from '../../config/cases.js';
import type { Located } from '../../config/yaml.js';
import { UserError } from '../../errors.js';
import type { CaseFiles, FoundCase, ReadOptions } from '../case.js';
import { inputRule, normaliseKey, toText } from '../case-input.js';
import { readAssertions } from './promptfoo-assertions.js';
import { loadSuite, placeFile, type Suite } from './promptfoo-config.js';
import { type Entry, getChild, listItems, loadItems, resolveRefs } from './promptfoo-files.js';
import { renderPrompt, splitTurns } from './promptfoo-messages.js';
import { isAllowed, type Prompt } from './promptfoo-prompts.js';
import { isConfig } from './promptfoo-shapes.js';
import { loadScenarios, loadTests, mergeTests, type OtherCases, readTest, type Test } from './promptfoo-tests.js';
import { expandVars, prepareVars, type Vars } from './promptfoo-vars.js';
import type { Table } from './table.js';

/** The prompts that some provider would be sent for this test. */
function selectPrompts(test: Test, { prompts, providers }: Suite): Prompt[] {
  const unknown = test.prompts?.find((name) => !prompts.some(({ names }) => isAllowed(names, [name])));
  if (unknown !== undefined)
    throw new UserError(`${test.place}: No prompt has the label or id "${unknown}". Mend the test's "prompts".`);
  const asked = providers.filter(({ names }) => isAllowed(names, test.providers));
  if (test.providers?.length === 0) return [];
  return prompts.filter(
    ({ names }) =>
      isAllowed(names, test.prompts) && (asked.length === 0 || asked.some((each) => isAllowed(names, each.prompts))),
  );
}

/** Variables that promptfoo fills with earlier replies, which differ from trial to trial. */
function findUnknowable(tests: readonly Test[]): Map<string, UserError> {
  const fix = 'Write the conversation as one case with "turns".';
  const stored = tests.flatMap(({ options: { storeOutputAs: name }, place }) =>
    typeof name === 'string'
      ? [[name, new UserError(`${place}: "storeOutputAs" passes this reply on to another test. ${fix}`)] as const]
      : [],
  );
  const talking = tests.find(({ options }) => !options.disableConversationVar);
  const fault =
    talking && new UserError(`${talking.place}: The prompt's "_conversation" holds earlier replies. ${fix}`);
  return new Map([...stored, ...(fault ? [['_conversation', fault] as const] : [])]);
}

function findVerbatim(test: Test, prompt: Prompt | undefined, { redTeam }: Suite): string | undefined {
  if (!redTeam && !test.isAttack) return undefined;
  if (typeof redTeam?.injectVar === 'string') return redTeam.injectVar;
  const printed = [...(prompt?.template ?? '').matchAll(/\{\{\s*(\w+)/g)].map(([, name = '']) => name);
  return printed.includes('prompt') ? 'prompt' : (printed.findLast((name) => test.vars.has(name)) ?? 'prompt');
}

function writeMessage(test: Test, prompt: Prompt | undefined, vars: Vars, suite: Suite): string {
  const [prefix = '', suffix = ''] = [test.options.prefix, test.options.suffix].map(toText);
  const { place } = test;
  if (prompt) return renderPrompt(prefix + prompt.template + suffix, prompt.place, vars, suite);
  const names = (suite.reading.input === undefined ? test.columns : undefined) ?? [...test.vars.keys()];
  // A whole config with no prompts has the prompt `{{prompt}}`.
  const wanted = suite.reading.input ?? (suite.providers.length > 0 && test.vars.has('prompt') ? 'prompt' : undefined);
  const { inputOf } = inputRule({ names, noun: 'variable', place, anyName: true }, wanted);
  const input = inputOf((key) =>
    toText(vars.lookUpRendered(names.findLast((name) => normaliseKey(name) === key) ?? key)),
  );
  return suite.render(prefix, vars.lookUpRendered, place) + input + suite.render(suffix, vars.lookUpRendered, place);
}

async function makeCases(test: Test, unknowable: ReadonlyMap<string, UserError>, suite: Suite): Promise<FoundCase[]> {
  const { place } = test;
  const { skip } = suite.reading;
  const prompts = suite.prompts.length > 0 ? selectPrompts(test, suite) : [undefined];
  if (prompts.length === 0) skip(`the test at ${place}, which no prompt is for`);
  const sets = await expandVars(test, suite);
  if (sets.length * prompts.length > MAX_CASES)
    throw new UserError(`${place}: This test makes over ${MAX_CASES} cases. Shorten its lists.`);

  const cases: FoundCase[] = [];
  for (const set of sets) {
    const unused = new Set(set.keys());
    for (const prompt of prompts) {
      const vars = await prepareVars(set, suite, unknowable, findVerbatim(test, prompt, suite));
      const turns = await splitTurns(writeMessage(test, prompt, vars, suite), prompt?.place ?? place, suite);
      const checks = await readAssertions(test, vars, suite);
      for (const name of vars.used) unused.delete(name);
      if (turns.every(({ content }) => content.trim() !== '')) cases.push({ place, turns, checks });
      else skip(`the test at ${place}, whose message is empty`);
    }
    for (const name of unused) if (test.id !== undefined && normaliseKey(name) === 'id') unused.delete(name);
    for (const name of prompts.length > 0 ? unused : []) skip(`the variable "${name}"`);
  }
  const { id } = test;
  return cases.map((item, at) => ({ ...item, id: id !== undefined && cases.length > 1 ? `${id}-${at + 1}` : id }));
}

async function makeAllCases(items: readonly (Test | OtherCases)[], suite: Suite): Promise<FoundCase[]> {
  const tests = items.filter((item) => 'vars' in item);
  const unknowable = findUnknowable(tests);
  const cases: FoundCase[] = [];
  for (const item of items) {
    cases.push(...('cases' in item ? item.cases : await makeCases(item, unknowable, suite)));
    if (cases.length > MAX_CASES)
      throw new UserError(`${cases[MAX_CASES]?.place ?? ''}: A probe may have ${MAX_CASES} cases at most. Split it.`);
  }
  return cases;
}

function applyDefaults(defaults: Test, test: Test): Test {
  const merged = mergeTests(defaults, test);
  const [prefix, suffix] = ['prefix', 'suffix'].map((key) => toText(test.options[key]) || defaults.options[key]);
  const assert = test.options.disableDefaultAsserts === true ? test.assert : merged.assert;
  return { ...merged, assert, options: { ...merged.options, prefix, suffix } };
}

async function readConfig(config: Entry, reading: ReadOptions, files: CaseFiles): Promise<FoundCase[]> {
  const read = (key: string): Promise<Entry> => resolveRefs(getChild(config, key), files, config);
  const suite = await loadSuite(config, reading, files);
  const blank = { ...config, value: {} };
  const [given = blank] = await loadItems(await read('defaultTest'), files);
  const defaults = await readTest(given, suite);
  const [list, scenarios] = [
    await read(getChild(config, 'tests').value === undefined ? 'cases' : 'tests'),
    await read('scenarios'),
  ];
  const items = [...(await loadTests(list, suite)), ...(await loadScenarios(scenarios, suite))];
  if (items.length === 0 && listItems(list).length > 0)
    throw new UserError(`${list.where()}: There is no test in these files. Add some: about twelve work well.`);
  // With no test, promptfoo sends each prompt once.
  if (items.length === 0 && (suite.prompts.length > 0 || defaults.vars.size > 0))
    items.push(await readTest(blank, suite));
  return makeAllCases(
    items.map((item) => ('cases' in item ? item : applyDefaults(defaults, item))),
    suite,
  );
}

/** @param file a config, a list of tests or one test */
export async function readPromptfooDocument(
  path: string,
  file: Located<unknown>,
  reading: ReadOptions,
  files: CaseFiles,
): Promise<FoundCase[]> {
  const entry = placeFile(path, file, isConfig(file.value));
  if (isConfig(file.value)) return readConfig(entry, reading, files);
  const suite = await loadSuite({ ...entry, value: {} }, reading, files);
  return makeAllCases(await loadTests(await resolveRefs(entry, files), suite), suite);
}

export async function readPromptfooTable(
  path: string,
  table: Table,
  reading: ReadOptions,
  files: CaseFiles,
): Promise<FoundCase[]> {
  const entry = placeFile(path, { value: {}, where: () => `${path}:${table.header.line}` }, false);
  const suite = await loadSuite(entry, reading, files);
  const { readTableTests } = await import('./promptfoo-csv.js');
  return makeAllCases(readTableTests(path, table, entry, suite), suite);
}
