import { RequestFailure } from './failure.js';
import type { Model, Reply, Request } from './model.js';
import type { Sender } from './sender.js';
import type { Release, Spending, Tariff } from './spending.js';

/** One model, as a run reaches it. */
export interface Line extends Tariff {
  model: Model;
  /** Everything besides the request that can change a reply. */
  identity: unknown;
}

/** The run cannot go on: it reached a spending cap, or it met an error that no retry would mend. */
export class Halt extends Error {
  constructor(
    readonly kind: 'cap' | 'error',
    reason: string,
  ) {
    super(reason);
  }
}

/** Every request of a run goes through here, so that its caps, its pace and its deadline hold for all of them. */
export class Caller {
  constructor(
    private readonly sender: Sender,
    private readonly spending: Spending,
    private readonly onCall: () => void,
  ) {}

  /** Fails with a `Halt` once the run is over. */
  proceed(): void {
    const stopped = this.sender.stopped();
    if (stopped !== undefined) throw new Halt('error', stopped);
  }

  /** Makes room for requests that are worth nothing without each other. */
  async reserve(orders: readonly (readonly [Line, Request])[]): Promise<Release[]> {
    this.proceed();
    const room = await this.spending.reserve(orders);
    if (typeof room === 'string') throw new Halt('cap', room);
    return room;
  }

  /** Fails with a `RequestFailure` or a `Halt`. */
  async call(line: Line, request: Request, reserved?: Release): Promise<Reply> {
    const [release] = reserved ? [reserved] : await this.reserve([[line, request]]);
    try {
      const reply = await this.sender.send(line.model, request);
      if (reply instanceof RequestFailure) {
        this.proceed();
        throw reply;
      }
      this.spending.record([line, request], reply);
      this.onCall();
      return reply;
    } finally {
      release?.();
    }
  }
}
