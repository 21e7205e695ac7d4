import pLimit, { type LimitFunction } from 'p-limit';
import { digestOf } from './digest.js';
import { RequestFailure } from './failure.js';
import type { ModelSettings, Prefix, Reply, Request } from './model.js';
import type { Sender } from './sender.js';
import type { Spending } from './spending.js';
import type { Entry, TrialStore } from './store.js';

export type Two<Item> = readonly [Item, Item];

export type PairResult =
  | { kind: 'done'; replies: Two<Reply> }
  | { kind: 'lost'; reason: string }
  | { kind: 'stopped'; cause: 'cap' | 'error'; reason: string }
  | { kind: 'withdrawn' };

export interface PairOrder {
  /** Tells this pair from the contrast's others: the case, and which repeat of it this is. */
  identity: unknown;
  input: string;
  /** Sends the second arm's request first. */
  reversed: boolean;
  /** Asked just before the pair is sent. */
  stillWanted: () => boolean;
  /** Told at once, so that the pairs that wait behind this one can be withdrawn. */
  onLost: () => void;
}

/** Two prompts, side by side. */
export interface Contrast {
  run: (order: PairOrder) => Promise<PairResult>;
  /** Stores which pairs were lost, so that a later run reaches the same verdict without them. */
  keepLosses: () => void;
}

interface Parts {
  sender: Sender;
  spending: Spending;
  store: TrialStore;
  /** Everything besides the prompts and the case that can change a reply. */
  model: ModelSettings & { provider: string };
  concurrency: number;
  onCall: () => void;
}

function resultOf(entry: Entry): PairResult {
  return 'lost' in entry ? { kind: 'lost', reason: entry.lost } : { kind: 'done', replies: entry.replies };
}

/** Runs pairs as wholes. Their two requests are stored, paid for and sent together, so that drift hits both alike. */
export class Dispatcher {
  /** The replies that came from the store. */
  reused = 0;
  private readonly limit: LimitFunction;
  private readonly warming = new Map<string, Promise<unknown>>();

  constructor(private readonly parts: Parts) {
    this.limit = pLimit(Math.ceil(parts.concurrency / 2));
  }

  /** @param test tells apart the tests on the same two prompts, which must never share pairs */
  contrast(arms: Two<Prefix>, test: unknown): Contrast {
    const prefixes = arms.map(({ prompt, tools, agent }) => digestOf({ prompt, tools, agent: agent?.digest }));
    const shelf = this.parts.store.shelf(digestOf([this.parts.model, prefixes, test]));
    const losses: Entry[] = [];
    return {
      run: async (order) => {
        const key = digestOf([order.identity, order.input]);
        const stored = shelf.get(key);
        if (stored) {
          this.reused += 'replies' in stored ? 2 : 0;
          return resultOf(stored);
        }
        const result = await this.onceWarm(prefixes, () => this.limit(() => this.send(arms, order)));
        if (result.kind === 'lost') losses.push({ key, lost: result.reason });
        if (result.kind === 'done') {
          const [first, second] = result.replies;
          const kept = ({ text, toolCalls, cutOff }: Reply): Reply => ({ text, toolCalls, cutOff });
          shelf.add({ key, replies: [kept(first), kept(second)] });
        }
        return result;
      },
      keepLosses: () => losses.splice(0).forEach(shelf.add),
    };
  }

  /** A cached prompt is readable only once a request has written it, so each prompt's first pair goes alone. */
  private onceWarm(prefixes: readonly string[], send: () => Promise<PairResult>): Promise<PairResult> {
    const result = Promise.allSettled(prefixes.flatMap((prefix) => this.warming.get(prefix) ?? [])).then(send);
    for (const prefix of prefixes) if (!this.warming.has(prefix)) this.warming.set(prefix, result);
    return result;
  }

  private async send([one, other]: Two<Prefix>, order: PairOrder): Promise<PairResult> {
    const { sender, spending } = this.parts;
    if (sender.stopped() !== undefined) return this.failure('', order);
    if (!order.stillWanted()) return { kind: 'withdrawn' };
    const [early, late] = order.reversed ? [other, one] : [one, other];
    const requests = [
      { ...early, input: order.input },
      { ...late, input: order.input },
    ] as const;
    const reservation = await spending.reserve(requests);
    if (typeof reservation === 'string') return { kind: 'stopped', cause: 'cap', reason: reservation };

    const [first, second] = await Promise.all([this.call(requests[0]), this.call(requests[1])]).finally(
      reservation.release,
    );
    if (first instanceof RequestFailure) return this.failure(first.message, order);
    if (second instanceof RequestFailure) return this.failure(second.message, order);
    return { kind: 'done', replies: order.reversed ? [second, first] : [first, second] };
  }

  private async call(request: Request): Promise<Reply | RequestFailure> {
    const reply = await this.parts.sender.send(request);
    if (!(reply instanceof RequestFailure)) {
      this.parts.spending.record(request, reply);
      this.parts.onCall();
    }
    return reply;
  }

  private failure(reason: string, order: PairOrder): PairResult {
    const stopped = this.parts.sender.stopped();
    if (stopped !== undefined) return { kind: 'stopped', cause: 'error', reason: stopped };
    order.onLost();
    return { kind: 'lost', reason };
  }
}
