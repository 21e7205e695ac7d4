import { sendJson, serve } from './server.js';

/** The Actions cache service, in its first version: reserve an entry, upload it, and find the newest by prefix. */
export async function cacheServer(): Promise<Record<string, string>> {
  const entries: { key: string; version: string; archive?: Buffer }[] = [];
  const origin = await serve((request, body, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', origin);
    const entry = entries[Number(pathname.split('/').at(-1)) - 1];
    if (pathname.startsWith('/archives/')) return response.end(entry?.archive);
    if (entry && request.method === 'PATCH') entry.archive = body;
    if (entry) return response.writeHead(204).end();
    if (request.method === 'POST') {
      return sendJson(response, 201, {
        cacheId: entries.push(JSON.parse(body.toString()) as (typeof entries)[number]),
      });
    }
    const prefixes = searchParams.get('keys')?.split(',') ?? [];
    const found = entries.findLastIndex(
      ({ key, version }) =>
        version === searchParams.get('version') && prefixes.some((prefix) => key.startsWith(prefix)),
    );
    if (found === -1) return response.writeHead(204).end();
    return sendJson(response, 200, {
      cacheKey: entries[found]?.key,
      archiveLocation: `${origin}/archives/${found + 1}`,
    });
  });
  return { ACTIONS_CACHE_URL: `${origin}/`, ACTIONS_RUNTIME_TOKEN: 'dummy-runtime-token' };
}
