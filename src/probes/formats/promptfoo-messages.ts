// From a prompt and a test's variables to the messages that promptfoo would send.
import { parseData } from '../../config/yaml.js';
import { UserError } from '../../errors.js';
import type { CaseTurn } from '../case.js';
import { isRecord, toText } from '../case-input.js';
import type { Suite } from './promptfoo-config.js';
import { parseJson, USE_INPUT } from './promptfoo-prompts.js';
import { BrokenTemplate, hasOpenTag } from './promptfoo-template.js';
import type { Vars } from './promptfoo-vars.js';

const ROLES = new Map<unknown, CaseTurn['role']>([
  ['system', 'system'],
  ['developer', 'system'],
  ['user', 'user'],
  ['assistant', 'assistant'],
  ['model', 'assistant'],
]);

function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
}

/** A prompt that is valid JSON has each of its strings rendered, so that quotes in a variable cannot break it. */
export function renderPrompt(template: string, place: string, vars: Vars, { render }: Suite): string {
  const json = parseJson(template);
  try {
    if (json !== undefined)
      return JSON.stringify(
        mapStrings(json, (text) => render(text, vars.lookUp, place)),
        null,
        2,
      );
  } catch (error) {
    if (!(error instanceof BrokenTemplate)) throw error;
  }
  return hasOpenTag(template) ? template : render(template, vars.lookUpRendered, place);
}

/** Undefined for a prompt that is not a chat. */
function parseChat(text: string, place: string): Record<string, unknown>[] | undefined {
  const start = text.trimStart();
  let value = parseJson(text);
  if (start.startsWith('- role:')) {
    try {
      value = parseData(place, text).value;
    } catch {
      value = undefined;
    }
  }
  if (value === undefined && /^(- role:|\[\s*\{\s*"role")/.test(start))
    throw new UserError(
      `${place}: This chat prompt is not valid JSON or YAML once its variables are filled in. Check its commas and quotes, and write a bare variable as {{ name | dump }}.`,
    );
  if (isRecord(value) && [value.messages, value.contents].some(Array.isArray))
    throw new UserError(
      `${place}: This prompt is a provider's whole request. Write it as a list of { role, content }.`,
    );
  const items: unknown[] = Array.isArray(value) ? value : [];
  return items.length > 0 && items.every(isRecord) && items.some((item) => 'role' in item) ? items : undefined;
}

function readContent({ content, parts, tool_calls: calls }: Record<string, unknown>, place: string): string {
  const texts = [content ?? parts].flat().map((part) => (isRecord(part) ? part.text : part));
  if (!calls && texts.every((text) => typeof text === 'string')) return texts.join('\n\n');
  throw new UserError(
    `${place}: This chat prompt has a message that is not text, such as an image or a tool call. Remove it, ${USE_INPUT}.`,
  );
}

/** Messages of one role in a row become one, since the agent would otherwise answer each of the user's. */
export async function splitTurns(text: string, place: string, { reading, files }: Suite): Promise<CaseTurn[]> {
  const messages = parseChat(text, place);
  if (!messages) return [{ role: 'user', content: text }];
  const turns: CaseTurn[] = [];
  for (const message of messages) {
    const role = ROLES.get(message.role);
    const isSystem = role === 'system';
    const content = readContent(message, place);
    if (isSystem && content.trim() === '') continue;
    if (isSystem && (await files.isFocalText(content))) {
      reading.skip('a system message that is a focal module, which the agent has already');
      continue;
    }
    if (isSystem && turns.some((turn) => turn.role !== 'system'))
      throw new UserError(
        `${place}: This chat prompt has a system message after its start. Move it there, ${USE_INPUT}.`,
      );
    if (!role)
      throw new UserError(`${place}: This chat prompt has the role "${toText(message.role)}". Use user or assistant.`);
    const last = turns.at(-1);
    if (last?.role === role) last.content += `\n\n${content}`;
    else turns.push({ role, content });
  }
  if (turns.at(-1)?.role !== 'user')
    throw new UserError(`${place}: This chat prompt must end with a message of the user's. Add one.`);
  return turns;
}
