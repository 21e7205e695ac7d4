// Runs a case's conversation with the agent.
import type { Prefix, Reply, ToolCall, Turn } from '../models/model.js';
import type { Case } from './case.js';

/** The most requests that answering one message may take. */
const MAX_STEPS = 8;

/**
 * Sends a conversation to one arm. It fails with a `RequestFailure` or a `Halt`.
 * @param prompt overrides the arm's prompt
 */
export type Ask = (turns: readonly Turn[], prompt?: Prefix['prompt']) => Promise<Reply>;

/** How one trial of a case is run. */
export interface TrialPlan {
  /** Runs the trial, which may take several requests. */
  run: (ask: Ask, prompt: Prefix['prompt']) => Promise<Reply>;
  /** The first request's turns, if it is sent at once. Its cost is then reserved for all the arms together. */
  opening?: readonly Turn[];
  /** Everything but the arm that affects the trial's result. */
  content: unknown;
}

/** Returns a mock tool's result, or undefined to end the agent's turn. */
export type RunTool = (call: ToolCall) => string | undefined | Promise<string | undefined>;

/**
 * Lets the agent answer the last message, with as many rounds of tool calls as it takes.
 * @param turns the new turns are appended to it
 * @returns the last reply, with the tool calls of every round
 */
export async function runAgentTurn(ask: Ask, turns: Turn[], runTool: RunTool): Promise<Reply> {
  const calls: ToolCall[] = [];
  for (let step = 1; ; step++) {
    const reply = await ask([...turns]);
    const { text: content, toolCalls = [], native } = reply;
    calls.push(...toolCalls);
    const results = [];
    for (const call of toolCalls) results.push(await runTool(call));
    if (
      toolCalls.length === 0 ||
      step === MAX_STEPS ||
      reply.cutOff ||
      !results.every((result) => result !== undefined)
    ) {
      turns.push({ role: 'assistant', content });
      return { ...reply, ...(calls.length > 0 && { toolCalls: calls }) };
    }
    turns.push({ role: 'assistant', content, toolCalls, native }, { role: 'tool', results });
  }
}

/** The indexes of the user messages that have no scripted answer, so the agent must answer them. */
export function listQuestions({ turns }: Case): number[] {
  return turns.flatMap(({ role }, index) => (role === 'user' && turns[index + 1]?.role !== 'assistant' ? index : []));
}

/** @param mockResults the probe's tool results, by tool name */
export function planTrial(item: Case, mockResults: Readonly<Record<string, string>>): TrialPlan {
  const results = new Map(Object.entries({ ...mockResults, ...item.results }));
  const [first = 0, ...later] = listQuestions(item).map((index) => index + 1);
  const opening = item.turns.slice(0, first);
  return {
    content: [item.turns, [...results]],
    opening,
    run: async (ask) => {
      const turns: Turn[] = [...opening];
      let [reply, sent] = [await runAgentTurn(ask, turns, ({ name }) => results.get(name)), first];
      for (const end of later) {
        turns.push(...item.turns.slice(sent, end));
        [reply, sent] = [await runAgentTurn(ask, turns, ({ name }) => results.get(name)), end];
      }
      return reply;
    },
  };
}
