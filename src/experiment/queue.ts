import pLimit, { type LimitFunction } from 'p-limit';

/** Lets a bounded number of blocks run at once, so that the trials of a block are sent close together. */
export class BlockQueue {
  private readonly limit: LimitFunction;
  private readonly firstBlocks = new Map<string, Promise<unknown>>();

  constructor(concurrency: number) {
    this.limit = pLimit(Math.ceil(concurrency / 2));
  }

  /** A cached prompt is readable only once a request has written it, so each prompt's first block runs alone. */
  add<Result>(prompts: readonly string[], run: () => Promise<Result>): Promise<Result> {
    const earlier = prompts.flatMap((prompt) => this.firstBlocks.get(prompt) ?? []);
    const result = Promise.allSettled(earlier).then(() => this.limit(run));
    for (const prompt of prompts) if (!this.firstBlocks.has(prompt)) this.firstBlocks.set(prompt, result);
    return result;
  }
}
