import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { RequestFailure } from './failure.js';
import type { Model, Reply, Request } from './model.js';

const ATTEMPTS = 6;
const FIRST_WAIT_MS = 250;

/** Sends single requests: a bounded number at once, each retried while that can help and the run has time. */
export class Sender {
  private readonly limit: LimitFunction;
  private readonly halt = new AbortController();
  private answered = false;

  /** @param signal ends the run, and the requests in flight with it; its reason says why */
  constructor(
    private readonly model: Model,
    private readonly concurrency: number,
    private readonly signal: AbortSignal,
  ) {
    this.limit = pLimit(concurrency);
  }

  /** Why no more requests will be sent, once that is so. Those in flight after a fatal error may still finish. */
  stopped(): string | undefined {
    const ended = [this.halt.signal, this.signal].find(({ aborted }) => aborted);
    return ended && String(ended.reason);
  }

  async send(request: Request): Promise<Reply | RequestFailure> {
    for (let attempt = 1; ; attempt++) {
      const result = await this.limit(() => this.attempt(request));
      if (!(result instanceof RequestFailure) || result.severity === 'rejected') return result;
      // A server that has never answered is down or misnamed, and every other request would only wait as long.
      if (attempt === ATTEMPTS && !this.answered) this.halt.abort(result.message);
      if (attempt === ATTEMPTS || this.stopped() !== undefined) return result;
      await this.pause(
        Math.max(result.backOffMs ?? 0, FIRST_WAIT_MS * 2 ** (attempt - 1) * (0.75 + Math.random() / 2)),
      );
    }
  }

  private async attempt(request: Request): Promise<Reply | RequestFailure> {
    const stopped = this.stopped();
    if (stopped !== undefined) return new RequestFailure('fatal', stopped);
    try {
      // A signal of its own, since the SDKs add a listener for each request and may leave it there.
      const reply = await this.model.send(request, AbortSignal.any([this.signal]));
      this.answered = true;
      this.limit.concurrency = Math.min(this.concurrency, this.limit.concurrency + 1);
      return reply;
    } catch (error) {
      if (!(error instanceof RequestFailure)) throw error;
      if (error.backOffMs !== undefined) this.limit.concurrency = Math.ceil(this.limit.concurrency / 2);
      if (error.severity === 'fatal') this.halt.abort(error.message);
      return error;
    }
  }

  private async pause(ms: number): Promise<void> {
    const signal = AbortSignal.any([this.signal, this.halt.signal]);
    // An abort only cuts the wait short; the next attempt reports it.
    await sleep(Math.min(ms, 2 ** 31 - 1), undefined, { signal }).catch(() => undefined);
  }
}
