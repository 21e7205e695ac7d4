// Ollama and some gateways cut a prompt that does not fit their context, and say nothing. Only the token count shows it.
import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { RequestFailure } from './failure.js';
import type { Reply, Request } from './model.js';
import { totalInput } from './prices.js';

/** No context is smaller. A lower count is a placeholder, or leaves out what the server had cached. */
const SMALLEST_CONTEXT = 500;
/** Servers cut to within a few tokens of the context size, or of half of it. */
const NEAR = 4;
const PADDING_WORDS = 64;
/** Fewer bytes fit Ollama's smallest default context of 2,048 tokens. */
const SHORT_BYTES = 6000;

function textIn({ prompt, turns }: Request): string {
  return [...prompt, ...turns].flatMap((turn) => (turn.role === 'tool' ? turn.results : turn.content)).join('\n');
}

/** Tokenizers give at least a token for each word, and for every three Chinese or Japanese characters. */
function fewestTokens(text: string): number {
  const words = text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,3}|\p{L}{1,12}|\p{N}{1,6}/gu)?.length ?? 0;
  return Math.floor(0.8 * Math.min(words, text.length / 5));
}

/** Whether a request is so long that a server with a small context would cut it. */
export function isLong(request: Request): boolean {
  return Buffer.byteLength(textIn(request)) > SHORT_BYTES;
}

function isContextSize(count: number): boolean {
  return Math.abs(count - 2 ** Math.round(Math.log2(count))) <= NEAR || count % 1024 === 0;
}

/** The padding comes first and is new each time, so the server has to read the whole request again. */
function padded(request: Request): Request {
  const padding = `${randomUUID()}${' padding'.repeat(PADDING_WORDS)}\n\n`;
  const [first = { role: 'system', content: '' } as const, ...rest] = request.prompt;
  return { ...request, prompt: [{ ...first, content: padding + first.content }, ...rest] };
}

/**
 * Watches one server's token counts. A count that is too low for the request, or that equals a usual context size, is
 * only a suspicion. It is settled by sending the request again with padding: a server that read it whole counts more.
 */
export class TruncationCheck {
  private readonly oneAtATime = pLimit(1);
  /** The length of the longest request that was shown to be read whole. */
  private wholeLength = 0;
  /** The count that the server was shown to cut requests to. */
  private limit: number | undefined;

  /** Fails with a `RequestFailure` if the server cut the request. */
  async verify(request: Request, { tokens }: Reply, send: (request: Request) => Promise<Reply>): Promise<void> {
    const count = tokens ? totalInput(tokens) : 0;
    if (this.limit === undefined && !(count >= SMALLEST_CONTEXT)) return;
    const text = textIn(request);
    const fewest = fewestTokens(text);
    if (count >= fewest && !(isContextSize(count) && Buffer.byteLength(text) >= 2 * count) && !this.isAtLimit(count))
      return;

    await this.oneAtATime(async () => {
      if (text.length <= this.wholeLength) return;
      if (this.isAtLimit(count)) throw truncated(count, text);
      const again = await countAgain(padded(request), send);
      if (again !== undefined && (again < fewest || again < count + PADDING_WORDS / 4)) {
        this.limit = again;
        throw truncated(again, text);
      }
      this.wholeLength = again === undefined ? Infinity : text.length + 4 * PADDING_WORDS;
    });
  }

  private isAtLimit(count: number): boolean {
    return this.limit !== undefined && Math.abs(count - this.limit) <= NEAR;
  }
}

/** Undefined when the server gives no count, or refuses the longer request, as a server that never cuts does. */
async function countAgain(request: Request, send: (request: Request) => Promise<Reply>): Promise<number | undefined> {
  try {
    const { tokens } = await send(request);
    return tokens && totalInput(tokens);
  } catch (error) {
    if (error instanceof RequestFailure && error.severity === 'rejected') return undefined;
    throw error;
  }
}

function truncated(count: number, text: string): RequestFailure {
  const size = 2 ** Math.ceil(Math.log2(Math.max(Buffer.byteLength(text) / 3, count) + 1024));
  return new RequestFailure(
    'rejected',
    `The server cut the prompt to ${count} tokens, so the model never saw all of its ${text.length} characters. ` +
      `Raise the server's context size: for Ollama, set OLLAMA_CONTEXT_LENGTH=${size} or num_ctx. Or load fewer modules.`,
  );
}
