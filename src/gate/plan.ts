import { isFailed, type PreparedProbe } from '../change/probes.js';
import { resolveBudget } from '../config/budgets.js';
import type { Config } from '../config/schema.js';
import { explain } from '../errors.js';
import type { ProbePlan } from '../report/plan.js';
import { estimateCost, promptTokens, sumEstimates } from '../run/estimate.js';
import { describeScope, failedScope } from '../run/setup.js';
import { estimateVerdict, fitsCaps } from './caps.js';
import { needsTrials, type ProbeSelection } from './probes.js';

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

/** Drafted probes after the first are counted only while the caps would pay for all their trials. */
export function planProbes({ probes, drafts }: ProbeSelection, config: Config): ProbePlan[] {
  const plans: ProbePlan[] = [];
  for (const probe of probes) {
    const spent = sumEstimates(plans.map(({ estimate }) => estimate));
    const fits =
      !drafts || !needsTrials(probe) || spent.calls === 0 || fitsCaps([spent, estimateVerdict(probe, config)], config);
    const skipped =
      'It runs only if the probes before it stop early or get short replies, and so leave enough of the cap.';
    plans.push({ ...planProbe(probe, config), ...(!fits && { skipped, overCap: true, estimate: sumEstimates([]) }) });
  }
  return plans;
}
