// Node's own `fetch` ignores the proxy variables. This one reads them by the same rule as the client of the Actions cache.
import { getProxyUrl } from '@actions/http-client/lib/proxy';
import type { Dispatcher } from 'undici';
import { getOrCreate } from './collections.js';

/** Node's own `fetch` ends a request that has been silent for this long. */
const NODE_TIMEOUT_MS = 300_000;
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

/** Loading undici is slow, so Node's own `fetch` serves where it can. @param timeoutMs how long it must wait for a response */
export function createFetch(timeoutMs = 0): typeof fetch {
  const dispatchers = new Map<string | undefined, Dispatcher>();
  return async (url, init) => {
    const proxy = getProxyUrl(new URL(url instanceof Request ? url.url : url))?.href;
    if (proxy === undefined && timeoutMs <= NODE_TIMEOUT_MS) return fetch(url, init);
    const undici = await import('undici');
    const dispatcher = getOrCreate(dispatchers, proxy, () =>
      proxy === undefined ? new undici.Agent(NO_TIMEOUTS) : new undici.ProxyAgent({ ...NO_TIMEOUTS, uri: proxy }),
    );
    return undici.fetch(url, { ...init, dispatcher });
  };
}
