// The files that a promptfoo config pulls in, with `file://` or `$ref`.
import { posix } from 'node:path';
import { type Located, parseData } from '../../config/yaml.js';
import { UserError } from '../../errors.js';
import { remembered } from '../../repo/snapshot.js';
import type { CaseFiles } from '../case.js';
import { isRecord } from '../case-input.js';
import { readProperty } from './promptfoo-builtins.js';
import { isFileUrl } from './promptfoo-shapes.js';

const MAX_DEPTH = 128;
/** A few references to references can stand for billions of values. */
const MAX_VALUES = 2_000_000;
/** A reference below these keys changes no message, so one that leads nowhere is left as it is. */
const LENIENT_KEYS = ['assert', 'options', 'provider', 'metadata'];

export const CODE_FILE = /\.([cm]?[jt]s|py|rb|go|sh|bash|exe|bat|cmd|ps1|pl)(:[\w.]+)?$/;
export const DATA_FILE = /\.(ya?ml|json)$/i;

/** A value in a file. */
export interface Entry<T = unknown> extends Located<T> {
  /** Where its paths may start from. The first folder that has the file counts. */
  folders: readonly string[];
}

export function stripScheme(name: string): string {
  return name.replace(/^file:\/\//, '');
}

export function getChild({ value, where, folders }: Entry, key: string | number): Entry {
  return { value: readProperty(value, key), where: (...path) => where(key, ...path), folders };
}

/** The items of a list. Any other value but null is a list of one. */
export function listItems(entry: Entry): Entry[] {
  const items = Array.isArray(entry.value) ? entry.value.map((_, index) => getChild(entry, index)) : [entry];
  return items.filter(({ value }) => value !== null && value !== undefined);
}

/** The files that a path or a glob means. */
export async function findFiles(name: string, { folders }: Entry, files: CaseFiles): Promise<string[]> {
  const path = stripScheme(name).replaceAll('\\', '/');
  for (const folder of folders) {
    const found = await files.list(posix.join(folder, path));
    if (found.length > 0) return found;
  }
  return [];
}

export function missingFile(name: string, { where, folders: [folder = ''] }: Entry): UserError {
  return new UserError(
    name.includes('{{')
      ? `${where()}: The path "${name}" is a template. Write it out.`
      : `${where()}: The file "${posix.join(folder, stripScheme(name))}" is not in the repository. Commit it, or mend the path.`,
  );
}

export async function requireFiles(name: string, from: Entry, files: CaseFiles): Promise<string[]> {
  const found = await findFiles(name, from, files);
  if (found.length === 0) throw missingFile(name, from);
  return found;
}

export async function readText(path: string, from: Entry, files: CaseFiles): Promise<string> {
  return (await files.read(path, from.where())).replace(/\r\n?/g, '\n');
}

/** Every test may name the same file. */
const documents = remembered<CaseFiles, Map<string, Promise<Located<unknown>>>>(() => new Map());

export async function readData(path: string, from: Entry, files: CaseFiles): Promise<Entry> {
  const folders = [...new Set([...from.folders, posix.dirname(path)])];
  const cache = documents(files);
  const document = cache.get(path) ?? readText(path, from, files).then((text) => parseData(path, text));
  cache.set(path, document);
  return { ...(await document), folders };
}

/** The items of a list, with each `file://` replaced by the items in its files. */
export async function loadItems(list: Entry, files: CaseFiles): Promise<Entry[]> {
  const items = listItems(list).map(async (item) => {
    if (!isFileUrl(item.value)) return [item];
    const paths = await requireFiles(item.value, item, files);
    const other = paths.find((path) => !DATA_FILE.test(path));
    if (other !== undefined) throw new UserError(`${item.where()}: ${other} is not YAML or JSON. Save it as either.`);
    const documents = paths.map(async (path) => resolveRefs(await readData(path, item, files), files));
    return (await Promise.all(documents)).flatMap(listItems);
  });
  return (await Promise.all(items)).flat();
}

/** Replaces each `file://` in a value by the file's text or data. One that names code or nothing stays. */
export async function inlineFiles(value: unknown, from: Entry, files: CaseFiles): Promise<unknown> {
  if (Array.isArray(value)) return Promise.all(value.map((item) => inlineFiles(item, from, files)));
  if (isRecord(value)) {
    const pairs = Object.entries(value).map(
      async ([key, item]) => [key, await inlineFiles(item, from, files)] as const,
    );
    return Object.fromEntries(await Promise.all(pairs));
  }
  if (!isFileUrl(value) || CODE_FILE.test(value)) return value;
  const contents = (await findFiles(value, from, files)).map(async (path) =>
    DATA_FILE.test(path) ? (await readData(path, from, files)).value : readText(path, from, files),
  );
  if (contents.length === 0) return value;
  return value.includes('*') ? (await Promise.all(contents)).flat() : contents[0];
}

/** Replaces each `$ref` by what it points to. @param root the document that `#/...` starts from */
export async function resolveRefs(entry: Entry, files: CaseFiles, root = entry): Promise<Entry> {
  let count = 0;

  const findTarget = async (ref: string, from: Entry): Promise<[target: unknown, document: Entry]> => {
    const [name = '', pointer = ''] = ref.split('#');
    let document = from;
    if (name !== '') {
      const [path] = await findFiles(name, from, files);
      if (path === undefined) return [undefined, from];
      // A reference in that file starts from its own folder.
      document = { ...(await readData(path, from, files)), folders: [posix.dirname(path), ...from.folders] };
    }
    const steps = pointer.split('/').slice(1);
    const keys = steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~').replaceAll('%20', ' '));
    return [keys.reduce<unknown>(readProperty, document.value), document];
  };

  const resolve = async (value: unknown, document: Entry, path: string[], refs: string[]): Promise<unknown> => {
    if (typeof value !== 'object' || value === null) return value;
    const fault = (what: string): UserError => new UserError(`${entry.where(...path)}: ${what}`);
    if (path.length > MAX_DEPTH || ++count > MAX_VALUES)
      throw fault('These references go round in a circle, or stand for too much. Write the values out.');
    const { $ref: ref, ...siblings } = value as Record<string, unknown>;
    if (typeof ref === 'string') {
      const [target, home] = refs.includes(ref) ? [undefined, document] : await findTarget(ref, document);
      if (target === undefined) {
        if (path.some((key) => LENIENT_KEYS.includes(key))) return value;
        throw fault(`The $ref "${ref}" leads to nothing in the repository, or back to itself. Mend it.`);
      }
      const found = await resolve(target, home, path, [...refs, ref]);
      return isRecord(found) ? { ...found, ...((await resolve(siblings, document, path, refs)) as object) } : found;
    }
    const pairs: [string, unknown][] = [];
    for (const [key, item] of Object.entries(value))
      pairs.push([key, await resolve(item, document, [...path, key], refs)]);
    return Array.isArray(value) ? pairs.map(([, item]) => item) : Object.fromEntries(pairs);
  };
  return { ...entry, value: await resolve(entry.value, root, [], []) };
}
