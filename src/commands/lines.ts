// The models of one run. Each is connected when it is first needed.
import type { Config } from '../config/schema.js';
import { present, UserError } from '../errors.js';
import type { Line } from '../models/caller.js';
import { bareChoice, connect, endpointOf, judgeChoice, type ModelChoice, modelName } from '../models/connect.js';
import { ANTHROPIC_URL } from '../models/credentials.js';
import { digestOf } from '../models/digest.js';
import { fetchWaiting } from '../models/fetch.js';
import { batchPrice, priceOf } from '../models/prices.js';
import { NO_STORE, type TrialStore } from '../models/store.js';
import { TruncationCheck } from '../models/truncation.js';
import type { Job } from './job.js';

export interface Batching {
  store: TrialStore;
  onWait: (batch: string) => void;
}

export class Lines {
  private readonly open = new Map<string, Promise<Line>>();

  constructor(
    private readonly config: Config,
    private readonly job: Job,
  ) {}

  /** @param model in place of the config's, whose price it then does not have */
  agent(model = modelName(this.config), batching?: Batching): Promise<Line> {
    const choice = model === modelName(this.config) ? this.config : { ...this.config, model, price: undefined };
    const direct = this.once(['agent', model], () => this.connect(choice));
    return batching ? this.once(['batch', model], async () => this.batched(await direct, choice, batching)) : direct;
  }

  judge(): Promise<Line> {
    return this.once(['judge'], () => this.connect(judgeChoice(this.config)));
  }

  /** The model behind the user's own agent. */
  bare(): Promise<Line> {
    return this.once(['bare'], () => this.connect(bareChoice(this.config)));
  }

  private once(name: readonly unknown[], make: () => Promise<Line>): Promise<Line> {
    const key = JSON.stringify(name);
    return present(this.open.set(key, this.open.get(key) ?? make()).get(key));
  }

  private async connect(choice: ModelChoice): Promise<Line> {
    const { provider } = choice;
    const endpoint = endpointOf(choice, this.config, this.job.credentials);
    const { name, baseUrl, maxTokens, params } = endpoint;
    const price = priceOf(modelName(choice), choice);
    // A server that takes no key is as a rule local and free.
    if (!price && (this.config['max-usd'] !== undefined || endpoint.apiKey !== undefined)) {
      this.job.warn(
        `The price of ${name || "the agent's model"} is unknown, so max-usd cannot hold. Set "price" in the config, or use max-calls.`,
      );
    }
    const model =
      this.job.recording ?? (await connect(provider, endpoint, this.config['request-timeout-seconds'] * 1000));
    const truncation = provider === 'command' || baseUrl === ANTHROPIC_URL ? undefined : new TruncationCheck();
    return { model, endpoint, truncation, price, maxTokens, identity: { provider, name, baseUrl, maxTokens, params } };
  }

  private async batched(line: Line, choice: ModelChoice, { store, onWait }: Batching): Promise<Line> {
    if (choice.provider !== 'anthropic')
      throw new UserError('Only the provider "anthropic" takes batches. Run it without batch.');
    if (store === NO_STORE)
      throw new UserError('A batch is resumed from the trial store, which is turned off. Turn it on.');
    const { BatchModel, CALL_TIMEOUT_MS } = await import('../models/batch.js');
    const journal = store.shelf(digestOf(['batches', line.identity]));
    const model = new BatchModel(line.endpoint, journal, onWait, await fetchWaiting(CALL_TIMEOUT_MS));
    return { ...line, model, truncation: undefined, price: line.price && batchPrice(line.price) };
  }
}
