import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { tempFolder } from './cleanup.js';

/** A file's text or bytes, a symlink, or null to delete it. */
export type Files = Record<string, string | Buffer | { link: string } | null>;

export const BARE_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null' };

const SETTINGS = [
  'user.name=test',
  'user.email=test@example.invalid',
  'gc.auto=0',
  // Every commit, merge and fetch would start one more process.
  'maintenance.auto=false',
].flatMap((setting) => ['-c', setting]);
const COMMIT = [
  ['add', '--all'],
  ['commit', '--quiet', '--allow-empty', '--message', 'Change'],
];
const HEAD = ['rev-parse', 'HEAD'];

const quote = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

function toScript(commands: string[][]): string {
  return commands.map((args) => ['git', ...SETTINGS, ...args].map(quote).join(' ')).join(' && ');
}

export class Repository {
  readonly folder = tempFolder();
  private branches = new Set(['main']);

  /** @param from the files of the first commit, or a repository to copy */
  constructor(from?: Files | Repository) {
    if (from instanceof Repository) {
      cpSync(from.folder, this.folder, { recursive: true, verbatimSymlinks: true });
      this.branches = new Set(from.branches);
      return;
    }
    const init = ['init', '--quiet', '--template=', '--initial-branch=main'];
    this.write(from ?? {}).gitAll(init, ...(from ? COMMIT : []));
  }

  git(...args: string[]): string {
    return this.execute('git', [...SETTINGS, ...args]);
  }

  /** Runs several git commands from one shell, since a test's large process is slow to fork. */
  private gitAll(...commands: string[][]): string {
    return this.execute('sh', ['-c', toScript(commands)]);
  }

  private execute(program: string, args: string[]): string {
    const options = { cwd: this.folder, env: BARE_ENV, stdio: 'pipe', encoding: 'utf8', maxBuffer: 2 ** 28 } as const;
    return execFileSync(program, args, options).trim();
  }

  write(files: Files): this {
    for (const [path, content] of Object.entries(files)) {
      const file = join(this.folder, path);
      rmSync(file, { force: true, recursive: true });
      if (content === null) continue;
      mkdirSync(dirname(file), { recursive: true });
      if (typeof content === 'object' && 'link' in content) symlinkSync(content.link, file);
      else writeFileSync(file, content);
    }
    return this;
  }

  commit(files: Files): string {
    return this.write(files).gitAll(...COMMIT, HEAD);
  }

  /** Makes a commit for each change, one a day from 1 March 2026, with the subjects "Change 1" and so on. */
  commitDaily(changes: readonly Files[]): string[] {
    return changes.map((files, index) => {
      const date = new Date(Date.UTC(2026, 2, 1 + index, 12)).toISOString();
      const commit = ['commit', '--quiet', '--allow-empty', '--message', `Change ${index + 1}`];
      const script = toScript([['add', '--all'], commit, HEAD]);
      return this.write(files).execute('sh', ['-c', `export GIT_COMMITTER_DATE=${date}; ${script}`]);
    });
  }

  /** Commits to a branch, which starts from the current commit if it is new, and stays on it. */
  commitOn(branch: string, files: Files): string {
    if (this.branches.has(branch)) {
      this.git('checkout', '--quiet', branch);
      return this.commit(files);
    }
    this.branches.add(branch);
    return this.write(files).gitAll(['checkout', '--quiet', '-b', branch], ...COMMIT, HEAD);
  }

  /** The commit that GitHub makes to test a pull request. */
  testMerge(branch: string): string {
    const output = this.gitAll(
      ['checkout', '--quiet', '--detach', 'main'],
      ['merge', '--quiet', '--no-ff', '--no-edit', branch],
      ['update-ref', 'refs/pull/7/merge', 'HEAD'],
      HEAD,
    );
    // A merge names the files that both sides changed, even when it is quiet.
    return output.slice(output.lastIndexOf('\n') + 1);
  }

  /** What actions/checkout leaves by default: one commit, with no history. */
  shallowCheckout(commit: string): Repository {
    const clone = new Repository();
    clone.gitAll(
      ['remote', 'add', 'origin', pathToFileURL(this.folder).href],
      ['fetch', '--quiet', '--depth=1', 'origin', commit],
      ['checkout', '--quiet', '--detach', commit],
    );
    return clone;
  }
}
