// Everything in a check that calls a model or runs a filter.
import type { Change } from '../change/change.js';
import { armOrFail, type FailedProbe, failedProbe, isFailed, requireAnyResult } from '../change/probes.js';
import type { PressureSpec } from '../config/pressure.js';
import { markIntent } from '../drafting/intent.js';
import type { DraftPlans } from '../drafting/plans.js';
import { formatDrafts, writeDrafts } from '../drafting/write.js';
import { UserError } from '../errors.js';
import type { RunContext } from '../experiment/context.js';
import type { PairedChecklist } from '../pressure-suite/paired.js';
import type { Drafts, ProbeReport } from '../report/report.js';
import type { Run } from '../run/run.js';
import { testProbes, type Variant } from './experiments.js';
import { needsTrials, type ProbeSelection } from './probes.js';

export interface Measurement {
  /** For the probes that were drafted or run, and for a filter that failed. */
  results: (ProbeReport | FailedProbe)[];
  drafts?: Drafts;
  pressure?: PairedChecklist;
  /** A fault that ended the whole run, such as a missing key. */
  error?: UserError;
}

async function draftAndTest(
  context: RunContext,
  change: Change,
  plans: DraftPlans,
  seed?: number,
  variant?: Variant,
): Promise<Measurement> {
  context.beginStage('drafting', plans.plans.length);
  const drafts = await writeDrafts(plans.plans, change, context.askJudge);
  const written = drafts.filter((draft) => 'written' in draft);
  const armed = await Promise.all(written.map(({ probe }) => armOrFail(change, probe)));
  const tested = await testProbes(context, armed.filter(needsTrials), seed, variant);
  const marked = tested.map(async (result) =>
    isFailed(result) ? result : markIntent(result, plans.plans, context.askJudge),
  );
  const failed = drafts.flatMap((draft) =>
    'failure' in draft ? failedProbe(draft.plan.probe, new UserError(draft.failure)) : [],
  );
  return {
    results: [...failed, ...armed.filter(isFailed), ...(await Promise.all(marked))],
    drafts: written.length === 0 ? undefined : { config: formatDrafts(written), unprotected: plans.unprotected },
  };
}

async function runTrials(
  run: Run,
  change: Change,
  { probes, drafts }: ProbeSelection,
  variant?: Variant,
): Promise<Measurement> {
  if (!probes.some(needsTrials)) return { results: [] };
  const context = await run.openContext(change);
  const { seed } = run.job.settings;
  if (drafts) return draftAndTest(context, change, drafts, seed, variant);
  const results = await testProbes(context, probes.filter(needsTrials), seed, variant);
  requireAnyResult(results);
  return { results };
}

async function addChecklist(measurement: Measurement, spec: PressureSpec, change: Change): Promise<Measurement> {
  const { checkPairs } = await import('../pressure-suite/paired.js');
  const reports = measurement.results.filter((result) => 'trials' in result);
  try {
    return { ...measurement, pressure: await checkPairs(reports, spec, change) };
  } catch (error) {
    if (!reports.some(({ trials }) => trials.length > 0)) throw error;
    const filter: FailedProbe = { name: 'pressure: filter', type: 'pressure', origin: 'config', focal: [], error };
    return { ...measurement, results: [...measurement.results, filter] };
  }
}

export async function measure(
  run: Run,
  change: Change,
  selection: ProbeSelection,
  variant?: Variant,
): Promise<Measurement> {
  let measurement: Measurement = { results: [] };
  try {
    measurement = await runTrials(run, change, selection, variant);
    return selection.pressure ? await addChecklist(measurement, selection.pressure, change) : measurement;
  } catch (error) {
    if (error instanceof UserError) return { ...measurement, error };
    throw error;
  }
}
