// Claude on Amazon Bedrock, through its Messages API.
import type { Environment } from '../../subprocess.js';
import { CLOUD, cloudOptions, requireSignIn } from './cloud.js';
import { connectMessages } from './messages.js';
import type { ApiProvider } from './provider.js';

/** On Bedrock, the models before 4.7 do not take the SDK's version of the API. */
const OLDER_MODEL = /claude-(3|[a-z]+-4-[0-6](?!\d))/;

function findRegion(env: Environment): string | undefined {
  return [env.AWS_REGION, env.AWS_DEFAULT_REGION].find(Boolean);
}

export const bedrock: ApiProvider = {
  ...CLOUD,
  serves: 'Claude on Amazon Bedrock',
  keyVariable: 'AWS_BEARER_TOKEN_BEDROCK',
  urlVariable: 'ANTHROPIC_BEDROCK_MANTLE_BASE_URL',
  loginFix:
    'Sign in to AWS, in a workflow with aws-actions/configure-aws-credentials, and set AWS_REGION. The role needs bedrock-mantle:CreateInference.',
  defaultUrl: (env) => findRegion(env) && `https://bedrock-mantle.${findRegion(env) ?? ''}.api.aws/anthropic`,
  connect: async (endpoint, timeoutMs) => {
    const { apiKey, env, name } = endpoint;
    const { AnthropicBedrockMantle } = await import('@anthropic-ai/bedrock-sdk/mantle-client');
    const options = { ...cloudOptions(endpoint, timeoutMs), awsRegion: findRegion(env), apiKey: apiKey ?? null };
    if (OLDER_MODEL.test(name)) options.defaultHeaders['anthropic-version'] = '2023-06-01';
    const chain = apiKey === undefined && (await import('./aws-login.js')).fromNodeProviderChain();
    if (chain) await requireSignIn(options.awsRegion ? chain() : Promise.reject(new Error('no region')), endpoint);
    const sdk = new AnthropicBedrockMantle({
      ...options,
      providerChainResolver: chain ? () => Promise.resolve(chain) : null,
    });
    const { send } = connectMessages(sdk, {
      ...endpoint,
      name: name.replace(/^(claude-.*?)(-\d{8})?$/, 'anthropic.$1'),
    });
    // It has no structured output. Each question's instructions ask for the same JSON.
    return { send: (request, signal) => send({ ...request, schema: undefined }, signal) };
  },
};
