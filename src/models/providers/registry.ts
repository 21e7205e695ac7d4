import { anthropic } from './anthropic.js';
import { openAiCompatible } from './openai-compatible.js';

export const API_PROVIDERS = {
  anthropic,
  'openai-compatible': openAiCompatible,
};

export type Api = keyof typeof API_PROVIDERS;
/** With `command`, the user's own agent answers the trials. */
export type Provider = Api | 'command';

export const API_NAMES = Object.keys(API_PROVIDERS) as Api[];
