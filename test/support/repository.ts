import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { tempFolder } from './cleanup.js';

/** A file's text or bytes, a symlink, or null to delete it. */
export type Files = Record<string, string | Buffer | { link: string } | null>;

export const BARE_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null' };

export class Repository {
  readonly folder = tempFolder();

  constructor(files?: Files) {
    this.git('init', '--quiet', '--initial-branch=main');
    if (files) this.commit(files);
  }

  git(...args: string[]): string {
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'gc.auto=0'];
    const options = { cwd: this.folder, env: BARE_ENV, stdio: 'pipe', encoding: 'utf8', maxBuffer: 2 ** 28 } as const;
    return execFileSync('git', [...identity, ...args], options).trim();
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
    this.write(files).git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message', 'Change');
    return this.git('rev-parse', 'HEAD');
  }

  /** Commits to a branch, which starts from the current commit if it is new, and stays on it. */
  commitOn(branch: string, files: Files): string {
    this.git('checkout', '--quiet', ...(this.git('branch', '--list', branch) ? [] : ['-b']), branch);
    return this.commit(files);
  }

  /** The commit that GitHub makes to test a pull request. */
  testMerge(branch: string): string {
    this.git('checkout', '--quiet', '--detach', 'main');
    this.git('merge', '--quiet', '--no-ff', '--no-edit', branch);
    this.git('update-ref', 'refs/pull/7/merge', 'HEAD');
    return this.git('rev-parse', 'HEAD');
  }

  /** What actions/checkout leaves by default: one commit, with no history. */
  shallowCheckout(commit: string): Repository {
    const clone = new Repository();
    clone.git('remote', 'add', 'origin', pathToFileURL(this.folder).href);
    clone.git('fetch', '--quiet', '--depth=1', 'origin', commit);
    clone.git('checkout', '--quiet', '--detach', commit);
    return clone;
  }
}
