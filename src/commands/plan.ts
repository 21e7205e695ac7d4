import { budgetOf } from '../config/budgets.js';
import type { Config } from '../config/schema.js';
import { modelName } from '../models/connect.js';
import { costOf, priceOf } from '../models/prices.js';
import { bytesOf } from '../models/spending.js';
import { editReport } from '../report/edits.js';
import type { Estimate, Plan, ProbePlan } from '../report/plan.js';
import { sumOf } from '../stats/sums.js';
import type { Job } from './job.js';
import { type ArmedProbe, armProbes, notMeasured, readChange } from './prepare.js';
import { scopeOf, setupOf } from './setup.js';

const BYTES_A_TOKEN = 3.5;
const SHORT_REPLY_TOKENS = 300;
/** No model caches a shorter prompt. Some need a longer one, and then cost more than the estimate. */
const SMALLEST_CACHED_TOKENS = 1024;

function probePlan(armed: ArmedProbe, config: Config): ProbePlan {
  const { probe, arms } = armed;
  const tokensOf = (bytes: number): number => Math.ceil(bytes / BYTES_A_TOKEN);
  const promptTokens = { base: tokensOf(bytesOf(arms.base.prompt)), head: tokensOf(bytesOf(arms.head.prompt)) };
  const pairs = arms.skip === undefined ? budgetOf(config.budget).pairs(probe.cases.length) : 0;
  const caseTokens = tokensOf(sumOf(probe.cases, ({ input }) => Buffer.byteLength(input)) / probe.cases.length);
  const price = priceOf(modelName(config), config);

  const costWith = (output: number): number | null => {
    if (pairs === 0 || !price) return pairs === 0 ? 0 : null;
    const own = { input: caseTokens, cacheRead: 0, cacheWrite: 0, output };
    return sumOf(Object.values(promptTokens), (shared) =>
      shared < SMALLEST_CACHED_TOKENS
        ? pairs * costOf({ ...own, input: caseTokens + shared }, price)
        : costOf({ ...own, cacheWrite: shared }, price) + (pairs - 1) * costOf({ ...own, cacheRead: shared }, price),
    );
  };
  const longest = config['max-tokens'];
  const estimate = {
    calls: 2 * pairs,
    costUsd: costWith(Math.min(SHORT_REPLY_TOKENS, longest)),
    maxCostUsd: costWith(longest),
  };
  return { ...scopeOf(armed, config), skipped: arms.skip ?? null, promptTokens, estimate };
}

function totalOf(estimates: readonly Estimate[]): Estimate {
  const total = (key: 'costUsd' | 'maxCostUsd'): number | null =>
    estimates.some((estimate) => estimate[key] === null) ? null : sumOf(estimates, (estimate) => estimate[key] ?? 0);
  return { calls: sumOf(estimates, ({ calls }) => calls), costUsd: total('costUsd'), maxCostUsd: total('maxCostUsd') };
}

/** snapshots -> edits -> arms, and what the trials would cost. */
export async function plan({ sources, settings, warn }: Job): Promise<Plan> {
  const change = await readChange(await sources(), settings);
  change.warnings.forEach(warn);
  const armed = await armProbes(change);
  const probes = armed.map((probe) => probePlan(probe, change.config));
  return {
    version: 1,
    base: change.base.commit,
    head: change.head.commit,
    edits: change.edits.map(editReport),
    notMeasured: notMeasured(change.edits, armed),
    probes,
    notices: change.notices,
    estimate: totalOf(probes.map(({ estimate }) => estimate)),
    setup: setupOf(change, settings),
  };
}
