import * as z from 'zod';
import { UserError } from '../errors.js';
import { validate } from './issues.js';
import { type Config, overridable } from './schema.js';

/** What the workflow, the command line or a program says. It outranks the config file. */
export interface Settings {
  config?: string;
  seed?: number;
  baseUrl?: string;
  overrides: Partial<Pick<Config, keyof typeof overridable>>;
}

const own = {
  config: z.string(),
  seed: z.int().min(0).max(0xffffffff),
  'base-url': z.url({ protocol: /^https?$/, error: 'must be a URL such as http://localhost:11434/v1.' }),
};

export type SettingName = keyof typeof own | keyof typeof overridable;

const NUMERIC = new Set<string>(['seed', 'budget', 'max-usd', 'max-calls', 'concurrency']);

const SWITCHES = new Set<string>(['fail-on-notice', 'show-replies']);

/** Inputs and flags are always text. */
function typed(name: SettingName, text: string): unknown {
  if (SWITCHES.has(name) && /^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  return NUMERIC.has(name) && !Number.isNaN(Number(text)) ? Number(text) : text;
}

/**
 * Checks each setting once, at the edge.
 * @param given returns a setting as it was passed: undefined or empty when it was not
 * @param label names a setting as its user knows it, such as `--max-usd`
 */
export function readSettings(given: (name: SettingName) => unknown, label: (name: SettingName) => string): Settings {
  const read = <Schema extends z.ZodType>(name: SettingName, schema: Schema): z.output<Schema> | undefined => {
    const raw = given(name);
    if (raw === undefined || raw === '') return undefined;
    const value = typeof raw === 'string' ? typed(name, raw) : raw;
    return validate(schema, value, ({ message }) => new UserError(`${label(name)} ${message}`));
  };
  const overrides = Object.entries(overridable)
    .map(([name, schema]) => [name, read(name as SettingName, schema)] as const)
    .filter(([, value]) => value !== undefined);
  return {
    config: read('config', own.config),
    seed: read('seed', own.seed),
    baseUrl: read('base-url', own['base-url']),
    overrides: Object.fromEntries(overrides),
  };
}

/** `max-usd` as a program spells it: `maxUsd`. */
export function camelCase(name: SettingName): string {
  return name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
}
