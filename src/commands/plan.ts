import { readChange } from '../change/change.js';
import { describeNotMeasured } from '../change/not-measured.js';
import { isArmed, isFailed, type PreparedProbe, requireOnlySkips } from '../change/probes.js';
import { resolveBudget } from '../config/budgets.js';
import type { Config } from '../config/schema.js';
import { explain } from '../errors.js';
import { selectProbes } from '../gate/probes.js';
import { editReport } from '../report/edits.js';
import type { Plan, ProbePlan } from '../report/plan.js';
import { estimateCost, promptTokens, sumEstimates } from '../run/estimate.js';
import type { Job } from '../run/job.js';
import { describeScope, describeSetup, failedScope } from '../run/setup.js';

function planProbe(prepared: PreparedProbe, config: Config): ProbePlan {
  if (isFailed(prepared)) {
    const nothing = { notes: [], promptTokens: { base: 0, head: 0 }, estimate: sumEstimates([]) };
    return { ...failedScope(prepared), skipped: explain(prepared.error), ...nothing };
  }
  const { probe, arms } = prepared;
  const pairs = arms.skip === undefined ? resolveBudget(config.budget).pairs(probe.cases.length) : 0;
  return {
    ...describeScope(prepared, config),
    skipped: arms.skip ?? null,
    notes: [...probe.notes],
    promptTokens: { base: promptTokens(arms.base), head: promptTokens(arms.head) },
    estimate: estimateCost(probe, [arms.base, arms.head], pairs, config),
  };
}

/** The edits and arms of a check, and what its trials would cost. */
export async function plan({ sources, settings, warn }: Job): Promise<Plan> {
  const change = await readChange(await sources(), settings);
  change.warnings.forEach(warn);
  const { probes: prepared } = await selectProbes(change, 'all');
  requireOnlySkips(prepared.filter(isFailed));
  const probes = prepared.map((probe) => planProbe(probe, change.config));
  return {
    version: 1,
    base: change.base.commit,
    head: change.head.commit,
    edits: change.edits.map(editReport),
    ...(await describeNotMeasured(change, prepared.filter(isArmed))),
    probes,
    notices: change.notices,
    estimate: sumEstimates(probes.map(({ estimate }) => estimate)),
    setup: describeSetup(change, settings),
  };
}
