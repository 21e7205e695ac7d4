import { present } from '../errors.js';
import { seededRandom, STREAMS } from '../stats/random.js';
import { type Effect, estimateEffect } from './effect.js';
import { type Measure, type Reading, readPairs } from './measures.js';
import { type Evidence, SequentialTest } from './sequential-test.js';
import type { Assess, TestPlan } from './test-plan.js';

function differs({ parts }: Reading): boolean {
  return parts.some((part) => part !== 0);
}

/**
 * Whether a metric looks too much like a leak to stop at `clean`. Stopping early cannot add false alarms, so these
 * thresholds only trade calls against the power to find a small leak. They were set by simulation.
 * @param varying how many metrics have varied, since one of several will look unusual by chance
 */
function isSuspicious(
  measure: Measure,
  effect: Effect,
  evidence: Evidence,
  progress: number,
  varying: number,
): boolean {
  const outlierSize = Math.max(1.5 * measure.step, 5 * measure.margin);
  if (effect.cases.some(({ size }) => size >= outlierSize)) return true;
  if (progress >= 1) return evidence.localP <= 0.05 / varying;
  // A decision that flipped in every pair of its case so far is always worth another look.
  if (measure.kind.type !== 'score' && effect.cases.some(({ size }) => size === 1)) return true;
  // Moves that are not leaks are reported too, and need at least three pairs.
  if (measure.guarded && effect.cases.some(({ readings }) => readings.length < 3 && readings.every(differs)))
    return true;
  // Early on, any trend is followed up. As the budget runs out, the trend must be stronger.
  const trendThreshold = Math.min(0.99, 1.3 - 0.85 * progress);
  return evidence.localP <= 0.1 / varying || evidence.overallP <= trendThreshold / varying;
}

/** The sequential sign-flip test. Each call of the returned function is one look. */
export function assessSequentially({ cases, drawn, measures, maxPairs, allowance, seed }: TestPlan): Assess {
  const test = new SequentialTest(measures, allowance, seededRandom(seed, STREAMS.signs));
  return (pairs, tried) => {
    const progress = tried / maxPairs;
    const readings = measures.map((measure) => readPairs(measure, pairs));
    const varying = readings.filter((own) => own.some(differs)).length;
    return test.look(readings, progress).map((evidence, metric) => {
      const measure = present(measures[metric]);
      const effect = estimateEffect(measure, present(readings[metric]), 1 - drawn / cases);
      const suspicious =
        effect !== undefined && isSuspicious(measure, effect, evidence, progress, Math.max(1, varying));
      return {
        measure,
        effect,
        suspicious,
        leaks: evidence.leaks,
        local: evidence.localP < evidence.overallP,
        p: evidence.p,
      };
    });
  };
}
