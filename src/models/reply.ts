// The one place that decides whether what a provider returned is an answer, a non-answer or a failure.
import { failureInBody } from './failure.js';
import type { Endpoint, RawReply, Reply } from './model.js';
import { withoutThinking } from './thinking.js';

/** Stop reasons, as Anthropic, OpenAI, OpenRouter, vLLM, Gemini, Mistral and DeepSeek spell them. */
const FAILED = /error|fail|abort|cancel|timeout|insufficient|^pause_turn$/i;
const REFUSED = /refusal|content_filter|safety|sensitive|prohibited|blocklist|guardrail/i;
const CUT_OFF = /length|max_(output_)?tokens|context_window/i;

/** Gives an answer or a non-answer, without its thinking. Fails with a `RequestFailure` for anything else. */
export function interpretReply(raw: RawReply, endpoint: Endpoint): Reply {
  const { toolCalls = [], stopReason = '', native, tokens } = raw;
  if (raw.error) throw failureInBody(raw.error, endpoint, tokens);
  if (FAILED.test(stopReason)) throw failureInBody(`it ended the reply with "${stopReason}"`, endpoint, tokens);
  if (stopReason === '' && raw.text === '' && toolCalls.length === 0)
    throw failureInBody('it sent neither a reply nor a stop reason', endpoint, tokens);
  return {
    text: withoutThinking(raw.text),
    ...(toolCalls.length > 0 && { toolCalls, native }),
    cutOff: CUT_OFF.test(stopReason),
    ...(REFUSED.test(stopReason) && { refused: true }),
    tokens,
  };
}

/** Why a reply holds no answer: the provider refused, the reply ran out of tokens first, or the model said nothing. */
export type NonAnswer = 'refused' | 'out-of-tokens' | 'empty';

/** Undefined for an answer. A tool call is an answer, unless the reply that followed it ran out of tokens. */
export function nonAnswerKind({ text, toolCalls = [], cutOff, refused }: Reply): NonAnswer | undefined {
  if (refused) return 'refused';
  if (text.trim() !== '') return undefined;
  if (cutOff) return 'out-of-tokens';
  return toolCalls.length > 0 ? undefined : 'empty';
}

/** The same for a trial in a report. */
export function nonAnswerIn(trial: Omit<Reply, 'text'> & { reply: string }): NonAnswer | undefined {
  return nonAnswerKind({ ...trial, text: trial.reply });
}
