import { type AuthClient, GoogleAuth, OAuth2Client } from 'google-auth-library';

/** Google's search for credentials, which ends at the metadata server, starts only where there is no access token. */
export async function signInToGoogle(accessToken: string | undefined, projectId: string): Promise<AuthClient> {
  const client =
    accessToken === undefined
      ? await new GoogleAuth({ projectId, scopes: 'https://www.googleapis.com/auth/cloud-platform' }).getClient()
      : new OAuth2Client({ credentials: { access_token: accessToken } });
  await client.getRequestHeaders();
  return client;
}
