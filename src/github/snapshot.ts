// The files at a commit, over the API. Whole trees are read, since GitHub's lists of changed files stop at 3,000.
import { createHash } from 'node:crypto';
import pLimit from 'p-limit';
import { UserError } from '../errors.js';
import { type TreeEntry, TreeFiles } from '../repo/tree.js';
import { MAX_FILE_BYTES, type Snapshot, tooLarge } from '../repo/snapshot.js';
import { asking, type Repository } from './client.js';

const REQUESTS_AT_ONCE = 6;
/** The workflow's token has 1,000 requests an hour, so files are asked for together. */
const BLOBS_A_QUERY = 100;

interface Answer {
  repository: Record<string, { text?: string | null } | null>;
}

function isBlob(id: string, bytes: Buffer): boolean {
  return (
    createHash(id.length > 40 ? 'sha256' : 'sha1')
      .update(`blob ${bytes.length}\0`)
      .update(bytes)
      .digest('hex') === id
  );
}

export class ApiObjects {
  private readonly limit = pLimit(REQUESTS_AT_ONCE);
  private readonly trees = new Map<string, Promise<TreeEntry[]>>();
  private readonly sizes = new Map<string, number>();
  private readonly files = new TreeFiles((id, path, limited) => this.read(id, path, limited));
  private batch: { ids: string[]; texts: Promise<Answer['repository']> } | undefined;

  constructor(private readonly repository: Repository) {}

  /** @param commit or the name of a branch */
  async snapshot(commit: string): Promise<Snapshot> {
    return {
      commit,
      files: this.files.of(await asking("read the pull request's files", 'contents: read', this.tree(commit))),
    };
  }

  /** The folders that base and head share are listed once. */
  private tree(id: string): Promise<TreeEntry[]> {
    const entries = this.trees.get(id) ?? this.list(id);
    this.trees.set(id, entries);
    return entries;
  }

  /** A listing of over 100,000 entries is cut short, and is then made folder by folder. */
  private async list(id: string): Promise<TreeEntry[]> {
    const { api, owner, repo } = this.repository;
    const whole = (await this.limit(() => api.git.getTree({ owner, repo, tree_sha: id, recursive: '1' }))).data;
    const { tree, truncated } = whole.truncated
      ? (await this.limit(() => api.git.getTree({ owner, repo, tree_sha: id }))).data
      : whole;
    if (truncated)
      throw new UserError('A folder has more files than GitHub will list. Use "on: pull_request" with a checkout.');
    const entries = tree.map(async ({ path, mode, type, sha, size = 0 }): Promise<TreeEntry[]> => {
      this.sizes.set(sha, size);
      if (type !== 'tree') return [{ path, mode, id: sha }];
      return whole.truncated
        ? (await this.tree(sha)).map((entry) => ({ ...entry, path: `${path}/${entry.path}` }))
        : [];
    });
    return (await Promise.all(entries)).flat();
  }

  /** GraphQL gives text and not bytes. Where that is not the file exactly, the file is fetched by itself. */
  private async read(id: string, path: string, limited: boolean): Promise<Buffer> {
    const size = this.sizes.get(id) ?? 0;
    if (limited && size > MAX_FILE_BYTES) throw tooLarge(path, size);
    if (!this.batch || this.batch.ids.length === BLOBS_A_QUERY) this.batch = this.startBatch();
    this.batch.ids.push(id);
    const bytes = Buffer.from((await this.batch.texts)[`b${id}`]?.text ?? '');
    if (isBlob(id, bytes)) return bytes;
    const { api, owner, repo } = this.repository;
    const { data } = await asking(
      `read ${path}`,
      'contents: read',
      this.limit(() => api.git.getBlob({ owner, repo, file_sha: id })),
    );
    return Buffer.from(data.content, 'base64');
  }

  private startBatch(): NonNullable<ApiObjects['batch']> {
    const ids: string[] = [];
    const texts = new Promise(setImmediate).then(async () => {
      if (this.batch?.ids === ids) this.batch = undefined;
      const { api, owner, repo } = this.repository;
      const fields = [...new Set(ids)].map((id) => `b${id}: object(oid: "${id}") { ... on Blob { text } }`);
      const query = `query($owner: String!, $repo: String!) { repository(owner: $owner, name: $repo) { ${fields.join(' ')} } }`;
      const answer = await this.limit(() => api.graphql<Partial<Answer>>(query, { owner, repo })).catch(
        () => undefined,
      );
      return answer?.repository ?? {};
    });
    return { ids, texts };
  }
}
