/** Node's own `fetch` ends a request that has been silent for this long. */
const NODE_TIMEOUT_MS = 300_000;

/** A `fetch` that waits at least this long for a response. Loading undici is slow, so Node's own serves where it can. */
export async function fetchWaiting(ms: number): Promise<typeof fetch> {
  if (ms <= NODE_TIMEOUT_MS) return fetch;
  const undici = await import('undici');
  const dispatcher = new undici.Agent({ headersTimeout: 0, bodyTimeout: 0 });
  const waiting: typeof undici.fetch = (url, init) => undici.fetch(url, { ...init, dispatcher });
  return waiting;
}
