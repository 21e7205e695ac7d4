// The evals that are kept with a skill or a plugin.
import { posix } from 'node:path';
import * as z from 'zod';
import { text, word } from '../config/values.js';
import { checked, type Located, parseYaml } from '../config/yaml.js';
import { messageOf, UserError } from '../errors.js';
import type { ToolCall } from '../models/model.js';
import type { Check, FoundCase, Reading } from './case.js';
import { matchInTime } from './regex.js';

const statements = z.array(z.unknown()).nullish();
const skillEvals = z.looseObject({
  evals: z.array(
    z.looseObject({
      id: word.nullish(),
      prompt: text,
      expected_output: z.unknown().optional(),
      files: z.array(z.unknown()).nullish(),
      expectations: statements,
      assertions: statements,
    }),
  ),
});

/** No standard says what an assertion's object holds. These are the keys that are in use for its words. */
const WORDING_KEYS = ['text', 'description', 'assertion', 'expectation', 'check', 'criteria', 'statement'];

function statementOf(item: unknown, { skip }: Reading): Check[] {
  const fields = new Map<string, unknown>(
    typeof item === 'object' && item !== null ? Object.entries(item) : [['text', item]],
  );
  const said = WORDING_KEYS.map((key) => fields.get(key)).find(
    (value) => typeof value === 'string' && value.trim() !== '',
  );
  if (typeof said === 'string') return [{ statement: said, wanted: true }];
  const name = fields.get('type') ?? fields.get('name');
  skip(typeof name === 'string' ? `the assertion "${name}"` : 'an assertion with no text');
  return [];
}

/** Agent Skills' `evals/evals.json`. With no assertion, a case's `expected_output` is the one thing to check. */
export function skillEvalCases(path: string, file: Located<unknown>, reading: Reading): FoundCase[] {
  const folder = posix.dirname(path);
  return checked(file, skillEvals).evals.map((item, index) => {
    const { id, prompt, expected_output: expected } = item;
    const checks = [...(item.expectations ?? []), ...(item.assertions ?? [])].flatMap((each) =>
      statementOf(each, reading),
    );
    if (checks.length === 0 && typeof expected === 'string' && expected.trim() !== '')
      checks.push({ statement: `The reply fits this description: ${expected}`, wanted: true });
    const files = (item.files ?? []).filter((name) => typeof name === 'string');
    if (files.length < (item.files ?? []).length) reading.skip('a file that is not given as a path');
    return {
      place: file.where('evals', index),
      id: id ?? undefined,
      input: prompt,
      files,
      folders: [posix.dirname(folder), folder, ''],
      checks,
    };
  });
}

const grader = z.looseObject({
  type: z.string(),
  pattern: word.optional(),
  flags: z.string().default(''),
  match: z.string().default('contains'),
  target: z.unknown().optional(),
  focus: z.unknown().optional(),
  criteria: z.string().optional(),
  tool: z.string().optional(),
  input_match: word.optional(),
  min: z.number().optional(),
  max: z.number().default(Infinity),
});

function parted(content: string): { head: string; body: string } {
  const [, head = '', body = content] = /^---[ \t]*\r?\n(?:(.*?)\r?\n)?---[ \t]*(?:\r?\n|$)(.*)$/s.exec(content) ?? [];
  return { head, body: body.replace(/\r\n?/g, '\n').trim() };
}

function regexOf(source: string, flags: string, place: string): RegExp {
  try {
    return new RegExp(source, `${flags.replace(/[gy]/g, '')}g`);
  } catch (error) {
    throw new UserError(`${place}: This pattern does not compile (${messageOf(error)}). Use JavaScript's syntax.`);
  }
}

function graderCheck(path: string, content: string, reading: Reading): Check[] {
  const { head, body } = parted(content);
  const file = parseYaml(path, head, 1);
  const {
    type,
    pattern = body,
    flags,
    match,
    target,
    focus,
    criteria = body,
    tool,
    input_match: wanted,
    min,
    max,
  } = checked(file, grader);
  const readsReply = (target ?? focus ?? 'last_message') === 'last_message';
  if (type === 'llm' && readsReply && criteria !== '') return [{ statement: criteria, wanted: true }];
  if (type === 'regex' && readsReply && pattern !== '') {
    const regex = regexOf(pattern, flags, file.where('pattern'));
    const times = match === 'not_contains' ? 0 : Number(/^count:(\d+)$/.exec(match)?.[1] ?? NaN);
    const fits = (count: number): boolean => (Number.isNaN(times) ? count > 0 : count === times);
    return [{ passes: (reply) => fits(matchInTime(regex, reply.text, path)?.length ?? 0) }];
  }
  if (type === 'tool_used' && tool !== undefined && reading.tools.includes(tool)) {
    const regex = regexOf(wanted ?? '', '', file.where('input_match'));
    const counts = ({ name, input }: ToolCall): boolean =>
      name === tool && matchInTime(regex, JSON.stringify(input), path) !== null;
    const fits = (count: number): boolean => count >= (min ?? Math.min(1, max)) && count <= max;
    return [{ passes: ({ toolCalls = [] }) => fits(toolCalls.filter(counts).length) }];
  }
  if (type === 'tool_used')
    reading.skip(`the grader "tool_used" for ${tool ?? 'a tool'}, which is not among the probe's tools`);
  else reading.skip(`the grader "${type}"${readsReply ? '' : ' on anything but the last message'}`);
  return [];
}

/** Claude's plugin evals: a folder for each case, with `prompt.md` and `graders/*.md`. */
export function pluginEvalCases(texts: ReadonlyMap<string, string>, reading: Reading): FoundCase[] {
  const graders = new Map<string, Check[]>();
  for (const [path, content] of texts) {
    const folder = /^(.*)\/graders\/[^/]+\.md$/.exec(path)?.[1];
    if (folder !== undefined)
      graders.set(folder, [...(graders.get(folder) ?? []), ...graderCheck(path, content, reading)]);
  }
  return [...texts].flatMap(([path, content]) => {
    const folder = posix.dirname(path);
    if (posix.basename(path) !== 'prompt.md') return [];
    return { place: `${path}:1`, id: posix.basename(folder), input: parted(content).body, checks: graders.get(folder) };
  });
}
