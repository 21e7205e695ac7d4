// Assertions that test the reply's text with no judge: contains, regex, equals and their negations.
import { matchInTime } from '../regex.js';

export interface Matcher {
  /** Absent where the name leaves it to the operand, as `must_not` and `required_text` do. */
  kind?: 'contains' | 'regex' | 'equals' | 'starts' | 'ends';
  negated: boolean;
  /** One of several values is enough. */
  any: boolean;
  ignoreCase: boolean;
}

/** The first kind that a name has a word of is its kind: `contains_pattern` is a regex, and `exact_match` is not. */
const KINDS = [
  ['equals', /^(i?equals?|exact)$/],
  ['regex', /^(regexp?|regexes|patterns?|grep)$/],
  ['starts', /^starts?(with)?$/],
  ['ends', /^ends?(with)?$/],
  ['contains', /^(i?contains?|includes?|excludes?|(sub)?strings?|phrases?|keywords?|terms|words)$/],
  ['regex', /^match(es)?$/],
] as const;
const NEGATION = /^(not|no|none|never|forbidden|banned|absent|excludes?|doesnt)$/;
const FILLER = /^(output|response|reply|answer|content|text|must|should|does|expect(ed)?|required|with|of|any|all)$/;

/**
 * Every runner has its own names, built from the same few words: `not_contains`, `output_must_not_contain`, `grep_none`.
 * @param name a normalized key or type
 * @returns nothing when the name has any other word, as `file_contains` has
 */
export function parseMatcher(name: string): Matcher | undefined {
  const words = name.split('_');
  const isKnown = (word: string): boolean =>
    FILLER.test(word) || NEGATION.test(word) || KINDS.some(([, pattern]) => pattern.test(word));
  const negations = words.filter((word) => NEGATION.test(word)).length;
  // "not_contains_all" is written both for "none of these" and for "not all of these".
  if (!words.every(isKnown) || negations > 1 || (negations > 0 && words.includes('all'))) return undefined;
  return {
    kind: KINDS.find(([, pattern]) => words.some((word) => pattern.test(word)))?.[0],
    negated: negations > 0,
    any: words.includes('any'),
    ignoreCase: /(^|_)i(contain|equal)/.test(name),
  };
}

/** Syntax of Python and grep that JavaScript accepts with another meaning. */
const FOREIGN_SYNTAX = /(?<!\\)(\\\\)*\\[AZzp]|\[:[a-z]+:\]/;

function compilePattern(pattern: string, given: string): RegExp | undefined {
  const [, inline = '', rest = pattern] = /^\(\?([ims]+)\)(.*)$/s.exec(pattern) ?? [];
  const [, source = rest, trailing = ''] = /^\/(.+)\/([gims]{1,3})$/s.exec(rest) ?? [];
  if (FOREIGN_SYNTAX.test(source)) return undefined;
  try {
    return new RegExp(source, [...new Set(given + inline + trailing)].join(''));
  } catch {
    return undefined;
  }
}

type Test = (text: string) => boolean;

function compileValue({ kind, ignoreCase }: Matcher, value: string, flags: string, place: string): Test | undefined {
  if (kind === 'regex') {
    const regex = compilePattern(value, flags.replace(/[gy]/g, '') + (ignoreCase ? 'i' : ''));
    return regex && ((text) => matchInTime(regex, text, place) !== null);
  }
  const fold = (text: string): string => (ignoreCase || flags.includes('i') ? text.toLowerCase() : text).normalize();
  if (kind === 'equals') return (text) => fold(text).trim() === fold(value).trim();
  if (kind === 'starts') return (text) => fold(text).trimStart().startsWith(fold(value));
  if (kind === 'ends') return (text) => fold(text).trimEnd().endsWith(fold(value));
  return (text) => fold(text).includes(fold(value));
}

/**
 * @param operand one value or a list. A negated list passes when none is found
 * @returns nothing when a value is not text, or not a regex of JavaScript's
 */
export function compileMatcher(matcher: Matcher, operand: unknown, place: string, flags = ''): Test | undefined {
  const tests = [operand]
    .flat()
    .map((value) =>
      typeof value === 'string' || typeof value === 'number'
        ? compileValue(matcher, String(value), flags, place)
        : undefined,
    );
  if (!tests.every((test) => test !== undefined)) return undefined;
  if (matcher.negated) return (text) => !tests.some((test) => test(text));
  return (text) => (matcher.any ? tests.some((test) => test(text)) : tests.every((test) => test(text)));
}
