import type { Message, Reply, Request, Tokens } from './model.js';
import { costOf, inputOf, type Price } from './prices.js';

export interface Caps {
  maxUsd: number;
  maxCalls: number | undefined;
}

/** English runs to about four bytes a token, and code or Chinese to about three, so two is on the safe side. */
const FEWEST_BYTES_A_TOKEN = 2;
/** The tokens that a provider puts around the messages. */
const FRAMING_TOKENS = 50;
/** And those that it adds to explain tools. */
const TOOL_FRAMING_TOKENS = 700;

export function bytesOf(prompt: readonly Message[]): number {
  return prompt.reduce((bytes, { content }) => bytes + Buffer.byteLength(content), 0);
}

/** Room that is set aside for some requests until `release` is called. */
export interface Reservation {
  release: () => void;
}

/** Counts what a run spends, and lets a request start only if the caps would hold at the worst that it can cost. */
export class Spending {
  /** The requests that were answered, and so paid for. */
  calls = 0;
  readonly tokens: Tokens = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
  private started = 0;
  private usd = 0;
  private uncounted = false;
  private dearestCall = 0;
  private readonly promptTokens = new WeakMap<readonly Message[], number>();
  private readonly inFlight = new Set<{ usd: number; released: Promise<void> }>();

  constructor(
    private readonly caps: Caps,
    private readonly price: Price | undefined,
    private readonly maxTokens: number,
  ) {}

  /** Null when the price is unknown, or the server did not count its tokens. */
  get costUsd(): number | null {
    if (this.calls === 0) return 0;
    return this.price && !this.uncounted ? Number(this.usd.toFixed(6)) : null;
  }

  /** Waits for requests in flight if they may leave room. Returns the reason when the caps leave none. */
  async reserve(requests: readonly Request[]): Promise<Reservation | string> {
    const { maxUsd, maxCalls = Infinity } = this.caps;
    for (;;) {
      if (this.started + requests.length > maxCalls) return `The run reached max-calls (${maxCalls}).`;
      const usd = requests.reduce((sum, request) => sum + this.worstCost(request), 0);
      const held = [...this.inFlight];
      if (held.reduce((sum, other) => sum + other.usd, this.usd + usd) <= maxUsd)
        return this.hold(usd, requests.length);
      if (held.length === 0) return `The run reached max-usd (${maxUsd}): the next pair could cost $${usd.toFixed(3)}.`;
      await Promise.race(held.map(({ released }) => released));
    }
  }

  record(request: Request, { tokens }: Reply): void {
    this.calls++;
    if (!tokens || !Object.values(tokens).every(Number.isFinite)) {
      this.uncounted = true;
      this.usd += this.worstCost(request);
      return;
    }
    for (const kind of ['input', 'cacheRead', 'cacheWrite', 'output'] as const) this.tokens[kind] += tokens[kind];
    const cost = this.price ? costOf(tokens, this.price) : 0;
    this.usd += cost;
    this.dearestCall = Math.max(this.dearestCall, cost);
    this.promptTokens.set(request.prompt, inputOf(tokens));
  }

  private hold(usd: number, calls: number): Reservation {
    let wake = (): void => undefined;
    const held = { usd, released: new Promise<void>((resolve) => (wake = resolve)) };
    this.started += calls;
    this.inFlight.add(held);
    return {
      release: () => {
        this.inFlight.delete(held);
        wake();
      },
    };
  }

  /** The cost if the prompt cache misses and the reply runs to `max-tokens`. */
  private worstCost({ prompt, input, tools }: Request): number {
    if (!this.price) return 0;
    const toolTokens = tools?.length ? TOOL_FRAMING_TOKENS + JSON.stringify(tools).length / FEWEST_BYTES_A_TOKEN : 0;
    const shared =
      this.promptTokens.get(prompt) ?? FRAMING_TOKENS + toolTokens + bytesOf(prompt) / FEWEST_BYTES_A_TOKEN;
    const own = Buffer.byteLength(input) / FEWEST_BYTES_A_TOKEN;
    const worst = costOf({ input: own, cacheRead: 0, cacheWrite: shared, output: this.maxTokens }, this.price);
    return Math.max(worst, this.dearestCall);
  }
}
