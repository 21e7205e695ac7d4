import { RequestFailure } from './failure.js';
import type { Reply, Request } from './model.js';
import type { Connection, Sender } from './sender.js';
import type { Release, Spending, Tariff } from './spending.js';
import { isLong, type TruncationCheck } from './truncation.js';

/** One model, as a run reaches it. */
export interface Line extends Tariff, Connection {
  /** Undefined where the server is known to refuse a prompt that is too long. */
  truncation?: TruncationCheck;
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

  /** Fails with a `Halt` once no more requests can be sent to this model. */
  proceed({ model }: Line): void {
    const stopped = this.sender.stopped(model);
    if (stopped !== undefined) throw new Halt('error', stopped);
  }

  /** Makes room for requests that are worth nothing without each other. */
  async reserve(orders: readonly (readonly [Line, Request])[], newCalls = orders.length): Promise<Release[]> {
    for (const [line] of orders) this.proceed(line);
    const room = await this.spending.reserve(orders, newCalls);
    if (typeof room === 'string') throw new Halt('cap', room);
    return room;
  }

  /** Fails with a `RequestFailure` or a `Halt`. */
  async call(line: Line, request: Request, reserved?: Release): Promise<Reply> {
    const reply = await this.send(line, request, reserved);
    await line.truncation?.verify(request, reply, (padded) => this.send(line, padded));
    return reply;
  }

  private async send(line: Line, request: Request, reserved?: Release): Promise<Reply> {
    const order = [line, request] as const;
    let [release] = reserved ? [reserved] : await this.reserve([order]);
    try {
      const reply = await this.sender.send(line, request, async (failure, willRetry) => {
        if (!this.spending.recordFailure(order, failure) || !willRetry) return;
        // The failed attempt has used the room that was set aside.
        release?.();
        release = undefined;
        [release] = await this.reserve([order], 0);
      });
      if (reply instanceof RequestFailure) {
        this.proceed(line);
        throw reply;
      }
      this.spending.record(order, reply);
      this.onCall();
      return reply;
    } finally {
      release?.();
    }
  }
}

/** Whether the server could have cut this request. Claude's API refuses a long one, through a gateway too. */
export function couldTruncate({ truncation, endpoint }: Line, request: Request): boolean {
  return truncation !== undefined && !endpoint.name.includes('claude') && isLong(request);
}
