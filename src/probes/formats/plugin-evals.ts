// Claude's plugin evals: a folder for each case, with `case.yaml`, or `prompt.md` and `graders/*.md`, or both.
import { posix } from 'node:path';
import * as z from 'zod';
import { caseFields } from '../../config/cases.js';
import { word } from '../../config/values.js';
import { checked, type Located, parseYaml } from '../../config/yaml.js';
import { UserError } from '../../errors.js';
import type { Check, FoundCase, ReadOptions, CaseTurn } from '../case.js';
import { isRecord } from '../case-input.js';
import { type EvalFolder, findOwner, groupByFolder, isMock } from './plugin-evals-folders.js';
import { readGrader } from './plugin-evals-graders.js';
import { readHistory } from './plugin-evals-history.js';
import { isEmpty, skipFields } from './skill-evals-fields.js';

export { pluginEvalFiles } from './plugin-evals-folders.js';

const caseYaml = z.looseObject({
  schema_version: word.pipe(z.string().regex(/^[01](\.|$)/, 'must be 1.x, the only version that is read.')).optional(),
  name: word.optional(),
  context: z.looseObject({ history_file: z.string().nullish() }).nullish(),
  execution: z.looseObject({ prompt: word.nullish() }).nullish(),
  graders: z.array(z.unknown()).nullish(),
});
const frontmatter = z.looseObject({}).nullable();

/** Keys that change what Claude Code's agent is given. */
const NOT_SENT = new Map([
  ['scaffold_script', 'is never run'],
  ['add_dirs', 'is not sent'],
  ['append_system_prompt', 'is not sent'],
]);

interface Suite extends ReadOptions {
  texts: ReadonlyMap<string, string>;
  unused: Set<string>;
}

/** Whether a file that a probe names is a plugin's eval. A list of cases may be called `case.yaml` too. */
export function isPluginEval(path: string, text: string): boolean {
  if (!/\.ya?ml$/.test(path)) return true;
  const { value } = parseYaml(path, text);
  return isRecord(value) && !['cases', 'tests', 'evals'].some((key) => key in value);
}

function splitFrontmatter(path: string, { texts }: Suite): { head?: Located<unknown>; body: string } {
  const text = (texts.get(path) ?? '').replace(/\r\n?/g, '\n');
  const [, head, body = text] = /^---[ \t]*\n((?:.*?\n)??)---[ \t]*(?:\n|$)(.*)$/s.exec(text) ?? [];
  if (head === undefined && /^---[ \t]*\n/.test(text))
    throw new UserError(`${path}:1: The frontmatter never ends. Add a "---" line below it.`);
  return { head: head === undefined ? undefined : parseYaml(path, head, 1), body: body.trim() };
}

function skipKeys(record: Record<string, unknown> | null | undefined, read: readonly string[], suite: Suite): void {
  for (const [key, value] of Object.entries(record ?? {})) {
    if (read.includes(key) || isEmpty(value)) continue;
    const effect = NOT_SENT.get(key);
    if (effect === undefined) suite.unused.add(key);
    else suite.skip(`the field "${key}", which ${effect}`);
  }
}

function readGraderFile(path: string, suite: Suite): Check[] {
  const { head, body } = splitFrontmatter(path, suite);
  if (head) return readGrader(head, [], body, suite);
  suite.skip(`graders/${posix.basename(path)}, which has no frontmatter`);
  return [];
}

function resumeHistory(path: string, prompt: string, place: string, suite: Suite): CaseTurn[] {
  const text = suite.texts.get(path);
  if (text === undefined)
    throw new UserError(`${place}: The history file "${path}" was not found. Commit it as a .jsonl beside case.yaml.`);
  const turns = readHistory(path, text, suite);
  const unanswered = turns.at(-1)?.role === 'user' ? turns.pop() : undefined;
  turns.push({ role: 'user', content: unanswered ? `${unanswered.content}\n\n${prompt}` : prompt });
  return checked({ value: turns, where: () => place }, caseFields.turns.unwrap(), ['history_file']);
}

/** `prompt.md` overrides `case.yaml`, and the graders of both count. */
function readEval({ folder, settings, prompt, graders }: EvalFolder, suite: Suite): FoundCase {
  const file = parseYaml(settings ?? '', suite.texts.get(settings ?? '') ?? '');
  const given = checked({ ...file, value: file.value ?? {} }, caseYaml);
  const { head, body } = splitFrontmatter(prompt ?? '', suite);
  const input = body || (given.execution?.prompt ?? '').trim();
  const place = body || settings === undefined ? `${prompt ?? folder}:1` : file.where('execution', 'prompt');
  if (input === '')
    throw new UserError(
      `${place}: This eval has no prompt. Write it in prompt.md, or at execution.prompt in case.yaml.`,
    );

  const checks = [
    ...(given.graders ?? []).flatMap((value, index) => readGrader({ ...file, value }, ['graders', index], '', suite)),
    ...graders.flatMap((path) => readGraderFile(path, suite)),
  ];
  skipKeys(given, Object.keys(caseYaml.shape), suite);
  skipKeys(given.context, ['history_file'], suite);
  skipKeys(given.execution, ['prompt'], suite);
  skipKeys(head && checked(head, frontmatter), ['schema_version', 'name'], suite);

  const id = (prompt === undefined && given.name?.trim()) || posix.basename(folder);
  const history = given.context?.history_file;
  if (!history) return { place, id, input, checks };
  const turns = resumeHistory(posix.join(folder, history), input, file.where('context', 'history_file'), suite);
  return { place, id, turns, checks };
}

export function pluginEvalCases(texts: ReadonlyMap<string, string>, reading: ReadOptions): FoundCase[] {
  const suite = { ...reading, texts, unused: new Set<string>() };
  const folders = groupByFolder(texts.keys());
  const evals = [...folders.values()].flatMap((found) => {
    const { folder, prompt, settings, graders } = found;
    const file = prompt ?? settings;
    const isGraded = graders.length > 0 || /^graders:/m.test(texts.get(settings ?? '') ?? '');
    if (file === undefined) reading.skip(`${folder}/graders, which has no prompt`);
    else if (!isGraded && findOwner(folder, folders)) reading.skip(`${file}, which is inside another eval`);
    else return [{ folder, item: readEval(found, suite) }];
    return [];
  });
  for (const path of texts.keys()) {
    if (isMock(path)) reading.skip(`the mocks in ${posix.dirname(path)}`);
    if (posix.basename(path) === 'evals.json') reading.skip(`${path}, which needs a probe of its own`);
  }
  skipFields(suite.unused, reading);

  const uses = new Map<string | undefined, number>();
  for (const { item } of evals) uses.set(item.id, (uses.get(item.id) ?? 0) + 1);
  return evals.map(({ folder, item }) => (uses.get(item.id) === 1 ? item : { ...item, id: folder }));
}
