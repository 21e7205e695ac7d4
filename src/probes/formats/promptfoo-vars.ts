// A test's variables: their lists, their files, and their references to each other.
import { MAX_CASES } from '../../config/cases.js';
import { UserError } from '../../errors.js';
import { isRecord } from '../case-input.js';
import type { Suite } from './promptfoo-config.js';
import * as linked from './promptfoo-files.js';
import type { Entry } from './promptfoo-files.js';
import { isFileUrl } from './promptfoo-shapes.js';
import { BrokenTemplate, hasOpenTag, type LookUp } from './promptfoo-template.js';
import type { Test } from './promptfoo-tests.js';

const MEDIA_FILE =
  /\.(pdf|jpe?g|png|gif|bmp|webp|svg|tiff?|ico|avif|hei[cf]|mp[34]|webm|ogg|mov|avi|wmv|mkv|m4[av]|wav|aac|flac|wma|aiff?|opus)$/i;
const PLAIN_REFERENCE = /\{\{\s*(\w+)\s*\}\}/;
/** promptfoo fills in one plain reference of each variable in a round. */
const ROUNDS = 5;
const MAX_CHARACTERS = 4 * 2 ** 20;

export interface Vars {
  /** With files read and plain references filled in, as assertions and JSON prompts get them. */
  lookUp: LookUp;
  /** With the rest of each variable's template rendered too, as a text prompt gets them. */
  lookUpRendered: LookUp;
  /** The names that have been looked up. */
  used: ReadonlySet<string>;
}

async function listValues(entry: Entry, { files }: Suite): Promise<Entry[]> {
  const { value } = entry;
  if (Array.isArray(value) && typeof value[0] === 'string') return value.map((_, at) => linked.getChild(entry, at));
  const paths = isFileUrl(value) ? await linked.findFiles(value, entry, files) : [];
  return paths.length > 0 ? paths.map((path) => ({ ...entry, value: `file://${path}`, folders: ['.'] })) : [entry];
}

/** A list of texts, or a glob, makes one set of variables for each item. */
export async function expandVars(test: Test, suite: Suite): Promise<Test['vars'][]> {
  if (!suite.expandsLists || test.options.disableVarExpansion) return [test.vars];
  let sets: [string, Entry][][] = [[]];
  for (const [name, entry] of test.vars) {
    const values = await listValues(entry, suite);
    if (sets.length * values.length > MAX_CASES)
      throw new UserError(`${test.place}: These lists make over ${MAX_CASES} cases. Shorten them.`);
    sets = sets.flatMap((set) => values.map((value): [string, Entry][] => [...set, [name, value]]));
  }
  return sets.map((set) => new Map(set));
}

async function loadValue(name: string, entry: Entry, { files }: Suite): Promise<unknown> {
  const { value } = entry;
  if (typeof value !== 'string') return value;
  const lead = `${entry.where()}: The variable "${name}"`;
  if (value.startsWith('package:') || (isFileUrl(value) && /\.([cm]?[jt]s|py)(:\w+)?$/.test(value)))
    throw new UserError(`${lead} comes from code (${value}), which bleedcheck does not run. Write its value out.`);
  if (!isFileUrl(value)) return value.replace(/\n$/, '');
  if (MEDIA_FILE.test(value)) throw new UserError(`${lead} is ${value}, and cases must be text. Save it as text.`);
  const [path = ''] = await linked.requireFiles(value, entry, files);
  return /\.ya?ml$/.test(path)
    ? JSON.stringify((await linked.readData(path, entry, files)).value)
    : (await linked.readText(path, entry, files)).trim();
}

/** As JavaScript prints it, which a mapping with the key `toString` would not survive. */
function printValue(value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => printValue(item ?? '')).join();
  return isRecord(value) ? '[object Object]' : String(value);
}

/** @param used gets, for each variable, those that were filled into it */
function fillReferences(values: Map<string, unknown>, literal: Set<string>, used: Map<string, string[]>): void {
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, value] of values) {
      if (typeof value !== 'string' || literal.has(name) || value.length > MAX_CHARACTERS) continue;
      const [tag = '', other = ''] = PLAIN_REFERENCE.exec(value) ?? [];
      if (tag === '' || !values.has(other)) continue;
      const found = values.get(other);
      values.set(name, found instanceof UserError ? found : value.replace(tag, () => printValue(found)));
      used.set(name, [...new Set([...(used.get(name) ?? []), other, ...(used.get(other) ?? [])])]);
      if (literal.has(other)) literal.add(name);
    }
  }
}

/** promptfoo does not render a variable whose template prints or tests a name that has no value. */
function lacksValue(template: string, values: ReadonlyMap<string, unknown>): boolean {
  const text = template.replace(/\{#[^#]*#\}/g, '');
  const find = (pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, name = '']) => name);
  const loop = /\{%\s*for\s+(\w+)\s+in\s+\w+\s*%\}/g;
  const named = [...find(/\{\{\s*([^{}\s|]+)\s*(?:\|[^{}]+)?\}\}/g), ...find(/\{%\s*(?:if|for)\s+([^{}\s]+)/g)];
  const bound = find(loop);
  return [...named.filter((name) => !bound.includes(name)), ...find(/\{%\s*for\s+\w+\s+in\s+(\w+)\s*%\}/g)]
    .map((name) => /^[A-Za-z_]\w*/.exec(name)?.[0])
    .some((root) => root !== undefined && root !== 'env' && !values.has(root));
}

/**
 * A variable that cannot be read is a fault only once a template uses it.
 * @param unknowable variables that hold an earlier reply, each with its fault
 * @param verbatim the variable that is never rendered
 */
export async function prepareVars(
  given: Test['vars'],
  suite: Suite,
  unknowable: ReadonlyMap<string, UserError>,
  verbatim?: string,
): Promise<Vars> {
  const loaded = [...given].map(async ([name, entry]) => {
    const value = await loadValue(name, entry, suite).catch((error: unknown) => {
      if (error instanceof UserError) return error;
      throw error;
    });
    return [name, value] as const;
  });
  const values = new Map<string, unknown>([...(await Promise.all(loaded)), ...unknowable]);
  const literal = new Set(verbatim === undefined ? [] : [verbatim]);
  const sources = new Map<string, string[]>();
  fillReferences(values, literal, sources);

  const used = new Set<string>();
  const lookUp: LookUp = (name) => {
    for (const each of [name, ...(sources.get(name) ?? [])]) used.add(each);
    const value = values.get(name);
    if (value instanceof UserError) throw value;
    return value;
  };
  const lookUpRendered: LookUp = (name) => {
    const value = lookUp(name);
    if (typeof value !== 'string' || !value.includes('{') || literal.has(name)) return value;
    if (hasOpenTag(value) || lacksValue(value, values)) return value;
    try {
      return suite.render(value, lookUp, given.get(name)?.where() ?? name);
    } catch (error) {
      if (!(error instanceof BrokenTemplate)) throw error;
      suite.reading.skip(`the tags in the variable "${name}", which do not render and are sent as typed`);
      return value;
    }
  };
  return { lookUp, lookUpRendered, used };
}
