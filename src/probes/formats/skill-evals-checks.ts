// The fields of an eval that say what a good reply is.
import type { Check } from '../case.js';
import { isRecord } from '../case-input.js';
import { isAssertion, isMechanical, readAssertion } from './skill-evals-assertions.js';
import { type EvalReading, type Field, Fields, isEmpty, isText, normalizeKey } from './skill-evals-fields.js';
import { compileMatcher, type Matcher, parseMatcher } from './skill-evals-matchers.js';
import { findPolarity, isNegativeName, type Polarity, readStatement } from './skill-evals-statements.js';

const DESCRIPTION_KEYS = [
  ...['expected_output', 'expected_outputs', 'expected', 'expected_result', 'expected_outcome', 'expected_outcomes'],
  ...['expected_response', 'expected_answer', 'ground_truth', 'reference_answer'],
];
const GROUP_KEYS = [...DESCRIPTION_KEYS, 'execution', 'grading', 'evaluation'];

/** A lone word such as `keywords` or `pattern` is more often a label of the eval than a test of the reply. */
function findMatcher(key: string): Matcher | undefined {
  const matcher = parseMatcher(key);
  return matcher?.kind && /_|contain|regex/.test(key) ? matcher : undefined;
}

export function isCheckKey(key: string): boolean {
  return DESCRIPTION_KEYS.includes(key) || (findPolarity(key) ?? findMatcher(key)) !== undefined;
}

function isSentence(value: unknown, words: number): value is string {
  return isText(value) && value.trim().split(/\s+/).length >= words;
}

function isTriggerLabel(value: unknown): boolean {
  return (
    isText(value) && /^(should_)?(no[nt]?_)?(trigger(ed|s)?|activate[ds]?|skip|pass|fail)$/.test(normalizeKey(value))
  );
}

function readMatcherField({ key, name, value }: Field, matcher: Matcher, reading: EvalReading): Check[] {
  return (matcher.any ? [value] : [value].flat()).flatMap((operand): Check[] => {
    // Under `must_include` and the like, people list both exact text and ideas.
    const mayBeProse = !/contain|regex/.test(key) && isSentence(operand, 5) && !/[\\|[*]/.test(operand);
    const test = mayBeProse ? undefined : compileMatcher(matcher, operand, reading.place);
    if (test) return [{ passes: ({ text }) => test(text) }];
    reading.skip(`an item of "${name}" that ${mayBeProse ? 'may not be exact text' : 'is no text or valid regex'}`);
    return [];
  });
}

/** A statement, or the short form of a typed assertion: `not_contains: TODO`. */
function readText(text: string, polarity: Polarity, reading: EvalReading): Check[] {
  const [, type = '', value = ''] = /^([a-z_-]+):\s*(.+)$/s.exec(text) ?? [];
  const key = normalizeKey(type);
  if (findMatcher(key) || (key.includes('_') && isMechanical(key)))
    return readAssertion({ type, value: value.replace(/^(["'])(.*)\1$/s, '$2') }, polarity, reading);
  return readStatement(text, polarity, reading);
}

/** An entry of a mapping of assertions. Its key is a kind of assertion, or only a name. */
function readEntry(field: Field, around: Polarity, reading: EvalReading): Check[] {
  const { key, name, value } = field;
  const matcher = findMatcher(key);
  if (matcher && around === 'wanted') return readMatcherField(field, matcher, reading);
  const polarity = findPolarity(key);
  if (polarity) return readList(value, around === 'wanted' ? polarity : 'negative', reading);
  const isWorded = [value].flat().every((item) => isSentence(item, 3) || (isRecord(item) && isAssertion(item)));
  if (isWorded && !matcher && !isMechanical(key))
    return readList(value, isNegativeName(key) ? 'negative' : around, reading);
  reading.skip(`the assertion "${name}"`);
  return [];
}

function readList(value: unknown, polarity: Polarity, reading: EvalReading): Check[] {
  if (isEmpty(value)) return [];
  if (Array.isArray(value)) return value.flatMap((item) => readList(item, polarity, reading));
  if (typeof value === 'string') return readText(value, polarity, reading);
  if (!isRecord(value)) {
    reading.skip('an assertion with no text');
    return [];
  }
  const { rest } = new Fields(value);
  const hasLists = rest.some((field) => Array.isArray(field.value) && findPolarity(field.key));
  const hasOptions =
    rest.some(({ key }) => /case|^flags$|^negate/.test(key)) && rest.some(({ key }) => findMatcher(key));
  return !hasLists && (hasOptions || isAssertion(value))
    ? readAssertion(value, polarity, reading)
    : rest.flatMap((field) => readEntry(field, polarity, reading));
}

/** A description of the expected output is checked only where no assertion says what is wanted. */
export function takeChecks(fields: Fields, reading: EvalReading): Check[] {
  for (const { key } of fields.rest) {
    const group = GROUP_KEYS.includes(key) ? fields.find([key], isRecord) : undefined;
    if (group && Object.keys(group.value).some((name) => isCheckKey(normalizeKey(name)))) fields.flatten(group);
  }
  const asserted: Check[] = [];
  const others: Check[] = [];
  for (const field of fields.rest) {
    if (typeof field.value === 'boolean' || isTriggerLabel(field.value)) continue;
    const [polarity, matcher] = [findPolarity(field.key), findMatcher(field.key)];
    if (polarity) (polarity === 'wanted' ? asserted : others).push(...readList(field.value, polarity, reading));
    else if (matcher) others.push(...readMatcherField(field, matcher, reading));
    if (polarity ?? matcher) fields.markRead(field);
  }
  const isDescription = (value: unknown): value is string | string[] =>
    [value].flat().every(isText) && !isTriggerLabel(value);
  const expected = asserted.length === 0 ? fields.take(DESCRIPTION_KEYS, isDescription) : undefined;
  const described = [expected?.value ?? []]
    .flat()
    .map((words) => ({ statement: `The reply fits this description: ${words}`, wanted: true }));
  return [...asserted, ...described, ...others];
}
