import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { RequestFailure } from './failure.js';
import type { Model, Reply, Request } from './model.js';

const ATTEMPTS = 6;
const FIRST_WAIT_MS = 250;

export interface Pace {
  concurrency: number;
  /** How long one attempt may take, its response's body included. */
  attemptMs: number;
}

/** Sends single requests: a bounded number at once, each retried while that can help and the run has time. */
export class Sender {
  private readonly limit: LimitFunction;
  private readonly halt = new AbortController();
  private readonly answered = new Set<Model>();

  /** @param signal ends the run, and the requests in flight with it; its reason says why */
  constructor(
    private readonly pace: Pace,
    private readonly signal: AbortSignal,
  ) {
    this.limit = pLimit(pace.concurrency);
  }

  /** Why no more requests will be sent, once that is so. Those in flight after a fatal error may still finish. */
  stopped(): string | undefined {
    const ended = [this.halt.signal, this.signal].find(({ aborted }) => aborted);
    return ended && String(ended.reason);
  }

  async send(model: Model, request: Request): Promise<Reply | RequestFailure> {
    for (let attempt = 1; ; attempt++) {
      const result = await (model.batched
        ? this.attempt(model, request)
        : this.limit(() => this.attempt(model, request)));
      if (!(result instanceof RequestFailure) || result.severity === 'rejected') return result;
      // A server that has never answered is down or misnamed, and every other request would only wait as long.
      if (attempt === ATTEMPTS && !this.answered.has(model)) this.halt.abort(result.message);
      if (attempt === ATTEMPTS || this.stopped() !== undefined) return result;
      await this.pause(
        Math.max(result.backOffMs ?? 0, FIRST_WAIT_MS * 2 ** (attempt - 1) * (0.75 + Math.random() / 2)),
      );
    }
  }

  private async attempt(model: Model, request: Request): Promise<Reply | RequestFailure> {
    const stopped = this.stopped();
    if (stopped !== undefined) return new RequestFailure('fatal', stopped);
    // A signal of its own, since the SDKs add a listener for each request and may leave it there.
    const own = new AbortController();
    const end = (): void => own.abort();
    const timer = model.ownTiming ? undefined : setTimeout(end, this.pace.attemptMs);
    this.signal.addEventListener('abort', end);
    try {
      const reply = await model.send(request, own.signal);
      this.answered.add(model);
      this.limit.concurrency = Math.min(this.pace.concurrency, this.limit.concurrency + 1);
      return reply;
    } catch (error) {
      if (!(error instanceof RequestFailure)) throw error;
      if (own.signal.aborted && !this.signal.aborted) {
        const late = `No answer came within ${this.pace.attemptMs / 1000} s. Run the check again later, or raise request-timeout-seconds.`;
        return new RequestFailure('transient', late);
      }
      if (error.backOffMs !== undefined) this.limit.concurrency = Math.ceil(this.limit.concurrency / 2);
      if (error.severity === 'fatal') this.halt.abort(error.message);
      return error;
    } finally {
      clearTimeout(timer);
      this.signal.removeEventListener('abort', end);
    }
  }

  private async pause(ms: number): Promise<void> {
    const signal = AbortSignal.any([this.signal, this.halt.signal]);
    // An abort only cuts the wait short; the next attempt reports it.
    await sleep(Math.min(ms, 2 ** 31 - 1), undefined, { signal }).catch(() => undefined);
  }
}
