import { sendJson, serve } from './server.js';

export interface GitHubServer {
  url: string;
  comments: { id: number; body: string; user: { login: string } }[];
  /** Whose token the action has. */
  viewer: string;
  readOnly: boolean;
}

/** The part of GitHub's API that the action uses, under the path that Enterprise Server has it at. */
export async function githubServer(): Promise<GitHubServer> {
  const github: GitHubServer = { url: '', comments: [], viewer: 'github-actions[bot]', readOnly: false };
  const origin = await serve((request, raw, response) => {
    const url = new URL(request.url ?? '', origin);
    const route = `${request.method ?? ''} ${url.pathname.replace('/api/v3', '').replace('/repos/acme/agent', '')}`;
    const refuse = (): void => sendJson(response, 403, { message: 'Resource not accessible by integration' });
    if (request.headers.authorization !== 'token dummy-github-token')
      return sendJson(response, 401, { message: 'Bad credentials' });

    if (route === 'GET /user')
      return github.viewer.endsWith('[bot]') ? refuse() : sendJson(response, 200, { login: github.viewer });
    if (route === 'POST /api/graphql') return sendJson(response, 200, { data: { viewer: { login: github.viewer } } });
    if (route === 'GET /issues/7/comments') {
      const [page, size] = [Number(url.searchParams.get('page') ?? 1), Number(url.searchParams.get('per_page') ?? 30)];
      url.searchParams.set('page', String(page + 1));
      const link = page * size < github.comments.length ? { link: `<${url.href}>; rel="next"` } : {};
      return sendJson(response, 200, github.comments.slice((page - 1) * size, page * size), link);
    }
    const edited = github.comments.find(({ id }) => route === `PATCH /issues/comments/${id}`);
    if (!edited && route !== 'POST /issues/7/comments') return sendJson(response, 404, { message: 'Not Found' });
    if (github.readOnly) return refuse();
    const { body } = JSON.parse(raw.toString()) as { body: string };
    if (body.length > 65_536) return sendJson(response, 422, { message: 'Body is too long' });
    if (edited) return sendJson(response, 200, Object.assign(edited, { body }));
    github.comments.push({ id: github.comments.length + 1, body, user: { login: github.viewer } });
    sendJson(response, 201, github.comments.at(-1));
  });
  github.url = `${origin}/api/v3`;
  return github;
}
