// Claude on Google Cloud's Vertex AI.
import type { Environment } from '../../subprocess.js';
import { MissingKeyError } from '../failure.js';
import { CLOUD, cloudOptions, requireSignIn } from './cloud.js';
import { connectMessages } from './messages.js';
import type { ApiProvider } from './provider.js';

const HOSTS: Record<string, string> = { global: 'aiplatform', us: 'aiplatform.us.rep', eu: 'aiplatform.eu.rep' };

function findRegion(env: Environment): string {
  return [env.CLOUD_ML_REGION].find(Boolean) ?? 'global';
}

export const vertex: ApiProvider = {
  ...CLOUD,
  serves: 'Claude on Google Cloud',
  keyVariable: 'CLOUDSDK_AUTH_ACCESS_TOKEN',
  urlVariable: 'ANTHROPIC_VERTEX_BASE_URL',
  loginFix:
    'Sign in to Google Cloud, in a workflow with google-github-actions/auth and its project_id. The account needs roles/aiplatform.user.',
  defaultUrl: (env) => `https://${HOSTS[findRegion(env)] ?? `${findRegion(env)}-aiplatform`}.googleapis.com/v1`,
  connect: async (endpoint, timeoutMs) => {
    const { env, name, loginFix = '' } = endpoint;
    const projectId = [env.ANTHROPIC_VERTEX_PROJECT_ID, env.GOOGLE_CLOUD_PROJECT, env.GCLOUD_PROJECT].find(Boolean);
    if (projectId === undefined)
      throw new MissingKeyError(`There is no Google Cloud project: set ANTHROPIC_VERTEX_PROJECT_ID. ${loginFix}`);
    const { signInToGoogle } = await import('./google-login.js');
    const authClient = await requireSignIn(signInToGoogle(endpoint.apiKey, projectId), endpoint);
    const { AnthropicVertex } = await import('@anthropic-ai/vertex-sdk');
    const sdk = new AnthropicVertex({
      ...cloudOptions(endpoint, timeoutMs),
      region: findRegion(env),
      projectId,
      authClient,
    });
    return connectMessages(sdk, { ...endpoint, name: name.replace(/-(\d{8})$/, '@$1') });
  },
};
