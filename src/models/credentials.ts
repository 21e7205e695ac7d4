// The one place that pairs keys with addresses. Both come from the workflow or the environment, never from the repository.
import type { Api } from '../config/choices.js';
import { UserError } from '../errors.js';
import type { Environment } from '../subprocess.js';

/** A key and the only address that it is sent to. */
export interface Credentials {
  readonly apiKey: string | undefined;
  readonly baseUrl: string;
  /** The input or variable that the key comes from, for messages. */
  readonly keyName: string;
}

/** The keys and addresses that the user gave. */
export interface CredentialSources {
  env: Environment;
  /** The `base-url` input, flag or option. */
  baseUrl?: string;
  /** The library's `apiKey`: the key of the run's main provider. */
  apiKey?: string;
  /** Set in the action: its two key inputs. */
  inputs?: { 'anthropic-api-key'?: string; 'api-key'?: string };
}

/** The providers that a run reaches over HTTP. */
export interface ApisInUse {
  /** The agent's or, where the agent is a command, the judge's. */
  main: Api;
  judge: Api;
}

export class MissingKeyError extends UserError {}

export const ANTHROPIC_URL = 'https://api.anthropic.com';

const VARIABLES = {
  anthropic: { key: 'ANTHROPIC_API_KEY', url: 'ANTHROPIC_BASE_URL' },
  'openai-compatible': { key: 'OPENAI_API_KEY', url: 'OPENAI_BASE_URL' },
} as const;

function variable({ env }: CredentialSources, name: string): string | undefined {
  return env[name] === '' ? undefined : env[name];
}

/** `base-url` is the main provider's, unless only the judge's server lacks an address. Where it could be either's, no key is sent. */
function ownerOfBaseUrl(sources: CredentialSources, { main, judge }: ApisInUse): Api {
  if (judge === main || judge === 'anthropic' || variable(sources, VARIABLES[judge].url)) return main;
  if (variable(sources, VARIABLES[main].url) && sources.apiKey === undefined) return judge;
  throw new UserError(
    `The agent and the judge have different providers, and base-url could be the address of either. ` +
      `Put the judge's address in the variable ${VARIABLES[judge].url}. Keep base-url only if it is the agent's.`,
  );
}

function findKey(api: Api, sources: CredentialSources, { main, judge }: ApisInUse): Omit<Credentials, 'baseUrl'> {
  const { inputs } = sources;
  const input = api === 'anthropic' ? 'anthropic-api-key' : 'api-key';
  // A workflow with one provider may give any key as `api-key`.
  const given = inputs?.[input] ?? (judge === main ? inputs?.['api-key'] : undefined);
  const key = (api === main ? sources.apiKey : undefined) ?? given ?? variable(sources, VARIABLES[api].key) ?? '';
  const keyName = inputs ? `the input "${input}"` : VARIABLES[api].key;
  const apiKey = key.trim();
  // The SDK would send an empty key, or look for other credentials on the machine.
  if (apiKey === '' && api === 'anthropic') throw new MissingKeyError(`There is no Anthropic API key. Set ${keyName}.`);
  if (/[^!-~]/.test(apiKey))
    throw new UserError(`${keyName} holds a space or another character that no key has. Paste it again.`);
  return { apiKey: apiKey || undefined, keyName };
}

export function findCredentials(api: Api, sources: CredentialSources, apis: ApisInUse): Credentials {
  const given = sources.baseUrl !== undefined && ownerOfBaseUrl(sources, apis) === api ? sources.baseUrl : undefined;
  const baseUrl = given ?? variable(sources, VARIABLES[api].url) ?? (api === 'anthropic' ? ANTHROPIC_URL : '');
  if (!/^https?:\/\//.test(baseUrl) || !URL.canParse(baseUrl)) {
    const ofMain = sources.inputs ? 'the input "base-url"' : `--base-url or ${VARIABLES[api].url}`;
    const setting = api === apis.main ? ofMain : `the variable ${VARIABLES[api].url}`;
    throw new UserError(
      `The server's address is missing or not a URL. Set ${setting}, such as http://localhost:11434/v1.`,
    );
  }
  return { baseUrl, ...findKey(api, sources, apis) };
}
