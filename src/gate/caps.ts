// Whether the caps pay for a probe's verdict.
import type { ArmedProbe } from '../change/probes.js';
import { resolveBudget } from '../config/budgets.js';
import { type Config, resolveMaxCalls, resolveMaxUsd } from '../config/schema.js';
import { BLAME_PAIRS } from '../experiment/blame.js';
import type { Estimate } from '../report/plan.js';
import { estimateCost, estimateReplyTokens, sumEstimates } from '../run/estimate.js';
import { sumBy } from '../stats/sums.js';
import type { TestedProbe } from './experiments.js';

/** What neutral edits usually take, counted as pairs. */
const NEUTRAL_PAIRS = 12;

export function measureReplies(tested: readonly TestedProbe[]): number {
  return estimateReplyTokens(
    tested.flatMap(({ outcome }) => outcome.pairs.flatMap(({ replies }) => replies.map(({ text }) => text))),
  );
}

export function estimatePairs(
  { probe, arms }: ArmedProbe,
  pairs: number,
  config: Config,
  replyTokens?: number,
): Estimate {
  return estimateCost(probe, [arms.base, arms.head], pairs, config, replyTokens);
}

/** The pairs that usually follow a leak. A lone hunk needs no blame. */
export function countFollowUp({ arms }: ArmedProbe): number {
  return NEUTRAL_PAIRS + (sumBy(arms.testedEdits, ({ hunks }) => hunks.length) > 1 ? BLAME_PAIRS : 0);
}

/** A probe's whole budget, the calls that follow a leak, and the room that its last pair must reserve. */
export function estimateVerdict(armed: ArmedProbe, config: Config, replyTokens?: number): Estimate {
  const pairs = resolveBudget(config.budget).pairs(armed.probe.cases.length) + countFollowUp(armed);
  const reserved = { ...estimatePairs(armed, 1, config, Infinity), calls: 0 };
  return sumEstimates([estimatePairs(armed, pairs, config, replyTokens), reserved]);
}

/** With no price, only `max-calls` can be applied. */
export function fitsCaps(estimates: readonly Pick<Estimate, 'calls' | 'costUsd'>[], config: Config): boolean {
  return (
    sumBy(estimates, ({ costUsd }) => costUsd ?? 0) <= resolveMaxUsd(config) &&
    sumBy(estimates, ({ calls }) => calls) <= (resolveMaxCalls(config) ?? Infinity)
  );
}
