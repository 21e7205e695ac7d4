// How a case is played to the agent.
import type { Prefix, Reply, ToolCall, Turn } from '../models/model.js';
import type { Case } from './case.js';

/** The most requests that answering one message may take. */
const MAX_STEPS = 8;

/**
 * Sends a conversation to one arm. It fails with a `RequestFailure` or a `Halt`.
 * @param prompt in place of the arm's own
 */
export type Ask = (turns: readonly Turn[], prompt?: Prefix['prompt']) => Promise<Reply>;

/** How one trial of a case is run. */
export interface Script {
  /** Runs the trial, which may take several requests. */
  play: (ask: Ask, prompt: Prefix['prompt']) => Promise<Reply>;
  /** The turns of the first request, if that is sent at once. Room for it is then reserved in all the arms together. */
  opening?: readonly Turn[];
  /** All that can change the trial, besides the arm. */
  content: unknown;
}

/** What a mock tool gives back. Undefined ends the agent's turn. */
export type RunTool = (call: ToolCall) => string | undefined | Promise<string | undefined>;

/**
 * Lets the agent answer the last message, with as many rounds of tool calls as it takes.
 * @param turns grows by all that is said
 * @returns the last reply, with the tool calls of every round
 */
export async function answer(ask: Ask, turns: Turn[], runTool: RunTool): Promise<Reply> {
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

/** The messages that the agent itself has to answer, by index. */
export function listQuestions({ turns }: Case): number[] {
  return turns.flatMap(({ role }, index) => (role === 'user' && turns[index + 1]?.role !== 'assistant' ? index : []));
}

/** @param canned what the probe's tools give back, by name */
export function createScript(item: Case, canned: Readonly<Record<string, string>>): Script {
  const results = new Map(Object.entries({ ...canned, ...item.results }));
  const [first = 0, ...later] = listQuestions(item).map((index) => index + 1);
  const opening = item.turns.slice(0, first);
  return {
    content: [item.turns, [...results]],
    opening,
    play: async (ask) => {
      const turns: Turn[] = [...opening];
      let [reply, said] = [await answer(ask, turns, ({ name }) => results.get(name)), first];
      for (const end of later) {
        turns.push(...item.turns.slice(said, end));
        [reply, said] = [await answer(ask, turns, ({ name }) => results.get(name)), end];
      }
      return reply;
    },
  };
}
