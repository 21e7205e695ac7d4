import { context } from '@actions/github';
import { blankReport, check } from '../commands/check.js';
import type { Sources } from '../commands/job.js';
import { githubClient } from '../github/client.js';
import { StickyComment } from '../github/comment.js';
import { commitsOf, withToken } from '../github/commits.js';
import { type PullRequest, triggerOf } from '../github/event.js';
import { NO_STORE } from '../models/store.js';
import { Git } from '../repo/git.js';
import { GitObjects } from '../repo/objects.js';
import { progressDisplay } from '../report/progress.js';
import type { Environment } from '../subprocess.js';
import { deliver, post } from './deliver.js';
import { readInputs } from './inputs.js';
import { info, warn } from './log.js';
import { TrialCache } from './trial-cache.js';

const PROGRESS_EVERY_MS = 10_000;
const QUEUED = 'Each pull request passed before it was queued, and measuring it again would eject good ones by chance.';

async function sourcesOf(pull: PullRequest, env: Environment, token: string, signal: AbortSignal): Promise<Sources> {
  const fix = 'Add a step with "uses: actions/checkout" before this one.';
  const git = await Git.open(env.GITHUB_WORKSPACE ?? '.', withToken(env, context.serverUrl, token), fix);
  const commits = await commitsOf(git, pull);
  const objects = new GitObjects(git);
  const [base, head] = await Promise.all([objects.snapshot(commits.base), objects.snapshot(commits.head)]);
  return { base, head, host: pull.secretsWithheld ? undefined : { root: git.root, env, signal } };
}

/** @param temp a folder that lasts as long as the job */
export async function run(env: Environment, temp: string, signal: AbortSignal): Promise<void> {
  const { settings, githubToken, commentKey, cache, access } = readInputs(env);
  const trigger = triggerOf(context);
  if (trigger.kind === 'merge-group') return deliver(blankReport({ verdict: 'skipped', reason: QUEUED }), temp);

  const { pull } = trigger;
  const trials = cache ? new TrialCache(env, temp, commentKey) : undefined;
  const progress = progressDisplay(PROGRESS_EVERY_MS, info);
  const report = await check({
    settings,
    sources: () => sourcesOf(pull, env, githubToken, signal),
    access,
    openStore: async () => (await trials?.open()) ?? NO_STORE,
    secretsWithheld: pull.secretsWithheld,
    repeat: (command, head) => `git fetch origin ${head ?? ''} && ${command}`,
    now: Date.now,
    signal,
    onProgress: progress.update,
    warn,
  }).finally(progress.stop);

  // The trials come first: a cancelled job has only seconds left.
  if (report.usage.calls > 0) await trials?.save();
  await deliver(report, temp);
  const mode = report.setup?.comment ?? settings.overrides.comment ?? 'always';
  if (mode === 'never' || signal.aborted) return;
  const repository = { api: githubClient(githubToken, context.apiUrl), ...context.repo };
  await post(report, mode, new StickyComment(repository, pull.number, commentKey), pull.secretsWithheld);
}
