import { Halt, type RequestFailure } from './failure.js';
import type { Message, Reply, Request, Tokens } from './model.js';
import { computeCost, type Price, totalInput } from './prices.js';

export interface Caps {
  maxUsd: number;
  maxCalls: number | undefined;
}

/** English runs to about four bytes a token, and code or Chinese to about three, so two is on the safe side. */
const FEWEST_BYTES_A_TOKEN = 2;
/** The tokens that a provider puts around the messages. */
const FRAMING_TOKENS = 50;
/** The tokens that a provider adds to explain tool use. */
const TOOL_FRAMING_TOKENS = 700;

export function countBytes(prompt: readonly Message[]): number {
  return prompt.reduce((bytes, { content }) => bytes + Buffer.byteLength(content), 0);
}

/** What one model's requests can cost. */
export interface Pricing {
  price: Price | undefined;
  maxTokens: number;
}

export type PlannedCall = readonly [pricing: Pricing, request: Request];

/** Gives back the room that was reserved for one request. A second call does nothing. */
export type Release = () => void;

function isCounted(tokens: Tokens | undefined): tokens is Tokens {
  return tokens !== undefined && Object.values(tokens).every(Number.isFinite);
}

/** Counts what a run spends. A request starts only if its highest possible cost fits under the caps. */
export class Spending {
  /** The requests that were answered, and so paid for. */
  calls = 0;
  readonly tokens: Tokens = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
  private started = 0;
  private usd = 0;
  /** What requests that got no response may have cost. It counts toward the cap, and is not reported. */
  private possibleUsd = 0;
  private uncounted = false;
  private inFlight = 0;
  private heldUsd = 0;
  private waiting: (() => void)[] = [];
  private readonly costliestCall = new Map<Pricing, number>();
  private readonly promptTokens = new WeakMap<readonly Message[], number>();

  constructor(
    private readonly caps: Caps,
    private readonly onCall: () => void,
  ) {}

  /** Null when a price is unknown, or a server did not count its tokens. */
  get costUsd(): number | null {
    return this.uncounted ? null : Number(this.usd.toFixed(6));
  }

  /** Reserves room for all of the calls or for none, and may wait for those in flight. It fails with a `Halt` at a cap. */
  async reserve(calls: readonly PlannedCall[], { isRetry = false } = {}): Promise<Release[]> {
    const { maxUsd, maxCalls = Infinity } = this.caps;
    const newCalls = isRetry ? 0 : calls.length;
    for (;;) {
      if (this.started + newCalls > maxCalls) throw new Halt('cap', `The run reached max-calls (${maxCalls}).`);
      const costs = calls.map((call) => this.worstCost(call));
      const usd = costs.reduce((sum, cost) => sum + cost, 0);
      if (this.usd + this.possibleUsd + this.heldUsd + usd <= maxUsd) {
        this.started += newCalls;
        return costs.map((cost) => this.hold(cost));
      }
      if (this.inFlight === 0) {
        const next = calls.length === 2 ? 'pair' : calls.length === 1 ? 'call' : `${calls.length} calls`;
        const reached = `The run reached max-usd (${maxUsd})`;
        throw new Halt('cap', `${reached}: the next ${next} could cost $${usd.toFixed(3)}.`, `${reached}.`);
      }
      await new Promise<void>((resolve) => this.waiting.push(resolve));
    }
  }

  record(call: PlannedCall, { tokens }: Reply): void {
    const [pricing, { prompt, turns }] = call;
    this.calls++;
    this.uncounted ||= !pricing.price || !isCounted(tokens);
    if (isCounted(tokens)) {
      this.costliestCall.set(pricing, Math.max(this.costliestCall.get(pricing) ?? 0, this.bill(pricing, tokens)));
      if (turns.length === 1) this.promptTokens.set(prompt, totalInput(tokens));
    } else {
      this.usd += this.worstCost(call);
    }
    this.onCall();
  }

  /** @returns whether the attempt may have cost anything */
  recordFailure([pricing]: PlannedCall, { tokens, unanswered }: RequestFailure): boolean {
    if (isCounted(tokens)) return this.bill(pricing, tokens) > 0;
    const usd = unanswered ? (this.costliestCall.get(pricing) ?? 0) : 0;
    this.possibleUsd += usd;
    return usd > 0;
  }

  private bill({ price }: Pricing, tokens: Tokens): number {
    for (const kind of ['input', 'cacheRead', 'cacheWrite', 'output'] as const) this.tokens[kind] += tokens[kind];
    const cost = price ? computeCost(tokens, price) : 0;
    this.usd += cost;
    return cost;
  }

  private hold(usd: number): Release {
    this.inFlight++;
    this.heldUsd += usd;
    let released = false;
    return () => {
      if (released) return;
      released = true;
      this.heldUsd = --this.inFlight === 0 ? 0 : this.heldUsd - usd;
      for (const wake of this.waiting.splice(0)) wake();
    };
  }

  /** The cost if the prompt cache misses and the reply runs to `max-tokens`. */
  private worstCost([pricing, { prompt, turns, tools }]: PlannedCall): number {
    const { price, maxTokens } = pricing;
    if (!price) return 0;
    const toolTokens = tools?.length ? TOOL_FRAMING_TOKENS + JSON.stringify(tools).length / FEWEST_BYTES_A_TOKEN : 0;
    const shared =
      this.promptTokens.get(prompt) ?? FRAMING_TOKENS + toolTokens + countBytes(prompt) / FEWEST_BYTES_A_TOKEN;
    const own = Buffer.byteLength(JSON.stringify(turns)) / FEWEST_BYTES_A_TOKEN;
    const worst = computeCost({ input: 0, cacheRead: 0, cacheWrite: shared + own, output: maxTokens }, price);
    return Math.max(worst, this.costliestCall.get(pricing) ?? 0);
  }
}
