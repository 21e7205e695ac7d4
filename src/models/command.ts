import * as z from 'zod';
import { present } from '../errors.js';
import { RequestFailure } from './failure.js';
import type { Model, ModelSettings, RawReply } from './model.js';

const tokens = z.int().nonnegative();
const answer = z
  .object({
    text: z.string().nullish(),
    toolCalls: z.array(z.object({ name: z.string(), input: z.unknown().optional() })).nullish(),
    cutOff: z.boolean().default(false),
    error: z.unknown().optional(),
    usage: z
      .object({
        inputTokens: tokens,
        outputTokens: tokens,
        cacheReadTokens: tokens.default(0),
        cacheWriteTokens: tokens.default(0),
      })
      .nullish(),
  })
  .refine(({ text, toolCalls }) => typeof text === 'string' || Array.isArray(toolCalls));

function answerIn(json: string): z.output<typeof answer> | undefined {
  try {
    return answer.parse(JSON.parse(json), { jitless: true });
  } catch {
    return undefined;
  }
}

/** Agents and their libraries log to standard output, so the answer may also be the last line alone. */
function replyOf(output: string): RawReply {
  const said = answerIn(output) ?? answerIn(output.trimEnd().split('\n').at(-1) ?? '');
  if (!said) {
    const sample = output.trim().replace(/\s+/g, ' ').slice(0, 200) || 'nothing';
    throw new RequestFailure(
      'rejected',
      `The agent must print JSON such as {"text": "its reply"}, but printed ${sample}`,
    );
  }
  const { text, toolCalls, cutOff, usage, error } = said;
  // Only the agent knows what it has spent, so its error is not retried.
  if (error)
    throw new RequestFailure('rejected', `The agent reported an error: ${JSON.stringify(error).slice(0, 200)}`);
  return {
    text: text ?? '',
    stopReason: cutOff ? 'max_tokens' : 'end_turn',
    toolCalls: toolCalls?.map(({ name, input }) => ({ name, input: input ?? {} })),
    ...(usage && {
      tokens: {
        input: usage.inputTokens,
        output: usage.outputTokens,
        cacheRead: usage.cacheReadTokens,
        cacheWrite: usage.cacheWriteTokens,
      },
    }),
  };
}

/** Sends each trial through the user's own agent. */
export function commandModel({ name, maxTokens, params }: ModelSettings): Model {
  return {
    ownTiming: true,
    send: async ({ prompt, turns, tools = [], agent }, signal) => {
      const messages = [...prompt, ...turns];
      // An agent that reads nothing but this must still meet what a tool gave back.
      const latest = turns.slice(turns.findLastIndex(({ role }) => role === 'user'));
      const input = latest
        .flatMap((turn) => (turn.role === 'tool' ? turn.results : turn.role === 'user' ? turn.content : []))
        .join('\n\n');
      const trial = { input, messages, tools, model: name || null, maxTokens, params };
      return replyOf(await present(agent).run(`${JSON.stringify(trial)}\n`, signal));
    },
  };
}
