import type { Api, Provider } from '../config/choices.js';
import type { Config } from '../config/schema.js';
import { UserError } from '../errors.js';
import { commandModel } from './command.js';
import type { Endpoint } from './failure.js';
import type { Model } from './model.js';

const DEFAULT_CLAUDE = 'claude-sonnet-5-6';
/** Room for a model that thinks first, and then drafts a dozen cases. */
const JUDGE_MAX_TOKENS = 6000;
const ANTHROPIC_URL = 'https://api.anthropic.com';

/** How to reach one provider. It comes from the workflow or the environment, never from the repository. */
export interface Access {
  apiKey: string | undefined;
  baseUrl: string | undefined;
  /** Where the user gives each, for messages. */
  keyName: string;
  urlName: string;
}

export class MissingKeyError extends UserError {}

/** The keys of the config that say which model is asked, and how. */
export type ModelChoice = Pick<Config, 'provider' | 'model' | 'max-tokens' | 'params' | 'price'>;

/** The model that judges and drafts. It is the agent's, without the agent's own request fields, unless one is named. */
export function judgeChoice(config: Config): ModelChoice {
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

export function endpointOf(config: ModelChoice, accessTo: (api: Api) => Access): Endpoint {
  const name = modelName(config);
  const request = { maxTokens: config['max-tokens'], params: config.params };
  if (config.provider === 'command')
    return { ...request, name: name ?? '', baseUrl: '', keyName: '', apiKey: undefined };
  const access = accessTo(config.provider);
  const baseUrl = access.baseUrl ?? (config.provider === 'anthropic' ? ANTHROPIC_URL : undefined);
  const apiKey = access.apiKey?.trim() ?? '';
  if (name === undefined)
    throw new UserError('No model is named. Set "model" to the name that your server uses for it.');
  if (baseUrl === undefined || !/^https?:\/\//.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new UserError(
      `The server's address is missing or not a URL. Set ${access.urlName}, such as http://localhost:11434/v1.`,
    );
  }
  // The SDK would send an empty key, or go looking for other credentials on the machine.
  if (apiKey === '' && config.provider === 'anthropic') {
    throw new MissingKeyError(`There is no Anthropic API key. Set ${access.keyName}.`);
  }
  if (/[^!-~]/.test(apiKey))
    throw new UserError(`${access.keyName} holds a space or another character that no key has. Paste it again.`);
  return { ...request, name, baseUrl, keyName: access.keyName, apiKey: apiKey || undefined };
}

/** Loads only the SDK that is needed, and only now: most pull requests need neither. */
export async function connect(provider: Provider, endpoint: Endpoint): Promise<Model> {
  if (provider === 'command') return commandModel(endpoint);
  if (provider === 'anthropic') return (await import('./anthropic.js')).anthropicModel(endpoint);
  return (await import('./openai-compatible.js')).openAiCompatibleModel(endpoint);
}
