import { type Repository, httpStatus } from './client.js';
import { canWrite, parseCommand } from './command.js';
import { type CommentRecord, type RecordedResult, parseRecordLine, formatRecordLine } from './record.js';

const ACTIONS_BOT = 'github-actions[bot]';
const RESULT_FOLLOWS = '<!-- result -->';

interface IssueComment {
  id: number;
  body?: string;
  updated_at?: string;
  user: { login: string } | null;
}

export interface CommentContent {
  record: CommentRecord;
  /** Shown above the result: for example, who accepted it. */
  banner: string;
  result: string;
}

export interface PostedComment extends Partial<Pick<CommentContent, 'record'>>, Pick<CommentContent, 'result'> {
  id: number;
}

/** The one comment that bleedcheck keeps on a pull request for a `comment-key`. */
export class StickyComment {
  private readonly marker: string;
  private userLogin: Promise<string | undefined> | undefined;

  constructor(
    private readonly repository: Repository,
    private readonly pull: number,
    key: string,
  ) {
    this.marker = `<!-- bleedcheck:${key} -->`;
  }

  /** Reads the record only from the second line, where quoted text can never appear. */
  async read(): Promise<PostedComment | undefined> {
    const { api, owner, repo } = this.repository;
    const all = await api.paginate(api.issues.listComments, { owner, repo, issue_number: this.pull, per_page: 100 });
    const own = await this.findOwnComment(all.filter(({ body }) => body?.startsWith(this.marker)));
    if (!own) return undefined;
    const lines = (own.body ?? '').split(/\r?\n/);
    const record = parseRecordLine(lines[1] ?? '');
    if (record?.finding) {
      record.finding.since ??= own.updated_at;
      await this.dropUnverifiedCommands(record.finding, all);
    }
    return { id: own.id, record, result: lines.slice(lines.indexOf(RESULT_FOLLOWS) + 1).join('\n') };
  }

  async write({ record, banner, result }: CommentContent, existing: PostedComment | undefined): Promise<void> {
    const { api, owner, repo } = this.repository;
    const body = [
      this.marker,
      formatRecordLine(record),
      ...(banner === '' ? [] : [banner, '']),
      RESULT_FOLLOWS,
      result,
    ].join('\n');
    if (existing) await api.issues.updateComment({ owner, repo, comment_id: existing.id, body });
    else await api.issues.createComment({ owner, repo, issue_number: this.pull, body });
  }

  /**
   * Drops the recorded commands that cannot be verified. Other workflows post under the same bot name and might echo an
   * outsider's text, so a command counts only while its comment exists and its author has write access. Deleting that
   * comment revokes the command.
   */
  private async dropUnverifiedCommands(recorded: RecordedResult, all: readonly IssueComment[]): Promise<void> {
    for (const [key, name] of [
      ['accepted', 'accept'],
      ['measured', 'run'],
    ] as const) {
      const claim = recorded[key];
      if (!claim) continue;
      const source = all.find(({ id, user }) => id === claim.commentId && user?.login === claim.by);
      // A fork's token may not be allowed to query permissions. Then trust the check made when the record was written.
      const allowed = (): Promise<boolean> =>
        canWrite(this.repository, claim.by).catch((error: unknown) => {
          if (httpStatus(error) === 403) return true;
          throw error;
        });
      if (parseCommand(source?.body ?? '')?.name !== name || !(await allowed())) recorded[key] = undefined;
    }
  }

  /** Anyone can paste the marker, so the comment's author must match too. */
  private async findOwnComment(marked: readonly IssueComment[]): Promise<IssueComment | undefined> {
    const findByAuthor = (login: string | undefined): IssueComment | undefined =>
      marked.find(({ user }) => user?.login === login);
    if (marked.length === 0) return undefined;
    // This works only for a personal token. App tokens, including the workflow's, are refused.
    this.userLogin ??= this.repository.api.users.getAuthenticated({ request: { retries: 0 } }).then(
      ({ data }) => data.login,
      () => undefined,
    );
    const userLogin = await this.userLogin;
    if (userLogin !== undefined) return findByAuthor(userLogin);
    return findByAuthor(ACTIONS_BOT) ?? findByAuthor(await this.fetchAppLogin());
  }

  private async fetchAppLogin(): Promise<string> {
    try {
      const { viewer } = await this.repository.api.graphql<{ viewer: { login: string } }>('{ viewer { login } }');
      return viewer.login.replace(/(\[bot\])?$/, '[bot]');
    } catch {
      return ACTIONS_BOT;
    }
  }
}
