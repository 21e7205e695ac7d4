import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { errorMessage } from '../errors.js';
import { hash } from '../hash.js';
import { STORE_VERSION, type TrialStore } from '../models/store/entry.js';
import { FolderStore } from '../models/store/folder.js';
import type { Environment } from '../subprocess.js';
import { warn } from './log.js';

const FOLDER = 'bleedcheck-trials';

/**
 * The cache client knows an entry by its path from the workspace, which for the temp folder differs between runners.
 * The store cannot lie in the real workspace, where a pull request could commit trials of its own making.
 */
async function asWorkspace(folder: string, work: () => Promise<unknown>): Promise<void> {
  const [cwd, workspace = ''] = [process.cwd(), process.env.GITHUB_WORKSPACE];
  process.chdir(folder);
  process.env.GITHUB_WORKSPACE = process.cwd();
  try {
    await work();
  } finally {
    process.chdir(cwd);
    process.env.GITHUB_WORKSPACE = workspace;
  }
}

/** Carries the trial store from run to run in the Actions cache. */
export class TrialCache {
  private readonly name: string;
  private grown = false;

  /** @param owner tells apart the jobs that run side by side, since only the newest entry is restored */
  constructor(
    private readonly env: Environment,
    private readonly temp: string,
    owner: unknown,
  ) {
    this.name = `bleedcheck-trials-v${STORE_VERSION}-${hash(owner).slice(0, 8)}-`;
  }

  async open(): Promise<TrialStore> {
    await this.attempt('restored from', (cache) => cache.restoreCache([FOLDER], this.name, [this.name]));
    const store = new FolderStore(join(this.temp, FOLDER), Date.now, warn);
    return {
      open: (experiment) => {
        const { get, add } = store.open(experiment);
        return {
          get,
          add: (entry) => {
            this.grown = true;
            return add(entry);
          },
        };
      },
    };
  }

  /** Entries cannot be changed, so each run saves a new one, and the next run restores the newest. */
  async save(): Promise<void> {
    if (this.grown) await this.attempt('saved to', (cache) => cache.saveCache([FOLDER], this.name + randomUUID()));
  }

  private async attempt(
    action: string,
    work: (cache: typeof import('@actions/cache')) => Promise<unknown>,
  ): Promise<void> {
    // The client is large, so it is loaded only where the runner has a cache service.
    if (!this.env.ACTIONS_CACHE_URL && !this.env.ACTIONS_RESULTS_URL) return;
    try {
      const cache = await import('@actions/cache');
      await asWorkspace(this.temp, () => work(cache));
    } catch (error) {
      warn(
        `The trial store could not be ${action} the Actions cache (${errorMessage(error)}). A re-run will pay again.`,
      );
    }
  }
}
