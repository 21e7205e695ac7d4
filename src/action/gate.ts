// The check of one pull request, as a job.
import { loadTrustedConfig } from '../change/config.js';
import type { Sources } from '../change/sources.js';
import { check } from '../commands/check.js';
import type { CommentMode } from '../config/choices.js';
import { UserError } from '../errors.js';
import type { PullRequest } from '../github/event.js';
import { ApiObjects } from '../github/snapshot.js';
import { servesCommands } from '../github/workflows.js';
import type { Report } from '../report/report.js';
import type { Job } from '../run/job.js';
import { PullRequestComment } from './comment.js';
import { deliver } from './deliver.js';
import { onRunner, type Runner } from './job.js';
import { useOwnDiffLines } from './own-diff.js';
import { type PullSources, readSources } from './sources.js';

/** `own` is the `pull_request` event, on which the pull request's author has no more rights than their own. */
export type TriggerKind = 'own' | 'privileged' | 'dispatched';

async function acceptsSlashCommands(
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
  reading: Promise<PullSources>,
  runner: Runner,
  own: Partial<Job>,
): Promise<Report> {
  const report = await onRunner(runner, { sources: () => reading, ...own }, check);
  const { setup, verdict, blocked } = report;
  if (!setup) return report;
  const sources = await reading;
  const hasUse = blocked || (verdict !== 'clean' && verdict !== 'skipped');
  if (hasUse && setup.comment !== 'never') setup.commands = await acceptsSlashCommands(pull, sources, runner);
  // A cancelled job has only seconds left.
  if (!runner.signal.aborted) await useOwnDiffLines(report, sources);
  return report;
}

/** Undefined where no input sets it and the config cannot be read, which the check reports. */
async function readCommentMode(
  reading: Promise<Sources>,
  { inputs: { settings } }: Runner,
): Promise<CommentMode | undefined> {
  try {
    return settings.overrides.comment ?? (await loadTrustedConfig(await reading, settings)).config.value.comment;
  } catch {
    return undefined;
  }
}

/** The fix for an error or a cap is often in the config or the workflow. */
function adviseNewRun(report: Report): void {
  const { verdict, probes, setup } = report;
  const failed = verdict === 'unmeasured' && !setup?.keyWithheld;
  const capped =
    verdict === 'inconclusive' &&
    probes.some(
      (probe) =>
        probe.verdict === verdict && probe.seed !== null && probe.callsToSettle === null && probe.leftOut.length === 0,
    );
  if (failed || capped)
    report.reason +=
      ' After a change to the config or the workflow, push or update the branch: a re-run keeps the old ones.';
}

export async function runGate(pull: PullRequest, standing: TriggerKind, runner: Runner): Promise<void> {
  const notebook = new PullRequestComment(pull, runner);
  const readOnly = pull.outsider && standing === 'own';
  const reading = readSources(pull, standing !== 'own', runner);
  const commentMode = readCommentMode(reading, runner);
  // Whoever needs the comment later deals with a failure to read it.
  commentMode.then((mode) => (mode && mode !== 'never' ? notebook.readAtStart() : undefined)).catch(() => undefined);
  // Under `comment: never`, only a command can have left a record.
  const recall: Job['findOverride'] = async (digest) =>
    (await commentMode) !== 'never' || (await acceptsSlashCommands(pull, await reading, runner))
      ? notebook.recall(digest)
      : undefined;

  // Whoever starts a run by hand wants a measurement.
  const byHand = standing === 'dispatched';
  const report = await checkPull(pull, reading, runner, {
    secretsWithheld: readOnly,
    findOverride: byHand ? undefined : recall,
  });
  if (!byHand && !report.ruling && !runner.signal.aborted) adviseNewRun(report);
  await deliver(report, runner.temp);
  if (!runner.signal.aborted)
    await notebook.post(report, report.setup?.comment ?? (await commentMode) ?? 'always', readOnly);
}
