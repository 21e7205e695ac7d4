// Finds the user's message among the columns of a table, or the variables of a test.
import { suggestion, UserError } from '../errors.js';

/** The names that an input goes by, when none is called `input`. */
const OTHER_NAMES = ['prompt', 'query', 'question', 'message', 'request', 'text'];
const PLACEHOLDER = /\{\{\s*([^{}]*?)\s*\}\}/g;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function normaliseKey(name: string): string {
  return name.trim().toLowerCase();
}

export function toText(value: unknown): string {
  return typeof value === 'string' ? value : value === null || value === undefined ? '' : JSON.stringify(value);
}

/** The names that could hold the input. @param wanted the probe's `input` key */
export function inputNames(wanted: string | undefined): string[] {
  if (wanted === undefined) return ['input', ...OTHER_NAMES];
  const named = [...wanted.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
  return (named.length > 0 ? named : [wanted]).map(normaliseKey);
}

export interface InputRule {
  /** The keys that it reads. */
  used: readonly string[];
  inputOf: (valueOf: (key: string) => string) => string;
}

interface Fields {
  names: readonly string[];
  /** What the format calls a field. */
  noun: string;
  place: string;
  /** True where a lone field is the input, whatever its name. */
  anyName?: boolean;
}

export function inputRule({ names, noun, place, anyName }: Fields, wanted: string | undefined): InputRule {
  const keys = names.map(normaliseKey);
  const listed = names.length > 0 ? `It has: ${names.slice(0, 12).join(', ')}.` : 'It has none.';
  if (wanted !== undefined) {
    const used = inputNames(wanted);
    const missing = used.find((key) => !keys.includes(key));
    if (missing !== undefined)
      throw new UserError(`${place}: There is no ${noun} "${missing}".${suggestion(missing, names) || ` ${listed}`}`);
    const template = wanted.includes('{{') ? wanted : `{{${wanted}}}`;
    return {
      used,
      inputOf: (valueOf) => template.replace(PLACEHOLDER, (_, name: string) => valueOf(normaliseKey(name))),
    };
  }
  const known = keys.includes('input') ? ['input'] : keys.filter((key) => OTHER_NAMES.includes(key));
  const [key, rival] = anyName && known.length === 0 ? keys : known;
  if (key !== undefined && rival === undefined) return { used: [key], inputOf: (valueOf) => valueOf(key) };
  const fault =
    key === undefined
      ? `There is no ${noun} "input". ${listed}`
      : `Both "${key}" and "${rival ?? ''}" could be the input.`;
  throw new UserError(`${place}: ${fault} Name the ${noun} "input", or say which it is with the probe's key "input".`);
}
