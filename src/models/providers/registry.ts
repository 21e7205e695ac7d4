import type { AgentName } from '../agents/registry.js';
import { anthropic } from './anthropic.js';
import { bedrock } from './bedrock.js';
import { foundry } from './foundry.js';
import { openAi } from './openai.js';
import { openAiCompatible } from './openai-compatible.js';
import { vertex } from './vertex.js';

export const API_PROVIDERS = {
  anthropic,
  bedrock,
  vertex,
  foundry,
  openai: openAi,
  'openai-compatible': openAiCompatible,
};

export type Api = keyof typeof API_PROVIDERS;
/** What serves a model: an HTTP API, or an agent's CLI on the user's own login. */
export type ModelProvider = Api | AgentName;
/** With `command`, the user's own agent answers the trials. */
export type Provider = ModelProvider | 'command';

export const API_NAMES = Object.keys(API_PROVIDERS) as Api[];

export function isApi(provider: Provider): provider is Api {
  return Object.hasOwn(API_PROVIDERS, provider);
}
