// Claude's plugin evals.
import { posix } from 'node:path';
import * as z from 'zod';
import { word } from '../../config/values.js';
import { checked, parseYaml } from '../../config/yaml.js';
import { messageOf, UserError } from '../../errors.js';
import type { ToolCall } from '../../models/model.js';
import type { Check, FoundCase, Reading } from '../case.js';
import { matchInTime } from '../regex.js';

/** The files among these that make plugin evals. It is empty when they are something else. */
export function pluginEvalFiles(paths: readonly string[]): string[] {
  const isPlugin = paths.some((path) => /\/graders\/[^/]+\.md$/.test(path));
  return isPlugin ? paths.filter((path) => /\/(prompt|graders\/[^/]+)\.md$/.test(path)) : [];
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
