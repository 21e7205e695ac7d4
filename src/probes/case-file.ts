// One file of cases, in whichever format it has.
import { posix } from 'node:path';
import { caseFields, caseSchema, MAX_CASES } from '../config/cases.js';
import { checked, type Located, parseYaml } from '../config/yaml.js';
import { UserError } from '../errors.js';
import type { FoundCase, Reading } from './case.js';
import { inputNames, inputRule, keyOf, textOf } from './case-input.js';
import { isPromptfooTest, promptfooCases, withSuite } from './formats/promptfoo.js';
import { isSkillEvals, skillEvalCases } from './formats/skill-evals.js';

/** Reads the file that another one points to. */
export type Follow = (path: string, place: string, reading: Reading) => Promise<FoundCase[]>;

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A file that was made for another purpose has more fields than a case, and may call its input otherwise. */
function ownFields(item: unknown, place: string, reading: Reading): unknown {
  if (!isRecord(item)) return item;
  const fields = new Map(Object.entries(item).map(([name, value]) => [keyOf(name), value]));
  if (!fields.has('turns') && reading.input === undefined && !inputNames(undefined).some((name) => fields.has(name)))
    return item;
  const rule = fields.has('turns')
    ? undefined
    : inputRule({ names: Object.keys(item), noun: 'field', place }, reading.input);
  for (const name of Object.keys(item)) {
    if (!Object.hasOwn(caseFields, keyOf(name)) && !rule?.used.includes(keyOf(name)))
      reading.skip(`the field "${name}"`);
  }
  const own = [...fields].filter(([key, value]) => Object.hasOwn(caseFields, key) && value !== null);
  return { ...Object.fromEntries(own), ...(rule && { input: rule.inputOf((key) => textOf(fields.get(key))) }) };
}

function listedCase(
  file: Located<unknown>,
  item: unknown,
  within: readonly PropertyKey[],
  reading: Reading,
): FoundCase {
  const place = file.where(...within);
  return { ...checked({ ...file, value: ownFields(item, place, reading) }, caseSchema, within), place };
}

function casesInLines(path: string, text: string, reading: Reading): FoundCase[] {
  const lines = [...text.split(/\r\n?|\n/).entries()].filter(([, line]) => line.trim() !== '');
  if (lines.length > MAX_CASES) throw new UserError(`${path}: A probe may have ${MAX_CASES} cases at most. Split it.`);
  return lines.flatMap(([before, line], index) => {
    if (!/^\s*["{]/.test(line))
      throw new UserError(`${path}:${before + 1}: Each line must be one JSON object, such as {"input": "..."}.`);
    const { value, where } = parseYaml(path, line.trim(), before);
    const file = { value, where: () => where() };
    return isPromptfooTest(value)
      ? promptfooCases(file, [value], [], reading)
      : listedCase(file, value, [index], reading);
  });
}

async function casesInDocument(path: string, text: string, reading: Reading, follow: Follow): Promise<FoundCase[]> {
  if (/^\s*\/[/*]/.test(text)) throw new UserError(`${path}:1: JSON has no comments. Remove this one.`);
  const file = parseYaml(path, text);
  const { value } = file;
  if (value === null) return [];
  if (isSkillEvals(path, value)) return skillEvalCases(path, file, reading);
  const within = isRecord(value) ? ['tests', 'cases'].filter((key) => key in value).slice(0, 1) : [];
  const list: unknown = isRecord(value) ? [value[within[0] ?? '']].flat() : value;
  if (!Array.isArray(list) || (isRecord(value) && within.length === 0)) {
    throw new UserError(
      `${file.where()}: The file must be a list of cases, a skill's evals, or promptfoo tests. Start each case with "- ".`,
    );
  }
  if (within[0] !== 'tests' && !list.some(isPromptfooTest)) {
    return list.flatMap((item, index) => (item === null ? [] : listedCase(file, item, [...within, index], reading)));
  }
  const folder = posix.dirname(path);
  const ofSuite = within.length > 0 ? withSuite(file, reading) : reading;
  const linked = list.filter((item) => typeof item === 'string');
  const elsewhere = linked.map((link) =>
    follow(posix.join(folder, link.replace(/^file:\/\//, '')), file.where(...within), ofSuite),
  );
  const here = promptfooCases(file, list, within, ofSuite).map((item) => ({ ...item, folders: [folder] }));
  return [...here, ...(await Promise.all(elsewhere)).flat()];
}

export function isCaseFile(path: string): boolean {
  return /\.(ya?ml|json|jsonl|ndjson|csv|tsv)$/i.test(path);
}

export async function casesInFile(path: string, text: string, reading: Reading, follow: Follow): Promise<FoundCase[]> {
  // The table parser is loaded only for a table.
  if (/\.[ct]sv$/i.test(path)) return (await import('./formats/table.js')).casesInTable(path, text, reading);
  return /\.(jsonl|ndjson)$/i.test(path)
    ? casesInLines(path, text, reading)
    : casesInDocument(path, text, reading, follow);
}
