import { bootstrapInterval } from '../stats/paper.js';
import { seededRandom, STREAMS } from '../stats/random.js';
import { type Effect, estimateEffect } from './effect.js';
import { READABLE, readPairs } from './measures.js';
import type { Assess, TestPlan } from './test-plan.js';

/** Head minus base for each case, with its runs averaged. */
export function caseDifferences({ cases, part }: Effect): number[] {
  return cases.map(({ base, head }) => (head[part] ?? 0) - (base[part] ?? 0));
}

export function paperInterval(effect: Effect, seed: number): [number, number] {
  return bootstrapInterval(caseDifferences(effect), seededRandom(seed, STREAMS.bootstrap));
}

/**
 * The paper's rule: a leak when the bootstrap interval excludes zero. As in the paper, only `primary` metrics decide if
 * there are any, and there is no correction for multiple metrics.
 */
export function assessAsPaper({ measures, seed }: TestPlan): Assess {
  const anyPrimary = measures.some(({ primary }) => primary);
  return (pairs) =>
    measures.map((measure) => {
      const effect = estimateEffect(measure, readPairs(measure, pairs), 0);
      const decides = measure.primary || !anyPrimary || measure.name === READABLE;
      // A bootstrap of one case has zero width, which would make any difference a leak.
      const moved = effect && effect.cases.length > 1 && effect.cases.some(({ size }) => size > 0);
      const [low, high] = moved ? paperInterval(effect, seed) : [0, 0];
      const excludesZero = (low > 0 && !measure.guarded) || high < 0;
      const untested = { local: false, scatters: false, couldLeak: false, p: null };
      return { measure, effect, leaks: decides && excludesZero, suspicious: excludesZero, ...untested };
    });
}
