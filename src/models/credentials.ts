// The one place that pairs keys with addresses. Both come from the workflow or the environment, never from the repository.
import { UserError } from '../errors.js';
import type { Environment } from '../subprocess.js';
import { AGENT_CLIS, type AgentName } from './agents/registry.js';
import { type Api, API_PROVIDERS, isApi, type ModelProvider } from './providers/registry.js';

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
  /** Set in the action: the inputs that hold keys, by name. */
  inputs?: Readonly<Record<string, string | undefined>>;
}

export interface ProvidersInUse<Kind = ModelProvider> {
  /** The agent's or, where the agent is a command, the judge's. */
  main: Kind;
  judge: Kind;
}

type ApisInUse = ProvidersInUse<Api>;

export class MissingKeyError extends UserError {}

/** The action's input for the key of a provider that has no input of its own. */
export const SHARED_KEY_INPUT = 'api-key';

function readVariable({ env }: CredentialSources, name: string): string | undefined {
  return env[name] === '' ? undefined : env[name];
}

/** `base-url` is the main provider's, unless the variables show that it is the judge's. Where it could be either's, no key is sent. */
function findOwnerOfBaseUrl(sources: CredentialSources, { main, judge }: ApisInUse): Api {
  const { urlVariable, defaultUrl } = API_PROVIDERS[judge];
  const ofJudge = readVariable(sources, urlVariable) ?? defaultUrl;
  const ofMain = readVariable(sources, API_PROVIDERS[main].urlVariable);
  if (judge === main) return main;
  if (ofJudge !== undefined) return ofMain !== undefined && ofJudge === sources.baseUrl ? judge : main;
  if (ofMain !== undefined && sources.apiKey === undefined) return judge;
  throw new UserError(
    `The agent and the judge have different providers, and base-url could be the address of either. ` +
      `Put the judge's address in the variable ${urlVariable}. Keep base-url only if it is the agent's.`,
  );
}

function findKey(api: Api, sources: CredentialSources, { main, judge }: ApisInUse): Omit<Credentials, 'baseUrl'> {
  const { keyVariable, keyInput, requiredKey } = API_PROVIDERS[api];
  const { inputs } = sources;
  const ownerOfSharedInput = [main, judge].find((each) => !API_PROVIDERS[each].keyInput) ?? main;
  const candidates = [
    api === main ? sources.apiKey : undefined,
    keyInput && inputs?.[keyInput],
    api === ownerOfSharedInput ? inputs?.[SHARED_KEY_INPUT] : undefined,
    readVariable(sources, keyVariable),
  ];
  const apiKey = candidates.find((key) => key !== undefined)?.trim() ?? '';
  const keyName = inputs ? `the input "${keyInput ?? SHARED_KEY_INPUT}"` : keyVariable;
  // The SDK would send an empty key, or look for other credentials on the machine.
  if (apiKey === '' && requiredKey) throw new MissingKeyError(`There is no ${requiredKey}. Set ${keyName}.`);
  if (/[^!-~]/.test(apiKey))
    throw new UserError(`${keyName} holds a space or another character that no key has. Paste it again.`);
  if (apiKey.startsWith('sk-ant-oat'))
    throw new UserError(
      `${keyName} holds a subscription's token, which only Claude Code may use. Put it in CLAUDE_CODE_OAUTH_TOKEN, and set "provider: claude-code".`,
    );
  return { apiKey: apiKey || undefined, keyName };
}

export function findCredentials(api: Api, sources: CredentialSources, { main, judge }: ProvidersInUse): Credentials {
  const apis = { main: isApi(main) ? main : api, judge: isApi(judge) ? judge : api };
  const { urlVariable, defaultUrl = '' } = API_PROVIDERS[api];
  const ownsBaseUrl = sources.baseUrl !== undefined && findOwnerOfBaseUrl(sources, apis) === api;
  const baseUrl = (ownsBaseUrl ? sources.baseUrl : readVariable(sources, urlVariable)) ?? defaultUrl;
  if (!/^https?:\/\//.test(baseUrl) || !URL.canParse(baseUrl)) {
    const ofMain = sources.inputs ? 'the input "base-url"' : `--base-url or ${urlVariable}`;
    const setting = api === apis.main ? ofMain : `the variable ${urlVariable}`;
    throw new UserError(
      `The server's address is missing or not a URL. Set ${setting}, such as http://localhost:11434/v1.`,
    );
  }
  return { baseUrl, ...findKey(api, sources, apis) };
}

/** A CLI finds its own login, so bleedcheck holds no key for it. `base-url` is the CLI's only where no API is in use. */
export function findCliAddress(agent: AgentName, sources: CredentialSources, inUse: ProvidersInUse): Credentials {
  const { urlVariable } = AGENT_CLIS[agent];
  const given = agent === inUse.main && !isApi(inUse.judge) ? sources.baseUrl : undefined;
  return {
    baseUrl: given ?? (urlVariable && readVariable(sources, urlVariable)) ?? '',
    apiKey: undefined,
    keyName: '',
  };
}
