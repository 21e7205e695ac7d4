import pLimit, { type LimitFunction } from 'p-limit';
import { present } from '../errors.js';
import { type Caller, couldTruncate, Halt, type Line } from './caller.js';
import { digestOf } from './digest.js';
import { RequestFailure } from './failure.js';
import { migrateEntry } from './migration.js';
import type { Prefix, Reply, Turn } from './model.js';
import type { Release } from './spending.js';
import { type Entry, isLoss, kept, type Loss, type TrialStore } from './store.js';

/** An arm, on the model that it is sent to. */
export interface Subject extends Prefix {
  line: Line;
}

/**
 * Sends a conversation to one arm. It fails with a `RequestFailure` or a `Halt`.
 * @param prompt in place of the arm's own
 */
export type Ask = (turns: readonly Turn[], prompt?: Prefix['prompt']) => Promise<Reply>;

/** One case on every arm of a contrast. With two arms it is a pair. */
export interface BlockOrder {
  /** Tells this block from the contrast's others: the case, its content, and which repeat of it this is. */
  identity: unknown;
  /** Plays one trial, which may take several requests. */
  play: (ask: Ask, prompt: Prefix['prompt']) => Promise<Reply>;
  /** What `play` asks first, if it does so at once. Room is then made for all the arms together. */
  opening?: readonly Turn[];
  /** The arms, in the order in which they are sent. */
  sequence: readonly number[];
  /** Asked just before the block is sent. */
  stillWanted: () => boolean;
  /** Told at once, so that the blocks that wait behind this one can be withdrawn. */
  onLost: () => void;
}

export type BlockResult =
  | { kind: 'done'; replies: readonly (Reply | Loss)[] }
  | { kind: 'stopped'; cause: Halt['kind']; reason: string }
  | { kind: 'withdrawn' };

/** Prompts, side by side. */
export interface Contrast {
  run: (order: BlockOrder) => Promise<BlockResult>;
  /** Stores the blocks that lost a trial too, so that a later run reaches the same verdict. */
  keepLosses: () => void;
}

/** Runs blocks as wholes. Their trials are stored, paid for and sent together, so that drift hits all arms alike. */
export class Dispatcher {
  /** The replies that came from the store. */
  reused = 0;
  private readonly limit: LimitFunction;
  private readonly warming = new Map<string, Promise<unknown>>();

  constructor(
    private readonly caller: Caller,
    private readonly store: TrialStore,
    concurrency: number,
  ) {
    this.limit = pLimit(Math.ceil(concurrency / 2));
  }

  /** @param test tells apart the tests on the same prompts, which must never share trials */
  contrast(arms: readonly Subject[], test: unknown): Contrast {
    const prefixes = arms.map(({ line, prompt, tools, agent }) =>
      digestOf([line.identity, prompt, tools, agent?.digest]),
    );
    const name = digestOf([prefixes, test]);
    const shelf = this.store.shelf(name);
    const losses: Entry[] = [];
    return {
      run: async (order) => {
        const key = digestOf(order.identity);
        const mayBeTruncated = (): boolean =>
          arms.some((arm) => couldTruncate(arm.line, { ...arm, turns: order.opening ?? [] }));
        const reuse = (): BlockResult | undefined => {
          const replies = migrateEntry(shelf.get(key), mayBeTruncated)?.replies;
          this.reused += replies?.filter((reply) => !isLoss(reply)).length ?? 0;
          return replies && { kind: 'done', replies };
        };
        const sendAndStore = async (): Promise<BlockResult> => {
          const result = await this.send(arms, order, `${name}/${key}`);
          if (result.kind !== 'done') return result;
          const entry = { key, replies: result.replies.map((reply) => (isLoss(reply) ? reply : kept(reply))) };
          if (!entry.replies.some(isLoss)) return { kind: 'done', replies: shelf.add(entry).replies };
          losses.push(entry);
          return { kind: 'done', replies: entry.replies };
        };
        // Another process may store the block while it waits here for its turn.
        const queue = (): Promise<BlockResult> => this.limit(() => reuse() ?? sendAndStore());
        return reuse() ?? (arms[0]?.line.model.batched ? sendAndStore() : this.onceWarm(prefixes, queue));
      },
      keepLosses: () => losses.splice(0).forEach(shelf.add),
    };
  }

  /** A cached prompt is readable only once a request has written it, so each prompt's first block goes alone. */
  private onceWarm(prefixes: readonly string[], send: () => Promise<BlockResult>): Promise<BlockResult> {
    const result = Promise.allSettled(prefixes.flatMap((prefix) => this.warming.get(prefix) ?? [])).then(send);
    for (const prefix of prefixes) if (!this.warming.has(prefix)) this.warming.set(prefix, result);
    return result;
  }

  private async send(arms: readonly Subject[], order: BlockOrder, block: string): Promise<BlockResult> {
    const { opening, sequence } = order;
    try {
      for (const { line } of arms) this.caller.proceed(line);
      if (!order.stillWanted()) return { kind: 'withdrawn' };
      const room = opening ? await this.caller.reserve(arms.map((arm) => [arm.line, { ...arm, turns: opening }])) : [];
      const trials = new Map(
        sequence.map((arm) => [arm, this.trial(present(arms[arm]), order, `${block}/${arm}`, room[arm])]),
      );
      // What is in flight is paid for, so it is counted before a halt ends the block.
      await Promise.allSettled(trials.values());
      const replies = await Promise.all(arms.map((_, arm) => present(trials.get(arm))));
      if (replies.some(isLoss)) order.onLost();
      return { kind: 'done', replies };
    } catch (error) {
      if (error instanceof Halt) return { kind: 'stopped', cause: error.kind, reason: error.message };
      throw error;
    }
  }

  private async trial(
    { line, ...prefix }: Subject,
    { play }: BlockOrder,
    trial: string,
    reserved?: Release,
  ): Promise<Reply | Loss> {
    let step = 0;
    try {
      const ask: Ask = (turns, prompt = prefix.prompt) =>
        this.caller.call(
          line,
          { ...prefix, prompt, turns, key: `${trial}/${step}` },
          step++ === 0 ? reserved : undefined,
        );
      return await play(ask, prefix.prompt);
    } catch (error) {
      if (error instanceof RequestFailure) return { lost: error.message };
      throw error;
    }
  }
}
