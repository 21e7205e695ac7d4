import type { Repository } from './client.js';

const ACTIONS_BOT = 'github-actions[bot]';

interface Comment {
  id: number;
  body?: string;
  user: { login: string } | null;
}

/** The one comment that bleedcheck keeps on a pull request for a `comment-key`. */
export class StickyComment {
  private readonly marker: string;

  constructor(
    private readonly repository: Repository,
    private readonly pull: number,
    key: string,
  ) {
    this.marker = `<!-- bleedcheck:${key} -->`;
  }

  /** @param create false to only bring an existing comment up to date */
  async write(markdown: string, create: boolean): Promise<void> {
    const { api, owner, repo } = this.repository;
    const body = `${this.marker}\n${markdown}`;
    const existing = await this.find();
    if (existing) await api.issues.updateComment({ owner, repo, comment_id: existing.id, body });
    else if (create) await api.issues.createComment({ owner, repo, issue_number: this.pull, body });
  }

  /** Anyone can paste the marker, so the author counts too. */
  private async find(): Promise<Comment | undefined> {
    const { api, owner, repo } = this.repository;
    const all = await api.paginate(api.issues.listComments, { owner, repo, issue_number: this.pull, per_page: 100 });
    const marked = all.filter(({ body }) => body?.startsWith(this.marker));
    const by = (login: string | undefined): Comment | undefined => marked.find(({ user }) => user?.login === login);
    if (marked.length === 0) return undefined;
    // Only a person's token can ask who it is. An app's, such as the workflow's own, is refused.
    const person = await api.users.getAuthenticated({ request: { retries: 0 } }).catch(() => undefined);
    if (person) return by(person.data.login);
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
