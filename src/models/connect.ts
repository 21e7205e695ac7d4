import type { Api, Provider } from '../config/choices.js';
import type { Config } from '../config/schema.js';
import { UserError } from '../errors.js';
import { commandModel } from './command.js';
import { type CredentialSources, findCredentials } from './credentials.js';
import type { Endpoint } from './failure.js';
import { fetchWaiting } from './fetch.js';
import type { Model } from './model.js';

const DEFAULT_CLAUDE = 'claude-sonnet-5-6';
/** Room for a model that thinks first, and then drafts a dozen cases. */
const JUDGE_MAX_TOKENS = 6000;

/** The keys of the config that say which model is asked, and how. */
export type ModelChoice = Pick<Config, 'provider' | 'model' | 'max-tokens' | 'params' | 'price'>;

/** The model that judges and drafts. It is the agent's, without the agent's own request fields, unless one is named. */
export function judgeChoice(config: Config): ModelChoice & { provider: Api } {
  const { judge = {}, params } = config;
  const provider = judge.provider ?? (config.provider === 'command' ? 'anthropic' : config.provider);
  const sameApi = provider === config.provider;
  const model = judge.model ?? (sameApi ? config.model : undefined);
  const limit = sameApi && 'max_completion_tokens' in params ? { max_completion_tokens: JUDGE_MAX_TOKENS } : {};
  const price = judge.price ?? (model === config.model && sameApi ? config.price : undefined);
  return { provider, model, 'max-tokens': JUDGE_MAX_TOKENS, params: judge.params ?? limit, price };
}

/** The model behind a user's own agent, reached through the judge's provider. */
export function bareChoice(config: Config): ModelChoice {
  const { provider, model } = judgeChoice(config);
  return { ...config, provider, model: config.model ?? model };
}

export function modelName({ model, provider }: ModelChoice): string | undefined {
  return model ?? (provider === 'anthropic' ? DEFAULT_CLAUDE : undefined);
}

export function endpointOf(choice: ModelChoice, config: Config, sources: CredentialSources): Endpoint {
  const name = modelName(choice);
  const request = { maxTokens: choice['max-tokens'], params: choice.params };
  if (choice.provider === 'command')
    return { ...request, name: name ?? '', baseUrl: '', keyName: '', apiKey: undefined };
  if (name === undefined) {
    const key = choice.provider === config.provider ? '"model"' : '"model" under "judge"';
    throw new UserError(`No model is named. Set ${key} to the name that your server uses for it.`);
  }
  const judge = judgeChoice(config).provider;
  const main = config.provider === 'command' ? judge : config.provider;
  return { ...request, name, ...findCredentials(choice.provider, sources, { main, judge }) };
}

/** Loads only the SDK that is needed, and only now: most pull requests need neither. */
export async function connect(provider: Provider, endpoint: Endpoint, timeoutMs: number): Promise<Model> {
  if (provider === 'command') return commandModel(endpoint);
  const fetch = await fetchWaiting(timeoutMs);
  if (provider === 'anthropic') return (await import('./anthropic.js')).anthropicModel(endpoint, fetch);
  return (await import('./openai-compatible.js')).openAiCompatibleModel(endpoint, fetch);
}
