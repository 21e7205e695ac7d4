// The evals that are kept with a skill.
import { posix } from 'node:path';
import { caseFields } from '../../config/cases.js';
import type { Located } from '../../config/yaml.js';
import { UserError } from '../../errors.js';
import type { FoundCase, ReadOptions } from '../case.js';
import { inputRule, isRecord } from '../case-input.js';
import { takeChecks } from './skill-evals-checks.js';
import { type EvalReading, Fields, isEmpty, isText, normalizeKey, skipFields } from './skill-evals-fields.js';
import { takeFiles } from './skill-evals-files.js';
import { hasPrompt, type ListedEval, listEvals } from './skill-evals-lists.js';
import { takeTurns } from './skill-evals-turns.js';

/** Fields that an eval's author may have meant the agent to see. */
const CONTEXT_KEY =
  /(^|_)(context|setup|system|fixtures?|inputs?|history|turns|messages|conversation|follow_?ups?|prompts?)(_|$)|^(task|instructions?|query|question)$/;
const ASSERTION_KEYS = ['assertions', 'expectations', 'expected_behavior', 'expected_behaviors'];

function listKeys(item: unknown): string[] {
  return isRecord(item) ? Object.keys(item).map(normalizeKey) : [];
}

/** YAML lets an alias stand inside its own anchor. */
function isCircular(value: unknown): boolean {
  try {
    JSON.stringify(value);
    return false;
  } catch {
    return true;
  }
}

/** Whether a parsed case file is a skill's evals, as opposed to a list of our own cases or promptfoo's tests. */
export function isSkillEvals(path: string, value: unknown): boolean {
  if (isRecord(value) && 'evals' in value) return true;
  const top = listKeys(value);
  if (typeof value !== 'object' || isCircular(value)) return false;
  if (top.includes('providers') || top.includes('default_test') || (top.includes('prompts') && top.includes('tests')))
    return false;
  const items = listEvals(value, [], () => undefined).map(({ item }) => item);
  const keys = new Set(items.flatMap(listKeys));
  const isPromptfoo = (item: unknown): boolean =>
    typeof item === 'string'
      ? item.startsWith('file://')
      : listKeys(item).some((key) => key === 'vars' || (key === 'assert' && !hasPrompt(item)));
  if (keys.has('results') || items.some(isPromptfoo)) return false;

  const isList = Array.isArray(value) || top.includes('cases') || top.includes('tests');
  if (isList && [...keys].every((key) => Object.hasOwn(caseFields, key))) return false;
  if (/(^|\/)evals\.\w+$/i.test(path) || top.includes('skill_name')) return true;
  if (!items.some((item) => hasPrompt(item) || typeof item === 'string')) return false;
  const asserts = ASSERTION_KEYS.some((key) => keys.has(key));
  if (isList) return asserts && items.some(hasPrompt) && !keys.has('input') && !keys.has('turns');
  return asserts || [...top, ...keys].some((key) => /^should_(not_)?trigger$|^expected_output$|_evals$/.test(key));
}

/** Fills the probe's `input` key. A field that only some evals have is empty in the others. */
function prepareInput(evals: readonly ListedEval[], place: string, wanted: string): (fields: Fields) => string {
  const names = [...new Set(evals.flatMap(({ item }) => (isRecord(item) ? Object.keys(item) : [])))];
  const rule = inputRule({ names, noun: 'field', place }, wanted);
  return (fields) => {
    const given = fields.rest;
    return rule.inputOf((key) => {
      const field = given.find(({ name }) => name.trim().toLowerCase() === key);
      if (!field) return '';
      fields.markRead(field);
      return typeof field.value === 'string' ? field.value : JSON.stringify(field.value);
    });
  };
}

function readEval(fields: Fields, reading: EvalReading, input: string | undefined): FoundCase | undefined {
  const turns = takeTurns(fields, reading, input);
  if (turns.length === 0) return undefined;
  const id = fields.take(['id'], isText)?.value;
  const { paths, inline } = takeFiles(fields, reading);
  const checks = takeChecks(fields, reading);
  for (const { key, name } of fields.rest) {
    if (CONTEXT_KEY.test(key) && !key.startsWith('expected')) reading.skip(`the field "${name}", which is not sent`);
    else reading.skipField(name);
  }
  const first = turns.findIndex(({ role }) => role === 'user');
  return {
    place: reading.place,
    id,
    turns: turns.map((said, index) => (index === first ? { ...said, content: said.content + inline } : said)),
    files: paths,
    checks,
  };
}

/** Files that several people add to, or that hold several lists, repeat ids: the second `1` becomes `1 (2)`. */
function numberRepeats(cases: readonly FoundCase[]): FoundCase[] {
  const uses = new Map<string, number>();
  return cases.map((item, index) => {
    const id = item.id?.trim() ?? `case-${index + 1}`;
    const use = (uses.get(id) ?? 0) + 1;
    uses.set(id, use);
    return use === 1 ? item : { ...item, id: `${id} (${use})` };
  });
}

function explainNoPrompt(file: Located<unknown>, [first]: readonly ListedEval[]): UserError {
  if (!first)
    return new UserError(`${file.where()}: There is no eval here. List them as {"evals": [{"prompt": "..."}]}.`);
  const names = isRecord(first.item) ? Object.keys(first.item).slice(0, 12) : [];
  return new UserError(
    `${file.where(...first.path)}: This eval has no prompt.${names.length > 0 ? ` It has: ${names.join(', ')}.` : ''} Put the user's message in "prompt" as text, or say which field it is with the probe's key "input".`,
  );
}

/** Agent Skills' `evals/evals.json`, and the forms that other runners have given it. */
export function skillEvalCases(path: string, file: Located<unknown>, reading: ReadOptions): FoundCase[] {
  if (isCircular(file.value))
    throw new UserError(`${file.where()}: An alias stands inside its own anchor. Write the value out.`);
  const unused = new Set<string>();
  const skipField = (name: string): void => void unused.add(name);
  const evals = listEvals(file.value, [], skipField);
  const fillInput = isText(reading.input) ? prepareInput(evals, file.where(), reading.input) : undefined;
  const folder = posix.dirname(path);

  const cases = evals.flatMap(({ item, id, path: within }): FoundCase[] => {
    const place = file.where(...within);
    const fields = new Fields(isRecord(item) ? item : { prompt: item });
    const found = readEval(fields, { ...reading, place, skipField }, isRecord(item) ? fillInput?.(fields) : undefined);
    if (found) return [{ ...found, id: found.id ?? id, folders: [posix.dirname(folder), folder, ''] }];
    if (!isEmpty(item)) reading.skip(`the eval at ${place}, which has no prompt`);
    return [];
  });
  if (cases.length === 0) throw explainNoPrompt(file, evals);
  skipFields(unused, reading);
  return numberRepeats(cases);
}
