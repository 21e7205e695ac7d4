import { getOrCreate } from '../collections.js';
import { UserError } from '../errors.js';
import { hash } from '../hash.js';
import { type ModelChoice, modelName } from './choice.js';
import { type Model, ModelClient, type RunLimits } from './client.js';
import { type ApisInUse, type Credentials, type CredentialSources, findCredentials } from './credentials.js';
import type { Connection } from './model.js';
import { batchPrice, findPrice } from './prices.js';
import { type Api, API_PROVIDERS } from './providers/registry.js';
import { NO_STORE, type TrialStore } from './store/entry.js';
import { TruncationCheck } from './truncation.js';

export interface ClientOptions {
  credentials: CredentialSources;
  apis: ApisInUse;
  /** Replaces every provider. */
  recording?: Connection;
  /** True when the user has set `max-usd`. */
  hasCap: boolean;
  warn: (message: string) => void;
}

/** The models of one run. Each is connected when it is first needed. */
export class ModelClients {
  private readonly models = new Map<string, Model>();
  private readonly clients = new Map<string, Promise<ModelClient>>();
  /** The models whose price has been reported as unknown. */
  private readonly unpriced = new Set<string>();

  constructor(
    readonly limits: RunLimits,
    private readonly options: ClientOptions,
  ) {}

  /** @param role tells apart the uses of one model, since one that fails must not end the others */
  connect(role: string, choice: ModelChoice & { provider: Api }): Promise<ModelClient> {
    const {
      limits,
      options: { recording },
    } = this;
    return getOrCreate(this.clients, `${role}/${modelName(choice) ?? ''}`, async () => {
      const model = this.resolve(role, choice);
      const connection = recording ?? (await API_PROVIDERS[choice.provider].connect(model.endpoint, limits.attemptMs));
      return new ModelClient(model, connection, limits);
    });
  }

  /** Connects through the provider's batch API, at half the price. */
  connectBatches(choice: ModelChoice, store: TrialStore, onWait: (batch: string) => void): Promise<ModelClient> {
    return getOrCreate(this.clients, `batch/${modelName(choice) ?? ''}`, async () => {
      const { price, ...model } = this.resolve('agent', choice);
      const connect = choice.provider === 'command' ? undefined : API_PROVIDERS[choice.provider].connectBatches;
      if (!connect) throw new UserError('Only the provider "anthropic" takes batches. Run it without batch.');
      if (store === NO_STORE)
        throw new UserError('A batch is resumed from the trial store, which is turned off. Turn it on.');
      const connection = await connect(model.endpoint, store.open(hash(['batches', model.identity])), onWait);
      const batched = { ...model, truncation: undefined, price: price && batchPrice(price) };
      return new ModelClient(batched, connection, this.limits);
    });
  }

  /** Finds a model's name, credentials and price. It fails where one that is needed is missing. */
  resolve(role: string, choice: ModelChoice): Model {
    return getOrCreate(this.models, `${role}/${modelName(choice) ?? ''}`, () => {
      const { provider, params, 'max-tokens': maxTokens } = choice;
      const endpoint = { name: modelName(choice) ?? '', maxTokens, params, ...this.findCredentials(role, choice) };
      const { name, baseUrl, apiKey } = endpoint;
      const price = findPrice(choice);
      // A server that takes no key is usually local and free.
      if (!price && (this.options.hasCap || apiKey !== undefined) && !this.unpriced.has(name)) {
        this.unpriced.add(name);
        this.options.warn(
          `The price of ${name || "the agent's model"} is unknown, so max-usd cannot hold. Set "price" in the config, or use max-calls.`,
        );
      }
      const neverCuts = provider === 'command' || baseUrl === API_PROVIDERS[provider].defaultUrl;
      const identity = { provider, name, baseUrl, maxTokens, params };
      return { endpoint, identity, price, maxTokens, truncation: neverCuts ? undefined : new TruncationCheck() };
    });
  }

  private findCredentials(role: string, choice: ModelChoice): Credentials {
    if (choice.provider === 'command') return { baseUrl: '', keyName: '', apiKey: undefined };
    if (modelName(choice) === undefined) {
      const key = role === 'agent' ? '"model"' : '"model" under "judge"';
      throw new UserError(`No model is named. Set ${key} to the name that your server uses for it.`);
    }
    return findCredentials(choice.provider, this.options.credentials, this.options.apis);
  }
}
