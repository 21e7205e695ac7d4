import * as core from '@actions/core';
import { accessFrom } from '../commands/local.js';
import type { Api } from '../config/choices.js';
import { readSettings, type Settings } from '../config/settings.js';
import { UserError } from '../errors.js';
import type { Access } from '../models/connect.js';
import type { Environment } from '../subprocess.js';

export interface Inputs {
  settings: Settings;
  githubToken: string;
  commentKey: string;
  /** As it was typed. */
  pullRequest: string | undefined;
  cache: boolean;
  access: (provider: Api) => Access;
}

function given(name: string): string | undefined {
  const value = core.getInput(name);
  return value === '' ? undefined : value;
}

function secret(name: string): string | undefined {
  const value = given(name);
  if (value !== undefined) core.setSecret(value);
  return value;
}

export function readInputs(env: Environment): Inputs {
  const [anthropicKey, apiKey, githubToken = ''] = ['anthropic-api-key', 'api-key', 'github-token'].map(secret);
  const settings = readSettings(given, (name) => `The input "${name}"`);
  const commentKey = given('comment-key') ?? 'default';
  if (!/^\w+([ ./:-]\w+)*$/.test(commentKey) || commentKey.length > 100) {
    throw new UserError(
      'The input "comment-key" must be a short name of letters, digits and dashes, such as "support-agent".',
    );
  }
  const cache = given('cache')?.toLowerCase() ?? 'true';
  if (cache !== 'true' && cache !== 'false') throw new UserError('The input "cache" must be true or false.');

  const access = (provider: Api): Access => {
    const variables = accessFrom(env, provider);
    const claude = provider === 'anthropic';
    return {
      apiKey: (claude ? anthropicKey : undefined) ?? apiKey ?? variables.apiKey,
      baseUrl: settings.baseUrl ?? variables.baseUrl,
      keyName: `the input "${claude ? 'anthropic-api-key' : 'api-key'}"`,
      urlName: 'the input "base-url"',
    };
  };
  return { settings, githubToken, commentKey, pullRequest: given('pull-request'), cache: cache === 'true', access };
}
