import { probit } from 'simple-statistics';
import { sumBy } from './sums.js';

export interface Shift {
  delta: number;
  /** Half the width of the 95% interval. */
  halfWidth: number;
  /** Each case's share in `delta`. */
  weights: number[];
}

interface ShiftOptions {
  /** The share of the probe's cases that were left out of the draw. */
  undrawn: number;
  /** The number of simultaneous intervals (Bonferroni), as when the label that moved most is picked from several. */
  together: number;
}

/** The cap on the ratio of within-case to between-case variance in the weights. */
const MAX_VARIANCE_RATIO = 4;
/**
 * Shrinks a case's variance toward the pooled variance by this many pseudo-pairs, since its own pairs may all agree.
 */
const POOLED_PAIRS = 1.5;

function computeMean(values: readonly number[]): number {
  return sumBy(values, (value) => value) / values.length;
}

function squaresAbout(centre: number, values: readonly number[]): number {
  return sumBy(values, (value) => (value - centre) ** 2);
}

/** The variance of a pair within its case, and that of the true shifts between cases, by the method of moments. */
function estimateVarianceComponents(cases: readonly (readonly number[])[]): { within: number; between: number } {
  const repeats = sumBy(cases, ({ length }) => length - 1);
  const within = repeats === 0 ? 0 : sumBy(cases, (pairs) => squaresAbout(computeMean(pairs), pairs)) / repeats;
  const means = cases.map(computeMean);
  const spread = squaresAbout(computeMean(means), means) / Math.max(1, cases.length - 1);
  return { within, between: Math.max(0, spread - within * computeMean(cases.map(({ length }) => 1 / length))) };
}

/**
 * The mean shift over cases, with its 95% interval. Differences are in steps: a quarter of a scale, or a whole yes/no.
 * Cases that vary get more pairs, so a case whose first pair happened to tie stays at zero, which biases the plain mean
 * toward zero. Random-effects weights correct that. They are equal when repeats agree, or when all cases have as many
 * pairs.
 * @param cases the differences of each case that has any
 */
export function estimateShift(cases: readonly (readonly number[])[], { undrawn, together }: ShiftOptions): Shift {
  const { within, between } = estimateVarianceComponents(cases);
  const varianceRatio = within === 0 ? 0 : Math.min(MAX_VARIANCE_RATIO, within / between);
  const precisions = cases.map(({ length }) => length / (length + varianceRatio));
  const totalPrecision = sumBy(precisions, (value) => value);
  const weights = precisions.map((value) => value / totalPrecision);
  const delta = sumBy(cases, (pairs, index) => (weights[index] ?? 0) * computeMean(pairs));

  const all = cases.flat();
  const pooled = (squaresAbout(delta, all) + 1) / (all.length + 1);
  const variance = sumBy(cases, (pairs, index) => {
    const noise = (squaresAbout(delta, pairs) + POOLED_PAIRS * pooled) / (pairs.length + POOLED_PAIRS);
    return (weights[index] ?? 0) ** 2 * (noise / pairs.length + undrawn * between * (1 - 1 / pairs.length));
  });
  // A floor for when all pairs agree: a one-step shift in this share of pairs would go unseen 5% of the time.
  const minHalfWidth = 1 - 0.05 ** (1 / all.length);
  return {
    delta,
    halfWidth: Math.max(minHalfWidth, probit(1 - 0.025 / together) * Math.sqrt(variance)),
    weights,
  };
}
