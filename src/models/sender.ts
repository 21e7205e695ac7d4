import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { type Endpoint, RequestFailure } from './failure.js';
import type { Model, Reply, Request } from './model.js';
import { interpretReply } from './reply.js';

const ATTEMPTS = 6;
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 8000;
/** A server that is overloaded or limits the rate is tried for at least this long. */
const BUSY_PATIENCE_MS = 60_000;

export interface Pace {
  concurrency: number;
  /** How long one attempt may take, its response's body included. */
  attemptMs: number;
}

export interface Connection {
  model: Model;
  endpoint: Endpoint;
}

/** Sends single requests: a bounded number at once, each retried while that can help and the run has time. */
export class Sender {
  private readonly limit: LimitFunction;
  /** Aborted when a model meets an error that no retry would mend. The other models go on. */
  private readonly halts = new Map<Model, AbortController>();
  private readonly answers = new Map<Model, number>();

  /** @param signal ends the run, and the requests in flight with it; its reason says why */
  constructor(
    private readonly pace: Pace,
    private readonly signal: AbortSignal,
  ) {
    this.limit = pLimit(pace.concurrency);
  }

  /** Why no more requests will be sent to this model, once that is so. Those in flight may still finish. */
  stopped(model: Model): string | undefined {
    const ended = [this.haltFor(model).signal, this.signal].find(({ aborted }) => aborted);
    return ended && String(ended.reason);
  }

  /** @param onFailure is told of each attempt that fails, and may end the retries by throwing */
  async send(
    connection: Connection,
    request: Request,
    onFailure: (failure: RequestFailure, willRetry: boolean) => Promise<void>,
  ): Promise<Reply | RequestFailure> {
    const { model } = connection;
    const answersBefore = this.answers.get(model);
    const tryOnce = (): Promise<Reply | RequestFailure> => this.attempt(connection, request);
    let waitedMs = 0;
    for (let attempt = 1; ; attempt++) {
      const result = await (model.batched ? tryOnce() : this.limit(tryOnce));
      if (!(result instanceof RequestFailure)) return result;
      const busy = result.backOffMs !== undefined;
      const exhausted = attempt >= ATTEMPTS && (!busy || waitedMs >= BUSY_PATIENCE_MS);
      // Every other request would only wait as long for a server that is unreachable, or busy for all of them.
      const isDown = busy ? this.answers.get(model) === answersBefore : result.unanswered && !this.answers.has(model);
      if (exhausted && isDown) this.haltFor(model).abort(result.message);
      const willRetry = result.severity === 'transient' && !exhausted && this.stopped(model) === undefined;
      await onFailure(result, willRetry);
      if (!willRetry) return result;
      const backOffMs = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** (attempt - 1));
      await this.pause(model, Math.max(result.backOffMs ?? 0, backOffMs * (0.75 + Math.random() / 2)));
      waitedMs += Math.max(result.backOffMs ?? 0, backOffMs);
    }
  }

  private haltFor(model: Model): AbortController {
    const halt = this.halts.get(model) ?? new AbortController();
    this.halts.set(model, halt);
    return halt;
  }

  private async attempt({ model, endpoint }: Connection, request: Request): Promise<Reply | RequestFailure> {
    const stopped = this.stopped(model);
    if (stopped !== undefined) return new RequestFailure('fatal', stopped);
    // A signal of its own, since the SDKs add a listener for each request and may leave it there.
    const own = new AbortController();
    const end = (): void => own.abort();
    const timer = model.ownTiming ? undefined : setTimeout(end, this.pace.attemptMs);
    this.signal.addEventListener('abort', end);
    try {
      const reply = interpretReply(await model.send(request, own.signal), endpoint);
      this.answers.set(model, (this.answers.get(model) ?? 0) + 1);
      this.limit.concurrency = Math.min(this.pace.concurrency, this.limit.concurrency + 1);
      return reply;
    } catch (error) {
      if (!(error instanceof RequestFailure)) throw error;
      if (own.signal.aborted && !this.signal.aborted) {
        const late = `No answer came within ${this.pace.attemptMs / 1000} s. Run the check again later, or raise request-timeout-seconds.`;
        return new RequestFailure('transient', late, { unanswered: true });
      }
      if (error.backOffMs !== undefined) this.limit.concurrency = Math.ceil(this.limit.concurrency / 2);
      if (error.severity === 'fatal') this.haltFor(model).abort(error.message);
      return error;
    } finally {
      clearTimeout(timer);
      this.signal.removeEventListener('abort', end);
    }
  }

  private async pause(model: Model, ms: number): Promise<void> {
    const signal = AbortSignal.any([this.signal, this.haltFor(model).signal]);
    // An abort only cuts the wait short; the next attempt reports it.
    await sleep(Math.min(ms, 2 ** 31 - 1), undefined, { signal }).catch(() => undefined);
  }
}
