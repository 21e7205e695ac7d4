// One file of cases, in whichever format it has.
import { caseFields, caseSchema } from '../config/cases.js';
import { checked, type Located, parseData, parseJsonLines, parseYaml } from '../config/yaml.js';
import { UserError } from '../errors.js';
import type { CaseFiles, FoundCase, ReadOptions } from './case.js';
import { inputNames, inputRule, isRecord, normaliseKey, toText } from './case-input.js';
import { isConfig, isPromptfooTest, isTestList } from './formats/promptfoo-shapes.js';
import { isSkillEvals, skillEvalCases } from './formats/skill-evals.js';

/** A file that was made for another purpose has more fields than a case, and may call its input otherwise. */
function ownFields(item: unknown, place: string, reading: ReadOptions): unknown {
  if (!isRecord(item)) return item;
  const fields = new Map(Object.entries(item).map(([name, value]) => [normaliseKey(name), value]));
  if (!fields.has('turns') && reading.input === undefined && !inputNames(undefined).some((name) => fields.has(name)))
    return item;
  const rule = fields.has('turns')
    ? undefined
    : inputRule({ names: Object.keys(item), noun: 'field', place }, reading.input);
  for (const name of Object.keys(item)) {
    if (!Object.hasOwn(caseFields, normaliseKey(name)) && !rule?.used.includes(normaliseKey(name)))
      reading.skip(`the field "${name}"`);
  }
  const own = [...fields].filter(([key, value]) => Object.hasOwn(caseFields, key) && value !== null);
  return { ...Object.fromEntries(own), ...(rule && { input: rule.inputOf((key) => toText(fields.get(key))) }) };
}

function listedCase(
  file: Located<unknown>,
  item: unknown,
  within: readonly PropertyKey[],
  reading: ReadOptions,
): FoundCase {
  const place = file.where(...within);
  return { ...checked({ ...file, value: ownFields(item, place, reading) }, caseSchema, within), place };
}

async function casesInLines(path: string, text: string, reading: ReadOptions, files: CaseFiles): Promise<FoundCase[]> {
  const lines = parseJsonLines(path, text);
  const data = lines.some(({ value }) => isPromptfooTest(value)) ? parseJsonLines(path, text, parseData) : [];
  const cases: FoundCase[] = [];
  for (const [index, line] of lines.entries()) {
    if (isPromptfooTest(line.value)) {
      const { readPromptfooDocument } = await import('./formats/promptfoo.js');
      cases.push(...(await readPromptfooDocument(path, data[index] ?? line, reading, files)));
    } else {
      cases.push(listedCase(line, line.value, [index], reading));
    }
  }
  return cases;
}

async function casesInDocument(
  path: string,
  text: string,
  reading: ReadOptions,
  files: CaseFiles,
): Promise<FoundCase[]> {
  if (/^\s*\/[/*]/.test(text)) throw new UserError(`${path}:1: JSON has no comments. Remove this one.`);
  const file = parseYaml(path, text);
  const { value } = file;
  if (value === null) return [];
  if (isSkillEvals(path, value)) return skillEvalCases(path, file, reading);
  if (isConfig(value) || isTestList(value)) {
    const { readPromptfooDocument } = await import('./formats/promptfoo.js');
    return readPromptfooDocument(path, parseData(path, text), reading, files);
  }
  const within = isRecord(value) && 'cases' in value ? ['cases'] : [];
  const list: unknown = isRecord(value) && 'cases' in value ? [value.cases].flat() : value;
  if (!Array.isArray(list)) {
    throw new UserError(
      `${file.where()}: The file must be a list of cases, a skill's evals, or promptfoo tests. Start each case with "- ".`,
    );
  }
  return list.flatMap((item, index) => (item === null ? [] : listedCase(file, item, [...within, index], reading)));
}

async function casesInTable(path: string, text: string, reading: ReadOptions, files: CaseFiles): Promise<FoundCase[]> {
  const { isPromptfooTable, readTable, readTableCases } = await import('./formats/table.js');
  const table = readTable(path, text, { names: inputNames(reading.input) });
  if (!table) return [];
  return isPromptfooTable(table)
    ? (await import('./formats/promptfoo.js')).readPromptfooTable(path, table, reading, files)
    : readTableCases(path, table, reading);
}

export function isCaseFile(path: string): boolean {
  return /\.(ya?ml|json|jsonl|ndjson|csv|tsv)$/i.test(path);
}

/** The readers of tables and of promptfoo's files are loaded only for such a file. */
export function casesInFile(path: string, text: string, reading: ReadOptions, files: CaseFiles): Promise<FoundCase[]> {
  if (/\.[ct]sv$/i.test(path)) return casesInTable(path, text, reading, files);
  return (/\.(jsonl|ndjson)$/i.test(path) ? casesInLines : casesInDocument)(path, text, reading, files);
}
