// A status cannot override a failed job, and a fork's job cannot post one. So a command runs the required job again.
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../errors.js';
import { asking, type Repository } from './client.js';

const OURS = /bleedcheck/i;
const EVENTS = ['pull_request', 'pull_request_target'];
/** A run that is under way cannot be run again, and may have read the comment before the command was recorded. */
const LONGEST_WAIT_MS = 35 * 60_000;

interface Run {
  id: number;
  name?: string | null;
  path: string;
  status: string | null;
}

async function ended({ api, owner, repo }: Repository, run: Run, signal: AbortSignal): Promise<void> {
  let { status } = run;
  for (let waited = 0; status !== 'completed';) {
    if (waited > LONGEST_WAIT_MS || signal.aborted)
      throw new UserError('The check is still running. Re-run it when it has ended.');
    const pause = Math.min(30_000, 500 + waited / 2);
    await sleep(pause, undefined, { signal }).catch(() => undefined);
    waited += pause;
    ({ status } = (await api.actions.getWorkflowRun({ owner, repo, run_id: run.id })).data);
  }
}

/** @returns whether the run has a job of bleedcheck's */
async function rerun(repository: Repository, run: Run, signal: AbortSignal): Promise<boolean> {
  const { api, owner, repo } = repository;
  const ourJobs = async (): Promise<{ id: number }[]> =>
    (await api.paginate(api.actions.listJobsForWorkflowRun, { owner, repo, run_id: run.id, per_page: 100 })).filter(
      ({ name, steps = [] }) => [name, ...steps.map((step) => step.name)].some((each) => OURS.test(each)),
    );
  if (!OURS.test(`${run.name ?? ''} ${run.path}`) && (await ourJobs()).length === 0) return false;
  await ended(repository, run, signal);
  // GitHub re-runs one job or all of them. The others of a large workflow are left alone where that is possible.
  const [job, another] = await ourJobs();
  if (job && !another) await api.actions.reRunJobForWorkflowRun({ owner, repo, job_id: job.id });
  else await api.actions.reRunWorkflow({ owner, repo, run_id: run.id });
  return true;
}

/** Runs bleedcheck's latest job for this commit again. */
export function rerunGate(repository: Repository, headSha: string, signal: AbortSignal): Promise<void> {
  const { api, owner, repo } = repository;
  const work = async (): Promise<void> => {
    const runs = await api.paginate(api.actions.listWorkflowRunsForRepo, {
      owner,
      repo,
      head_sha: headSha,
      per_page: 100,
    });
    const oldestFirst = runs.filter(({ event }) => EVENTS.includes(event)).sort((one, other) => one.id - other.id);
    const latest = new Map(oldestFirst.map((run) => [run.workflow_id, run]));
    const found = await Promise.all([...latest.values()].map((run) => rerun(repository, run, signal)));
    if (!found.includes(true))
      throw new UserError(
        'No run for this commit has a workflow, a job or a step with "bleedcheck" in its name. Re-run the check by hand.',
      );
  };
  return asking('re-run the check', 'actions: write', work());
}
