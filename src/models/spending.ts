import type { RequestFailure } from './failure.js';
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

/** What one model's requests can cost. */
export interface Tariff {
  /** Undefined when it is not known. */
  price: Price | undefined;
  maxTokens: number;
}

export type Order = readonly [tariff: Tariff, request: Request];

/** Gives back the room that was set aside for one request. */
export type Release = () => void;

/** Counts what a run spends, and lets a request start only if the caps would hold at the worst that it can cost. */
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
  private readonly dearestCall = new Map<Tariff, number>();
  private readonly promptTokens = new WeakMap<readonly Message[], number>();

  constructor(private readonly caps: Caps) {}

  /** Null when a price is unknown, or a server did not count its tokens. */
  get costUsd(): number | null {
    return this.uncounted ? null : Number(this.usd.toFixed(6));
  }

  /** Makes room for all of the requests or for none, waiting for those in flight if need be. Else gives the reason. */
  async reserve(orders: readonly Order[], newCalls: number): Promise<Release[] | string> {
    const { maxUsd, maxCalls = Infinity } = this.caps;
    for (;;) {
      if (this.started + newCalls > maxCalls) return `The run reached max-calls (${maxCalls}).`;
      const costs = orders.map((order) => this.worstCost(order));
      const usd = costs.reduce((sum, cost) => sum + cost, 0);
      if (this.usd + this.possibleUsd + this.heldUsd + usd <= maxUsd) {
        this.started += newCalls;
        return costs.map((cost) => this.hold(cost));
      }
      if (this.inFlight === 0) {
        const next = orders.length === 2 ? 'pair' : orders.length === 1 ? 'call' : `${orders.length} calls`;
        return `The run reached max-usd (${maxUsd}): the next ${next} could cost $${usd.toFixed(3)}.`;
      }
      await new Promise<void>((resolve) => this.waiting.push(resolve));
    }
  }

  record(order: Order, { tokens }: Reply): void {
    const [tariff, { prompt, turns }] = order;
    this.calls++;
    this.uncounted ||= !tariff.price;
    if (!tokens || !Object.values(tokens).every(Number.isFinite)) {
      this.uncounted = true;
      this.usd += this.worstCost(order);
      return;
    }
    this.dearestCall.set(tariff, Math.max(this.dearestCall.get(tariff) ?? 0, this.bill(tariff, tokens)));
    if (turns.length === 1) this.promptTokens.set(prompt, inputOf(tokens));
  }

  /** @returns whether the attempt may have cost anything */
  recordFailure([tariff]: Order, { tokens, unanswered }: RequestFailure): boolean {
    if (tokens && Object.values(tokens).every(Number.isFinite)) return this.bill(tariff, tokens) > 0;
    const usd = unanswered ? (this.dearestCall.get(tariff) ?? 0) : 0;
    this.possibleUsd += usd;
    return usd > 0;
  }

  private bill({ price }: Tariff, tokens: Tokens): number {
    for (const kind of ['input', 'cacheRead', 'cacheWrite', 'output'] as const) this.tokens[kind] += tokens[kind];
    const cost = price ? costOf(tokens, price) : 0;
    this.usd += cost;
    return cost;
  }

  private hold(usd: number): Release {
    this.inFlight++;
    this.heldUsd += usd;
    return () => {
      this.heldUsd = --this.inFlight === 0 ? 0 : this.heldUsd - usd;
      for (const wake of this.waiting.splice(0)) wake();
    };
  }

  /** The cost if the prompt cache misses and the reply runs to `max-tokens`. */
  private worstCost([tariff, { prompt, turns, tools }]: Order): number {
    const { price, maxTokens } = tariff;
    if (!price) return 0;
    const toolTokens = tools?.length ? TOOL_FRAMING_TOKENS + JSON.stringify(tools).length / FEWEST_BYTES_A_TOKEN : 0;
    const shared =
      this.promptTokens.get(prompt) ?? FRAMING_TOKENS + toolTokens + bytesOf(prompt) / FEWEST_BYTES_A_TOKEN;
    const own = Buffer.byteLength(JSON.stringify(turns)) / FEWEST_BYTES_A_TOKEN;
    const worst = costOf({ input: 0, cacheRead: 0, cacheWrite: shared + own, output: maxTokens }, price);
    return Math.max(worst, this.dearestCall.get(tariff) ?? 0);
  }
}
