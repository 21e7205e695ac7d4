// A pull request's files: from the checkout where that is safe and there is one, and else over the API.
import type { Sources } from '../commands/job.js';
import { UserError } from '../errors.js';
import { commitsOf, commitsOverApi, withToken } from '../github/commits.js';
import type { PullRequest } from '../github/event.js';
import { ApiObjects } from '../github/snapshot.js';
import { Git } from '../repo/git.js';
import { GitObjects } from '../repo/objects.js';
import type { Runner } from './job.js';
import { info } from './log.js';

async function fromCheckout(pull: PullRequest, { env, inputs, serverUrl, signal }: Runner): Promise<Sources> {
  const git = await Git.open(env.GITHUB_WORKSPACE ?? '.', withToken(env, serverUrl, inputs.githubToken), '');
  const commits = await commitsOf(git, pull);
  const objects = new GitObjects(git);
  const [base, head] = await Promise.all([objects.snapshot(commits.base), objects.snapshot(commits.head)]);
  return { base, head, host: pull.outsider ? undefined : { root: git.root, env, signal } };
}

async function overApi(pull: PullRequest, { github }: Runner): Promise<Sources> {
  const commits = await commitsOverApi(github(), pull);
  const objects = new ApiObjects(github());
  const [base, head] = await Promise.all([objects.snapshot(commits.base), objects.snapshot(commits.head)]);
  return { base, head };
}

/** Under a privileged event nothing of the pull request reaches the disk. */
export async function sourcesOf(pull: PullRequest, privileged: boolean, runner: Runner): Promise<Sources> {
  if (privileged) return { ...(await overApi(pull, runner)), privileged };
  try {
    return await fromCheckout(pull, runner);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    info(`The files are read over the API. ${error.message}`);
    return { ...(await overApi(pull, runner)), needsCheckout: !pull.outsider };
  }
}
