// A pull request's files: from the checkout where that is safe and there is one, and else over the API.
import type { Sources } from '../change/sources.js';
import { UserError } from '../errors.js';
import {
  bring,
  type Commits,
  findCommits,
  commitsOverApi,
  findMergeBase,
  findMergeBaseOverApi,
  withToken,
} from '../github/commits.js';
import type { PullRequest } from '../github/event.js';
import { ApiObjects } from '../github/snapshot.js';
import { Git } from '../repo/git.js';
import { GitObjects } from '../repo/objects.js';
import type { Snapshot } from '../repo/snapshot.js';
import type { Runner } from './job.js';
import { info } from './log.js';

export type Sides = Pick<Sources, 'base' | 'head'>;

export interface PullSources extends Sources {
  /**
   * Reads the merge base and the head commit, which GitHub shows the diff of. Undefined where they have the same files
   * as `base` and `head`.
   */
  readOwnDiff: () => Promise<Sides | undefined>;
}

interface Reader {
  snapshot: (commit: string) => Promise<Snapshot>;
  findMergeBase: (commits: Commits) => Promise<string>;
  fetch?: (commits: Commits) => Promise<void>;
}

async function readCommits(compared: Commits, { headSha }: PullRequest, reader: Reader): Promise<PullSources> {
  const read = async (commits: Commits): Promise<Sides> => {
    const [base, head] = await Promise.all([reader.snapshot(commits.base), reader.snapshot(commits.head)]);
    return { base, head };
  };
  const readOwnDiff = async (): Promise<Sides | undefined> => {
    if (compared.head === headSha) return undefined;
    const own = { base: await reader.findMergeBase({ base: compared.base, head: headSha }), head: headSha };
    if (own.base === compared.base) return undefined;
    await reader.fetch?.(own);
    return read(own);
  };
  return { ...(await read(compared)), readOwnDiff };
}

async function fromCheckout(
  pull: PullRequest,
  { env, inputs, serverUrl, signal, github }: Runner,
): Promise<PullSources> {
  const git = await Git.open(env.GITHUB_WORKSPACE ?? '.', withToken(env, serverUrl, inputs.githubToken), '');
  const objects = new GitObjects(git);
  const sources = await readCommits(await findCommits(git, pull), pull, {
    snapshot: (commit) => objects.snapshot(commit),
    // One request spares a shallow clone the whole history.
    findMergeBase: async (commits) =>
      (await git.isShallow())
        ? findMergeBaseOverApi(github(), commits).catch(() => findMergeBase(git, commits))
        : findMergeBase(git, commits),
    fetch: ({ base, head }) => bring(git, base, head),
  });
  return { ...sources, host: pull.outsider ? undefined : { root: git.root, env, signal } };
}

async function overApi(pull: PullRequest, { github }: Runner): Promise<PullSources> {
  const objects = new ApiObjects(github());
  return readCommits(await commitsOverApi(github(), pull), pull, {
    snapshot: (commit) => objects.snapshot(commit),
    findMergeBase: (commits) => findMergeBaseOverApi(github(), commits),
  });
}

/** Under a privileged event nothing of the pull request reaches the disk. */
export async function readSources(pull: PullRequest, privileged: boolean, runner: Runner): Promise<PullSources> {
  if (privileged) return { ...(await overApi(pull, runner)), privileged };
  try {
    return await fromCheckout(pull, runner);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    info(`The files are read over the API. ${error.message}`);
    return { ...(await overApi(pull, runner)), needsCheckout: !pull.outsider };
  }
}
