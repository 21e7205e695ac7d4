// A routing probe gives the model the list of skills and a tool that loads one, and reads which it picks.
import { isRecord } from '../data.js';
import type { Reply, Tool, ToolCall } from '../models/model.js';
import { nonAnswerKind } from '../models/reply.js';
import type { Metric, Thresholds } from './metrics.js';
import { NONE, UNKNOWN, type Value } from './values.js';

/** The tool does not list the skills, so the arms differ only in their prompts. */
export const LOAD_SKILL: Tool = {
  name: 'load_skill',
  description: "Loads a skill's instructions. Call it first when one of the listed skills fits the request.",
  parameters: {
    type: 'object',
    properties: { name: { type: 'string', description: "The skill's name, as it is listed." } },
    required: ['name'],
  },
};

export interface Route {
  name: string;
  /** The skill's paths in the arms. */
  locations: readonly string[];
  /** True when its name or its description differs between the commits. */
  edited: boolean;
}

export function isPick(value: Value): boolean {
  return value !== null && value !== NONE && value !== UNKNOWN;
}

/** The argument that names the skill: of that tool, of Claude Code's, and of Gemini CLI's. */
const SKILL_ARGUMENTS = new Map([
  [LOAD_SKILL.name, 'name'],
  ['Skill', 'skill'],
  ['activate_skill', 'name'],
]);

/** The skill that a call asks for. Undefined if it asks for none, and null if its argument cannot be read. */
function readAskedSkill({ name, input }: ToolCall): string | null | undefined {
  const key = SKILL_ARGUMENTS.get(name);
  // Codex has no such tool: it reads the skill's file.
  if (key === undefined) return /[^\s"'/]{1,200}\/SKILL\.md/.exec(JSON.stringify([input]))?.[0];
  const asked = isRecord(input) ? input[key] : undefined;
  return typeof asked === 'string' ? asked.trim() : null;
}

export function routingMetric(routes: readonly Route[], thresholds: Thresholds): Metric {
  // Models give a skill as its name, as a slash command, or as the path that the list shows.
  const spellings = new Map([
    ...routes.flatMap(({ name, locations }) =>
      locations.map((location) => [location.split('/').at(-2)?.toLowerCase(), name] as const),
    ),
    ...routes.map(({ name }) => [name.toLowerCase(), name] as const),
    ...routes.map(({ name }) => [name, name] as const),
  ]);
  const read = (reply: Reply): string | null => {
    const asked = reply.toolCalls?.map(readAskedSkill).find((skill) => skill !== undefined);
    if (asked === undefined) return reply.cutOff || nonAnswerKind(reply) ? null : NONE;
    if (asked === null) return null;
    const bare = asked
      .toLowerCase()
      .replace(/\/skill\.md$/, '')
      .replace(/^.*\/|^\$/, '');
    return spellings.get(asked) ?? spellings.get(asked.toLowerCase()) ?? spellings.get(bare) ?? UNKNOWN;
  };
  const labels = [...routes.map(({ name }) => name), NONE, UNKNOWN];
  const guarded = labels.map((_, index) => routes[index]?.edited === false);
  return { name: 'skill', kind: { type: 'label', labels }, primary: true, ...thresholds, guarded, read };
}
