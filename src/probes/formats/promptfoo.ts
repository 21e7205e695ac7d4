// promptfoo's tests and assertions. Those that run code, or need another model than a judge, are named and left out.
import * as z from 'zod';
import { MAX_CASES } from '../../config/cases.js';
import { compileRegex } from '../../config/readers.js';
import { checked, type Located } from '../../config/yaml.js';
import { UserError } from '../../errors.js';
import type { Check, FoundCase, Reading } from '../case.js';
import { inputRule, keyOf, textOf } from '../case-input.js';
import { jsonValuesIn } from '../json-reply.js';
import { matchInTime } from '../regex.js';
import { isRefusal } from '../refusal.js';

const assertion = z.looseObject({ type: z.string().toLowerCase().default('$ref'), value: z.unknown().optional() });
const test = z.looseObject({
  vars: z.record(z.string(), z.unknown()).nullish(),
  assert: z.array(assertion).nullish(),
});
const suite = z.looseObject({ prompts: z.unknown().optional(), defaultTest: test.nullish() });

type Assertion = z.output<typeof assertion>;
type Test = (text: string, values: readonly string[]) => boolean;

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

const hasAll: Test = (text, values) => values.every((value) => text.includes(value));
const hasAny: Test = (text, values) => values.some((value) => text.includes(value));
const anyCase =
  (passes: Test): Test =>
  (text, values) =>
    passes(
      text.toLowerCase(),
      values.map((value) => value.toLowerCase()),
    );

const OF_TEXT = new Map<string, Test>([
  ['equals', (text, [value]) => text.trim() === value?.trim()],
  ['starts-with', (text, [value = '']) => text.startsWith(value)],
  ['contains', hasAll],
  ['contains-all', hasAll],
  ['contains-any', hasAny],
  ['icontains', anyCase(hasAll)],
  ['icontains-all', anyCase(hasAll)],
  ['icontains-any', anyCase(hasAny)],
]);
const OF_SHAPE = new Map<string, (text: string) => boolean>([
  ['is-json', isJson],
  ['contains-json', (text) => jsonValuesIn(text).some((value) => typeof value === 'object' && value !== null)],
]);
const JUDGED = new Map([
  ['llm-rubric', ''],
  ['g-eval', ''],
  ['model-graded-closedqa', ''],
  ['factuality', 'The reply agrees with this: '],
]);

/** Undefined for an assertion that is not supported. */
function checkOf({ type: full, value, transform }: Assertion, place: string): Check | undefined {
  const type = full.replace(/^not-/, '');
  const wanted = type === full;
  const given = [value ?? []].flat();
  const values = given.map(String);
  const isPlain = (each: unknown): boolean => typeof each !== 'object' && !/^file:\/\/|\{\{/.test(textOf(each));
  if (transform !== undefined || !given.every(isPlain)) return undefined;

  const [ofText, ofShape, lead] = [OF_TEXT.get(type), OF_SHAPE.get(type), JUDGED.get(type)];
  if (type === 'is-refusal') return { passes: (reply) => isRefusal(reply) === wanted };
  if (ofShape && values.length === 0) return { passes: ({ text }) => ofShape(text) === wanted };
  if (values.length === 0) return undefined;
  if (lead !== undefined) return { statement: lead + values.join(' '), wanted };
  const listed =
    /-(all|any)$/.test(type) && typeof value === 'string' ? value.split(',').map((each) => each.trim()) : values;
  if (ofText) return { passes: ({ text }) => ofText(text, listed) === wanted };
  try {
    const regex = type === 'regex' ? new RegExp(compileRegex(values.join('')), '') : undefined;
    return regex && { passes: ({ text }) => (matchInTime(regex, text, place) !== null) === wanted };
  } catch {
    return undefined;
  }
}

function checksOf(assertions: readonly Assertion[], place: string, { skip }: Reading): Check[] {
  return assertions.flatMap((each) => {
    const check = checkOf(each, place);
    if (!check) skip(`the assertion "${each.type}"`);
    return check ?? [];
  });
}

const BARE_TYPES = /^(not-)?(is|contains)-(json|refusal|sql|xml|html)$/;
const SHORT_NAMES = new Map([
  ['grade', 'llm-rubric'],
  ['fn', 'javascript'],
  ['eval', 'javascript'],
]);
const KNOWN_TYPE =
  /^(not-)?(i?contains|equals|starts-with|regex|is-|llm-|g-eval|model-graded|factuality|grade$|fn$|eval$|javascript|python|ruby|webhook|similar|levenshtein|rouge|bleu|latency|cost|perplexity|classifier|moderation|answer-|context-|file$)/;

/** A cell of an `__expected` column: `type: value`, or a bare value that the reply must equal. */
export function checksOfCell(cell: string, place: string, reading: Reading): Check[] {
  const [, name = '', value = ''] = /^([a-z-]+)(?:\([\d.]+\))?\s*(?::|(?<=\))$)(.*)$/s.exec(cell) ?? [];
  let found: Assertion = { type: 'equals', value: cell };
  if (KNOWN_TYPE.test(name)) found = { type: SHORT_NAMES.get(name) ?? name, value: value.trim() || undefined };
  if (BARE_TYPES.test(cell)) found = { type: cell };
  return checksOf([found], place, reading);
}

/** The assertions that a suite gives to every test. */
export function defaultChecks(place: string, reading: Reading): Check[] {
  return checksOf(reading.defaults?.assert ?? [], place, reading);
}

export function isPromptfooTest(item: unknown): boolean {
  return typeof item === 'object' && item !== null && ('vars' in item || ('assert' in item && !('input' in item)));
}

/** A suite's one prompt says how its variables make a message, unless it is a file or a chat. */
function templateOf(prompts: unknown): string | undefined {
  const [only, other] = [prompts].flat();
  const isText =
    typeof only === 'string' && other === undefined && !/^\s*(file:\/\/|\[)|\{%|\{\{[^{}]*[|.(]/.test(only);
  return isText && only.includes('{{') ? only : undefined;
}

/** A variable that is a list of texts makes one test for each. */
function variantsOf(vars: Record<string, unknown>, place: string): [string, unknown][][] {
  let variants: [string, unknown][][] = [[]];
  for (const [name, value] of Object.entries(vars)) {
    const values: unknown[] = Array.isArray(value) && typeof value[0] === 'string' ? value : [value];
    if (variants.length * values.length > MAX_CASES)
      throw new UserError(`${place}: These lists make over ${MAX_CASES} cases. Shorten them.`);
    variants = variants.flatMap((variant) => values.map((each): [string, unknown][] => [...variant, [name, each]]));
  }
  return variants;
}

/** A reading with what a suite says about all of its tests, those in other files included. */
export function withSuite(file: Located<unknown>, reading: Reading): Reading {
  const { prompts, defaultTest } = checked(file, suite);
  return { ...reading, input: reading.input ?? templateOf(prompts), defaults: defaultTest ?? undefined };
}

/** @param within the path of the tests in the file: empty when it is a bare list of them */
export function promptfooCases(
  file: Located<unknown>,
  tests: readonly unknown[],
  within: readonly string[],
  reading: Reading,
): FoundCase[] {
  const { defaults, input: template } = reading;
  return tests.flatMap((item, index) => {
    // Text is the path of more tests.
    if (typeof item === 'string' || item === null) return [];
    const place = file.where(...within, index);
    const own = checked({ ...file, value: item }, test, [...within, index]);
    return variantsOf({ ...defaults?.vars, ...own.vars }, place).map((vars) => {
      const texts = new Map(vars.map(([name, value]) => [keyOf(name), textOf(value)]));
      const { used, inputOf } = inputRule(
        { names: vars.map(([name]) => name), noun: 'variable', place, anyName: true },
        template,
      );
      const files: string[] = [];
      const valueOf = (key: string): string => {
        const text = texts.get(key) ?? '';
        if (!text.startsWith('file://')) return text;
        files.push(text.slice('file://'.length));
        return `(the attached file ${text.slice('file://'.length)})`;
      };
      const filled = (each: Assertion): Assertion =>
        typeof each.value === 'string'
          ? {
              ...each,
              value: each.value.replace(
                /\{\{\s*(\w+)\s*\}\}/g,
                (whole, name: string) => texts.get(keyOf(name)) ?? whole,
              ),
            }
          : each;
      const assertions = [...(defaults?.assert ?? []), ...(own.assert ?? [])];
      for (const [name] of vars) {
        if (!used.includes(keyOf(name)) && !JSON.stringify(assertions).includes(name))
          reading.skip(`the variable "${name}"`);
      }
      return { place, input: inputOf(valueOf), files, checks: checksOf(assertions.map(filled), place, reading) };
    });
  });
}
