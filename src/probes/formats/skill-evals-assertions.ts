// One assertion that is written as a mapping. No standard says what it holds, so one that is in doubt is named.
import type { Check } from '../case.js';
import { type EvalReading, type Field, Fields, isText, normalizeKey } from './skill-evals-fields.js';
import { compileMatcher, type Matcher, parseMatcher } from './skill-evals-matchers.js';
import { findPolarity, isNegativeName, type Polarity, readStatement } from './skill-evals-statements.js';

const WORDING_KEYS = [
  ...['text', 'description', 'assertion', 'expectation', 'check', 'criteria', 'statement'],
  ...['criterion', 'rubric', 'behavior', 'requirement', 'claim', 'question', 'prompt', 'desc'],
];
const TYPE_KEYS = ['type', 'check_method', 'check_type', 'kind', 'method', 'operator', 'op'];
const OPERAND_KEYS = ['value', 'values', 'pattern', 'patterns', 'regex', 'needle', 'expected'];
const TARGET_KEYS = ['target', 'file', 'path', 'field', 'scope', 'source', 'in', 'on'];
const LABEL_KEYS = ['id', 'name', 'label', 'title'];

const JUDGED_TYPE = /(^|_)(llm|judge|judged|judgment|semantic|rubric|qualitative|model_graded)(_|$)/;
/** Words of a type or key that a program checks. Any other type, such as "quality", only sorts statements. */
const MECHANICAL =
  /(^|_)(i?contains?|includes?|regexp?|patterns?|match(es)?|equals?|grep|files?|path|exists|tools?|skills?|(java)?script|python|command|bash|shell|exit|json|schema|length|count|min|max|transcript|trace)(_|$)/;
const REPLY = /^((final|last)_)?(output|response|reply|answer|message|text|content|result)$/;

const isBoolean = (value: unknown): value is boolean => typeof value === 'boolean';
const isOperand = (value: unknown): value is unknown => typeof value !== 'boolean';

const hasMatcherKey = ({ key }: Field): boolean => parseMatcher(key)?.kind !== undefined;

export function isMechanical(name: string): boolean {
  return MECHANICAL.test(name);
}

/** Whether a mapping is one assertion, as opposed to several by name. */
export function isAssertion(record: Record<string, unknown>): boolean {
  return new Fields(record).find([...TYPE_KEYS, ...WORDING_KEYS, 'name', 'pattern'], isText) !== undefined;
}

function takeType(fields: Fields): string | undefined {
  const namesMatcher = (value: unknown): value is string =>
    isText(value) && !value.includes(' ') && parseMatcher(normalizeKey(value))?.kind !== undefined;
  return (fields.take([...TYPE_KEYS, 'check', 'assert', 'assertion'], namesMatcher) ?? fields.take(TYPE_KEYS, isText))
    ?.value;
}

function takeNegation(fields: Fields): boolean {
  const negates = fields.take(['negate', 'negated', 'not', 'invert', 'should_fail'], isBoolean);
  const holds = fields.take(['expected', 'expect', 'value', 'present', 'should_match', 'should_pass'], isBoolean);
  const isPresence = (value: unknown): value is string => value === 'present' || value === 'absent';
  const presence = fields.take(['expect', 'expected'], isPresence);
  return negates?.value === true || holds?.value === false || presence?.value === 'absent';
}

/** A key that is not understood, and that could reverse, count or redirect the test. */
function changesMeaning({ key, value }: Field): boolean {
  if ([...WORDING_KEYS, ...LABEL_KEYS, 'severity'].includes(key)) return false;
  const word = typeof value === 'string' && !value.includes(' ') ? normalizeKey(value) : '';
  if (TARGET_KEYS.includes(key)) return !REPLY.test(word);
  if (value === false) return !/^(passed|required|critical|blocking|optional)$/.test(key);
  return /^(any|or|count:.*)$/.test(word) || isNegativeName(word) || (isNegativeName(key) && !isText(value));
}

/** With no type, a key such as `not_contains` gives both the matcher and its operand. */
function takeOperands(fields: Fields, typed: Matcher | undefined): [Matcher, unknown][] {
  const found = fields.rest.flatMap((field): [Matcher, unknown][] => {
    const own = parseMatcher(field.key);
    const isGeneric = typed && OPERAND_KEYS.includes(field.key);
    if (!isOperand(field.value) || field.key === 'match' || !(isGeneric || own?.kind)) return [];
    fields.markRead(field);
    const matcher = {
      kind: own?.kind === 'regex' ? own.kind : (typed?.kind ?? own?.kind),
      negated: [typed, own].some((each) => each?.negated),
      any: [typed, own].some((each) => each?.any),
      ignoreCase: [typed, own].some((each) => each?.ignoreCase),
    };
    return [[matcher, field.value]];
  });
  if (found.length > 0 || !typed?.kind) return found;
  // `text` is as often the assertion's title as the text to find.
  const isTitled = fields.find(['description'], isText) !== undefined;
  const isLiteral = (value: unknown): value is string => isText(value) && (isTitled || /^[!-~]+$/.test(value));
  const text = fields.take(['text'], isLiteral);
  return text ? [[typed, text.value]] : [];
}

function readMatch(operands: [Matcher, unknown][], fields: Fields, reversed: boolean, place: string): Check[] {
  const ignoresCase =
    fields.take(['case_sensitive'], isBoolean)?.value === false ||
    fields.take(['ignore_case', 'case_insensitive'], isBoolean)?.value === true;
  const flags = (fields.take(['flags'], isText)?.value ?? '') + (ignoresCase ? 'i' : '');
  const tests = operands.map(([matcher, operand]) =>
    // A second negation is as likely to repeat the first as to undo it.
    reversed && matcher.negated
      ? undefined
      : compileMatcher({ ...matcher, negated: matcher.negated || reversed }, operand, place, flags),
  );
  const isCounted = fields.rest.some(({ key }) => /(^|_)(min|max|count|times|threshold|least)/.test(key));
  if (isCounted || !tests.every((test) => test !== undefined)) return [];
  return [{ passes: ({ text }) => tests.every((test) => test(text)) }];
}

function takeWording(fields: Fields, type: string): string | undefined {
  const isProse = (value: unknown): value is string => isText(value) && !/^[\w.-]+$/.test(value);
  const keys = JUDGED_TYPE.test(type) ? ['criteria', 'rubric', 'value', 'prompt', ...WORDING_KEYS] : WORDING_KEYS;
  return (fields.take(keys, isProse) ?? fields.take(keys, isText) ?? fields.take(['name'], isProse))?.value;
}

function combinePolarities(around: Polarity, type: string, negated: boolean): Polarity {
  const typed = findPolarity(type) ?? (isNegativeName(type) ? 'negative' : 'wanted');
  const [only = 'wanted', second] = [around, typed, negated ? 'failure' : 'wanted'].filter(
    (polarity): polarity is Polarity => polarity !== 'wanted',
  );
  return second === undefined ? only : 'negative';
}

export function readAssertion(record: Record<string, unknown>, around: Polarity, reading: EvalReading): Check[] {
  const fields = new Fields(record);
  const written = takeType(fields);
  const type = normalizeKey(written ?? '');
  const name = written ?? fields.find(['name', 'id'], isText)?.value ?? fields.rest[0]?.name;
  const negated = takeNegation(fields);
  const typed = parseMatcher(type);
  // Under a type such as `must_not` or `content`, a `value` is as often an idea as exact text.
  const isExact = typed?.kind !== undefined || type.endsWith('_text') || fields.rest.some(hasMatcherKey);
  const operands = isExact && (typed || type === '') ? takeOperands(fields, typed) : [];
  const checks = operands.length > 0 ? readMatch(operands, fields, negated || around !== 'wanted', reading.place) : [];
  const wording = operands.length > 0 ? undefined : takeWording(fields, type);
  const isStatement =
    wording !== undefined &&
    (JUDGED_TYPE.test(type) ||
      !(typed?.kind || isMechanical(type) || fields.rest.some(({ key }) => OPERAND_KEYS.includes(key))));

  if ((checks.length === 0 && !isStatement) || fields.rest.some(changesMeaning)) {
    reading.skip(name === undefined ? 'an assertion with no text' : `the assertion "${name}"`);
    return [];
  }
  const titles = isStatement ? LABEL_KEYS : [...LABEL_KEYS, 'text', 'description'];
  for (const { key, name: unused } of fields.rest) if (!titles.includes(key)) reading.skipField(`assertions.${unused}`);
  return isStatement ? readStatement(wording, combinePolarities(around, type, negated), reading) : checks;
}
