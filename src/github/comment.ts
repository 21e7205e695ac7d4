import { type Repository, httpStatus } from './client.js';
import { canWrite, commandIn } from './command.js';
import { type CommentRecord, type RecordedResult, recordIn, recordLine } from './record.js';

const ACTIONS_BOT = 'github-actions[bot]';
const RESULT_FOLLOWS = '<!-- result -->';

interface Comment {
  id: number;
  body?: string;
  updated_at?: string;
  user: { login: string } | null;
}

export interface Content {
  record: CommentRecord;
  /** What was done about the result, such as who accepted it. It stands above the result. */
  banner: string;
  result: string;
}

export interface Posted extends Partial<Pick<Content, 'record'>>, Pick<Content, 'result'> {
  id: number;
}

/** The one comment that bleedcheck keeps on a pull request for a `comment-key`. */
export class StickyComment {
  private readonly marker: string;
  private person: Promise<string | undefined> | undefined;

  constructor(
    private readonly repository: Repository,
    private readonly pull: number,
    key: string,
  ) {
    this.marker = `<!-- bleedcheck:${key} -->`;
  }

  /** The record is read from the second line alone, which no quoted text can reach. */
  async read(): Promise<Posted | undefined> {
    const { api, owner, repo } = this.repository;
    const all = await api.paginate(api.issues.listComments, { owner, repo, issue_number: this.pull, per_page: 100 });
    const own = await this.ownAmong(all.filter(({ body }) => body?.startsWith(this.marker)));
    if (!own) return undefined;
    const lines = (own.body ?? '').split(/\r?\n/);
    const record = recordIn(lines[1] ?? '');
    if (record?.finding) {
      record.finding.since ??= own.updated_at;
      await this.dropUnfounded(record.finding, all);
    }
    return { id: own.id, record, result: lines.slice(lines.indexOf(RESULT_FOLLOWS) + 1).join('\n') };
  }

  async write({ record, banner, result }: Content, existing: Posted | undefined): Promise<void> {
    const { api, owner, repo } = this.repository;
    const body = [this.marker, recordLine(record), ...(banner === '' ? [] : [banner, '']), RESULT_FOLLOWS, result].join(
      '\n',
    );
    if (existing) await api.issues.updateComment({ owner, repo, comment_id: existing.id, body });
    else await api.issues.createComment({ owner, repo, issue_number: this.pull, body });
  }

  /**
   * Other workflows post under the same name, and one might repeat a stranger's text. So a command counts only while its
   * own comment stands, and its author can write. Deleting that comment therefore takes the command back.
   */
  private async dropUnfounded(finding: RecordedResult, all: readonly Comment[]): Promise<void> {
    for (const [key, name] of [
      ['accepted', 'accept'],
      ['measured', 'run'],
    ] as const) {
      const claim = finding[key];
      if (!claim) continue;
      const source = all.find(({ id, user }) => id === claim.commentId && user?.login === claim.by);
      // A fork's token may not be allowed to ask. The check that was made when the record was written then stands.
      const allowed = (): Promise<boolean> =>
        canWrite(this.repository, claim.by).catch((error: unknown) => {
          if (httpStatus(error) === 403) return true;
          throw error;
        });
      if (commandIn(source?.body ?? '')?.name !== name || !(await allowed())) finding[key] = undefined;
    }
  }

  /** Anyone can paste the marker, so the author counts too. */
  private async ownAmong(marked: readonly Comment[]): Promise<Comment | undefined> {
    const by = (login: string | undefined): Comment | undefined => marked.find(({ user }) => user?.login === login);
    if (marked.length === 0) return undefined;
    // Only a person's token can ask who it is. An app's, such as the workflow's own, is refused.
    this.person ??= this.repository.api.users.getAuthenticated({ request: { retries: 0 } }).then(
      ({ data }) => data.login,
      () => undefined,
    );
    const person = await this.person;
    if (person !== undefined) return by(person);
    return by(ACTIONS_BOT) ?? by(await this.appLogin());
  }

  private async appLogin(): Promise<string> {
    try {
      const { viewer } = await this.repository.api.graphql<{ viewer: { login: string } }>('{ viewer { login } }');
      return viewer.login.replace(/(\[bot\])?$/, '[bot]');
    } catch {
      return ACTIONS_BOT;
    }
  }
}
