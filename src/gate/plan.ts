import { isFailed, type PreparedProbe } from '../change/probes.js';
import { resolveBudget } from '../config/budgets.js';
import type { Config } from '../config/schema.js';
import { explain } from '../errors.js';
import type { ProbePlan } from '../report/plan.js';
import { estimateCost, promptTokens, sumEstimates } from '../run/estimate.js';
import { describeScope, failedScope } from '../run/setup.js';

export function planProbe(prepared: PreparedProbe, config: Config): ProbePlan {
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
