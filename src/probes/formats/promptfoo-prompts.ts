// A config's `prompts`, in each way that promptfoo lets them be written.
import { posix } from 'node:path';
import * as z from 'zod';
import { checked } from '../../config/yaml.js';
import { UserError } from '../../errors.js';
import type { CaseFiles } from '../case.js';
import { isRecord, toText } from '../case-input.js';
import * as linked from './promptfoo-files.js';
import { CODE_FILE, type Entry } from './promptfoo-files.js';
import { isFileUrl } from './promptfoo-shapes.js';

export interface Prompt {
  template: string;
  /** What a test's or a provider's `prompts` may call it. */
  names: string[];
  place: string;
  /** The file that holds it. */
  path?: string;
}

export const USE_INPUT = `or name the variable that holds the user's message with the probe's key "input"`;
const PROMPT_FILE = /\.(txt|md|j2|jsonl?|ya?ml|csv)$/i;
const REMOTE = /^(portkey|langfuse|helicone):\/\//;

const name = z.unknown().transform(toText).optional();
const promptSchema = z.looseObject({ id: name, label: name, raw: z.string().optional() });

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A file that is no valid JSON or YAML until its tags are rendered stays text. */
async function readStructured(path: string, text: string, from: Entry, files: CaseFiles): Promise<string> {
  const data = /\.json$/i.test(path)
    ? parseJson(text)
    : await linked.readData(path, from, files).then(
        ({ value }) => value,
        () => undefined,
      );
  if (data === undefined && /^\s*(```|\/[/*])/.test(text))
    throw new UserError(`${path}:1: A prompt in JSON or YAML has no code fence and no // comment. Remove this line.`);
  if (data === undefined) return text;
  const json = JSON.stringify(await linked.inlineFiles(data, from, files));
  const [, left] = /"(file:\/\/[^"]*)"/.exec(json) ?? [];
  if (left === undefined) return json;
  throw new UserError(`${path}:1: "${left}" is code, or is not in the repository. Put its text in the prompt.`);
}

async function readPromptTable(path: string, text: string): Promise<{ template: string; label?: string }[]> {
  if (!text.includes(',')) {
    const lines = text.split('\n').filter((line) => line.trim() !== '');
    return lines.slice(lines[0]?.trim().toLowerCase() === 'prompt' ? 1 : 0).map((template) => ({ template }));
  }
  const { readTable } = await import('./table.js');
  const { keys = [], rows = [] } = readTable(path, text, { names: ['prompt'] }) ?? {};
  return rows
    .map(({ cells }) => ({ template: cells[keys.indexOf('prompt')] ?? '', label: cells[keys.indexOf('label')] }))
    .filter(({ template }) => template !== '');
}

/** The prompts in a file, with the labels that promptfoo gives them. */
async function readPromptFile(
  path: string,
  label: string | undefined,
  from: Entry,
  files: CaseFiles,
): Promise<{ template: string; label?: string }[]> {
  if (!PROMPT_FILE.test(path))
    throw new UserError(
      `${from.where()}: ${path} is no kind of prompt file that promptfoo reads. Name it .txt or .md.`,
    );
  const text = await linked.readText(path, from, files);
  const shown = posix.relative(`/${from.folders[0] ?? ''}`, `/${path}`);
  if (/\.csv$/i.test(path))
    return (await readPromptTable(path, text)).map((row) => ({ ...row, label: row.label ?? label }));
  if (/\.txt$/i.test(path)) {
    const parts = text.split(/^[^\S\n]*---[^\S\n]*$/m).map((part) => part.trim());
    const lead = label === undefined ? shown : `${label}: ${shown}`;
    return parts.filter(Boolean).map((template) => ({ template, label: `${lead}: ${template}` }));
  }
  const templates = /\.jsonl$/i.test(path)
    ? text.split('\n').filter((line) => line.trim() !== '')
    : [linked.DATA_FILE.test(path) ? await readStructured(path, text, from, files) : text];
  return templates.map((template) => ({ template, label: label ?? `${shown}: ${template}` }));
}

async function loadPrompt(entry: Entry, files: CaseFiles): Promise<Prompt[]> {
  const given = typeof entry.value === 'string' ? { raw: entry.value } : entry.value;
  const { id, label, raw = id } = checked({ ...entry, value: given }, promptSchema);
  const place = entry.where();
  if (raw === undefined)
    throw new UserError(`${place}: A prompt must be text, a path or { id, label, raw }. Put quotes around its text.`);
  const isPath = isFileUrl(raw) || !/\s|\{[{%]/.test(raw);
  if (raw.startsWith('exec:') || (isPath && CODE_FILE.test(raw)))
    throw new UserError(
      `${place}: The prompt "${raw}" is code, which bleedcheck does not run. Save it as text, ${USE_INPUT}.`,
    );
  if (REMOTE.test(raw))
    throw new UserError(`${place}: The prompt "${raw}" is kept by a service. Commit it as a file, ${USE_INPUT}.`);

  const mayBePath = isFileUrl(raw) || (!/\n|\{[{%]/.test(raw) && /[*/\\]|\.\w{2,5}$/.test(raw));
  const paths = mayBePath ? await linked.findFiles(raw, entry, files) : [];
  if (paths.length === 0) {
    if (isFileUrl(raw) || (isPath && PROMPT_FILE.test(raw))) throw linked.missingFile(raw, entry);
    return [{ template: raw, names: [label ?? raw, id ?? []].flat(), place }];
  }
  const prompts = paths.map(async (path) => {
    if (CODE_FILE.test(path)) return loadPrompt({ ...entry, value: `file://${path}` }, files);
    const found = await readPromptFile(path, label, entry, files);
    if (found.every(({ template }) => template.trim() === ''))
      throw new UserError(`${path}:1: There is no prompt in this file. Add one.`);
    return found.map(({ template, label: own = '' }) => ({
      template,
      names: [own, id ?? []].flat(),
      place: `${path}:1`,
      path,
    }));
  });
  return (await Promise.all(prompts)).flat();
}

export async function loadPrompts(list: Entry, files: CaseFiles): Promise<Prompt[]> {
  const { value } = list;
  const isMap = isRecord(value) && !('raw' in value || 'id' in value);
  const entries = isMap
    ? Object.entries(value).map(([raw, label]) => ({ ...linked.getChild(list, raw), value: { raw, label } }))
    : linked.listItems(list);
  const distinct = entries.filter((entry, at) => entries.findIndex((other) => other.value === entry.value) === at);
  return (await Promise.all(distinct.map((entry) => loadPrompt(entry, files)))).flat();
}

/** @param filter names, groups (`name` for `name:...`) and prefixes (`name*`). With none, everything is allowed */
export function isAllowed(names: readonly string[], filter: readonly string[] | null | undefined): boolean {
  const matches = (wanted: string, each: string): boolean =>
    each === wanted || each.startsWith(wanted.endsWith('*') ? wanted.slice(0, -1) : `${wanted}:`);
  return filter?.some((wanted) => names.some((each) => matches(wanted, each))) ?? true;
}
