// A check's report: before any call, after the measurement, and after an error.
import type { Change } from '../change/change.js';
import { describeNotMeasured } from '../change/not-measured.js';
import { type FailedProbe, failedVerdict, isArmed, isFailed } from '../change/probes.js';
import { explain, present, type UserError } from '../errors.js';
import { editReport } from '../report/edits.js';
import { failingNotices } from '../report/notices.js';
import { concludeProbes, nothingToProtect, worstFirst } from '../report/reasons.js';
import type { Conclusion, ProbeReport, ProbeScope, Report } from '../report/report.js';
import { code } from '../report/words.js';
import type { Job } from '../run/job.js';
import { blankReport, type Run } from '../run/run.js';
import { describeSetup, failedScope } from '../run/setup.js';
import { decideBlocking, isExcused, isKeyWithheld, NO_SECRETS } from './blocking.js';
import { pendingProbe, unmeasuredProbe } from './findings.js';
import type { Measurement } from './measure.js';
import { digestEdits } from './override.js';
import type { ProbeSelection } from './probes.js';

type ReadSoFar = Pick<Run, 'job' | 'sources' | 'change'>;

/** A report with whatever the run has read so far. */
function describeRun({ job, sources, change }: ReadSoFar): Report {
  const sides = change ?? sources;
  const head = sides?.head.commit ?? null;
  const report = { ...blankReport({ verdict: 'unmeasured', reason: '' }), base: sides?.base.commit ?? null, head };
  if (!change) return report;
  const setup = describeSetup(change, job.settings);
  return {
    ...report,
    edits: change.edits.map(editReport),
    notices: change.notices,
    setup: { ...setup, recorded: job.recording !== undefined, repeat: setup.repeat && job.repeat(setup.repeat, head) },
  };
}

function reportFailure(failed: FailedProbe, job: Job, scope: ProbeScope = failedScope(failed)): ProbeReport {
  const verdict = failedVerdict(failed);
  const reason = isKeyWithheld(failed.error, job) ? NO_SECRETS : explain(failed.error);
  const notes = verdict === 'skipped' ? [`${code(failed.name)} was skipped. ${reason}`] : [];
  notes.forEach(job.warn);
  return { ...unmeasuredProbe(scope), verdict, reason, notes };
}

/** The report before any call. Each probe that needs trials is `unmeasured`, with no reason yet. */
export async function describeCheck(run: ReadSoFar, change: Change, { probes }: ProbeSelection): Promise<Report> {
  const report = describeRun(run);
  return {
    ...report,
    ...(await describeNotMeasured(change, probes.filter(isArmed))),
    probes: probes.map((each) => (isArmed(each) ? pendingProbe(each, change.config) : reportFailure(each, run.job))),
    digest: await digestEdits(change, probes, failingNotices(report)),
  };
}

export function failCheck(error: UserError, run: Run, report = describeRun(run)): Report {
  const { job } = run;
  const keyWithheld = isKeyWithheld(error, job);
  const reason = keyWithheld ? NO_SECRETS : error.message;
  const probes = report.probes.map((probe) => ({ ...probe, reason: probe.reason || reason }));
  const setup = report.setup && { ...report.setup, keyWithheld };
  return decideBlocking({ ...report, reason, probes, setup }, job, isExcused(error, job) ? 'all' : []);
}

function conclude(probes: readonly ProbeReport[], change: Change, { pressure }: Measurement): Conclusion {
  if (change.edits.length === 0) return { verdict: 'skipped', reason: 'No prompt module was edited.' };
  if (probes.length === 0) return { verdict: 'skipped', reason: nothingToProtect(change.trusted.path) };
  return present(worstFirst([concludeProbes(probes), ...(pressure?.conclusions ?? [])])[0]);
}

export function concludeCheck(
  run: Run,
  change: Change,
  pending: Report,
  selection: ProbeSelection,
  measurement: Measurement,
): Report {
  const { results, drafts = null, pressure, error } = measurement;
  const reports = new Map(pending.probes.map((probe) => [probe.name, probe]));
  for (const result of results)
    reports.set(result.name, isFailed(result) ? reportFailure(result, run.job, reports.get(result.name)) : result);
  const probes = [...reports.values()];
  const report = { ...pending, probes, drafts, pressure: pressure?.report ?? null };
  if (error) return failCheck(error, run, report);
  const excused = [...selection.probes, ...results].filter(isFailed).filter((each) => isExcused(each.error, run.job));
  return decideBlocking(
    { ...report, ...conclude(probes, change, measurement) },
    run.job,
    excused.map(({ name }) => name),
  );
}
