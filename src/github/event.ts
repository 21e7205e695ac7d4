import * as z from 'zod';
import { UserError } from '../errors.js';

const sha = z.string().regex(/^[0-9a-f]{40,64}$/);
const side = z.object({
  sha,
  repo: z.object({ full_name: z.string().optional(), fork: z.boolean().optional() }).nullish(),
});
const pullRequest = z.object({
  number: z.int(),
  base: side,
  head: side,
  user: z.object({ login: z.string() }).nullish(),
});

/** What GitHub says about the run. */
export interface RunContext {
  eventName: string;
  payload: Record<string, unknown>;
  sha: string;
  actor: string;
}

export interface PullRequest {
  number: number;
  /** The tip of the base branch at some recent time. It can be stale. */
  baseSha: string;
  headSha: string;
  /** The commit that the job runs on: as a rule, GitHub's test merge of head into base. */
  runSha: string;
  /** GitHub gives a fork's and Dependabot's runs no secrets, and a token that cannot write. */
  secretsWithheld: boolean;
}

export type Trigger = { kind: 'pull-request'; pull: PullRequest } | { kind: 'merge-group' };

export function triggerOf({ eventName, payload, sha: runSha, actor }: RunContext): Trigger {
  if (eventName === 'merge_group') return { kind: 'merge-group' };
  if (eventName !== 'pull_request') {
    throw new UserError(`bleedcheck does not run on the "${eventName}" event. Use "on: [pull_request, merge_group]".`);
  }
  const { data } = pullRequest.safeParse(payload.pull_request, { jitless: true });
  if (!data)
    throw new UserError('The event has no pull request with a number, a base and a head. Check GITHUB_EVENT_PATH.');
  const { number, base, head, user } = data;
  const fork = head.repo?.full_name !== base.repo?.full_name;
  const secretsWithheld = fork || [actor, user?.login].includes('dependabot[bot]');
  return { kind: 'pull-request', pull: { number, baseSha: base.sha, headSha: head.sha, runSha, secretsWithheld } };
}
