// The check of one pull request, as a job.
import { check } from '../commands/check.js';
import type { Job, Sources } from '../commands/job.js';
import { UserError } from '../errors.js';
import type { PullRequest } from '../github/event.js';
import { ApiObjects } from '../github/snapshot.js';
import { servesCommands } from '../github/workflows.js';
import type { Report } from '../report/report.js';
import { deliver } from './deliver.js';
import { onRunner, type Runner } from './job.js';
import { Notebook } from './notebook.js';
import { sourcesOf } from './sources.js';

/** `own` is the `pull_request` event, on which the pull request's author has no more rights than their own. */
export type Standing = 'own' | 'privileged' | 'dispatched';

async function canBeOrdered(
  { baseRef, defaultBranch }: PullRequest,
  { base }: Sources,
  { github, env }: Runner,
): Promise<boolean> {
  try {
    const files =
      defaultBranch === undefined || baseRef === defaultBranch
        ? base
        : await new ApiObjects(github()).snapshot(defaultBranch);
    return await servesCommands(files, env.GITHUB_ACTION_REPOSITORY);
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

export async function checkPull(
  pull: PullRequest,
  privileged: boolean,
  runner: Runner,
  own: Partial<Job>,
): Promise<Report> {
  let sources: Sources | undefined;
  const report = await onRunner(
    runner,
    {
      sources: async () => (sources = await sourcesOf(pull, privileged, runner)),
      secretsWithheld: pull.outsider && !privileged,
      ...own,
    },
    check,
  );
  const { setup, verdict, blocked } = report;
  const hasUse = blocked || (verdict !== 'clean' && verdict !== 'skipped');
  if (setup && sources && hasUse && setup.comment !== 'never')
    setup.commands = await canBeOrdered(pull, sources, runner);
  return report;
}

export async function runGate(pull: PullRequest, standing: Standing, runner: Runner): Promise<void> {
  const notebook = new Notebook(pull, runner);
  // Whoever starts a run by hand wants a measurement.
  const recall = standing === 'dispatched' ? undefined : (digest: string) => notebook.recall(digest);
  const checking = checkPull(pull, standing !== 'own', runner, { recall });
  // Whoever needs the comment later deals with a failure to read it.
  notebook.opening().catch(() => undefined);
  const report = await checking;
  await deliver(report, runner.temp);
  if (!runner.signal.aborted) await notebook.post(report, pull.outsider && standing === 'own');
}
