// The one place that decides whether what a provider returned is an answer, a non-answer or a failure.
import { failureInBody, type RequestFailure } from './failure.js';
import type { Endpoint, RawReply, Reply } from './model.js';
import { splitThinking } from './thinking.js';

/** Stop reasons, as Anthropic, OpenAI, OpenRouter, vLLM, Gemini, Mistral and DeepSeek spell them. */
const FAILED = /error|fail|abort|cancel|timeout|insufficient|^pause_turn$/i;
const REFUSED = /refusal|content_filter|safety|sensitive|prohibited|blocklist|guardrail/i;
const CUT_OFF = /length|max_(output_)?tokens|context_window/i;

/** Interprets the replies of one model. */
export class ReplyInterpreter {
  /** Set once a reply shows that the model's chat template opens its thinking in the prompt. */
  private startsInThinking = false;

  constructor(private readonly endpoint: Endpoint) {}

  /** Gives an answer or a non-answer, without its thinking. Fails with a `RequestFailure` for anything else. */
  interpret(raw: RawReply): Reply {
    const { toolCalls = [], stopReason = '', native, tokens } = raw;
    const fail = (error: unknown): RequestFailure => failureInBody(error, this.endpoint, tokens);
    if (raw.error) throw fail(raw.error);
    if (FAILED.test(stopReason)) throw fail(`it ended the reply with "${stopReason}"`);
    if (stopReason === '' && raw.text === '' && toolCalls.length === 0)
      throw fail('it sent neither a reply nor a stop reason');

    const cutOff = CUT_OFF.test(stopReason);
    const { answer, openedInPrompt } = splitThinking(raw.text);
    this.startsInThinking ||= openedInPrompt;
    const neverClosed = cutOff && this.startsInThinking && answer === raw.text;
    return {
      text: neverClosed ? '' : answer,
      ...(toolCalls.length > 0 && { toolCalls, native }),
      cutOff,
      ...(REFUSED.test(stopReason) && { refused: true }),
      tokens,
    };
  }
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
