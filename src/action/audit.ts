// The modes that need no pull request.
import { context } from '@actions/github';
import type { Sources } from '../change/sources.js';
import { audit } from '../commands/audit.js';
import { openReports } from '../commands/report.js';
import { UserError } from '../errors.js';
import { ApiObjects } from '../github/snapshot.js';
import { conserveMemory } from '../process.js';
import { Git } from '../repo/git.js';
import { GitObjects } from '../repo/objects.js';
import { deliver } from './deliver.js';
import { onRunner, type Runner } from './job.js';

/** The commit that the workflow runs on, whatever else is checked out. Its commands run only on the default branch. */
async function ownCommit({ env, signal, github }: Runner): Promise<Sources> {
  const trusted =
    context.eventName === 'schedule' ||
    context.ref === `refs/heads/${String(context.payload.repository?.default_branch)}`;
  const git = await Git.open(env.GITHUB_WORKSPACE ?? '.', env).catch(() => undefined);
  const local = git && (await git.resolveCommit(context.sha)) !== undefined ? git : undefined;
  const files = await (local ? new GitObjects(local) : new ApiObjects(github())).snapshot(context.sha);
  return {
    base: files,
    head: files,
    host: trusted && local ? { root: local.root, env, signal } : undefined,
    needsCheckout: trusted && !local,
  };
}

export async function runAudit(runner: Runner): Promise<void> {
  conserveMemory();
  const choices = runner.inputs.audit;
  const report = await onRunner(runner, { sources: () => ownCommit(runner) }, (job) => audit(job, choices));
  await deliver(report, runner.temp, !choices.shard);
}

export async function runReport({ inputs: { reports }, env, temp }: Runner): Promise<void> {
  if (reports.length === 0)
    throw new UserError('With "mode: report", set the input "reports" to the saved reports, or their folder.');
  await deliver(openReports(reports, env.GITHUB_WORKSPACE ?? '.'), temp, true);
}
