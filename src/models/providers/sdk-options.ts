import { createFetch } from '../../fetch.js';
import { type Endpoint, SDK_TIMEOUT_MS } from '../model.js';

const SECRET_HEADERS = ['authorization', 'x-api-key', 'x-amz-security-token'];

/** The token of a bearer, the key id of an AWS signature, or else the whole value. */
function findSecret(value: string): string {
  return /^(?:Bearer |AWS4\S+ Credential=)([^/\s]\S*?)(?:\/\d{8}\/|$)/.exec(value)?.[1] ?? value;
}

/** What every SDK is given. Its `fetch` notes the credentials that it sends, since a server's error may quote them. */
export function sdkOptions(
  { baseUrl, secrets }: Endpoint,
  timeoutMs: number,
): { baseURL: string; fetch: typeof fetch; maxRetries: number; timeout: number } {
  const send = createFetch(timeoutMs);
  return {
    baseURL: baseUrl,
    fetch: (url, init) => {
      const headers = new Headers(init?.headers);
      for (const value of SECRET_HEADERS.flatMap((name) => headers.get(name) ?? [])) secrets.add(findSecret(value));
      return send(url, init);
    },
    // An SDK would retry a spend limit, and would wait out any retry-after. `ModelClient` retries in its place.
    maxRetries: 0,
    timeout: SDK_TIMEOUT_MS,
  };
}
