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
  /** How many intervals must hold together, as when the label that moved most is picked from several. */
  together: number;
}

/** At the most, a case's own pairs are weighed against this many of the typical case. */
const MAX_DOUBT = 4;
/** A case's noise is judged as if it also had this many pairs of the pooled kind, since its own may all agree. */
const POOLED_PAIRS = 1.5;

function computeMean(values: readonly number[]): number {
  return sumBy(values, (value) => value) / values.length;
}

function squaresAbout(centre: number, values: readonly number[]): number {
  return sumBy(values, (value) => (value - centre) ** 2);
}

/** The variance of a pair within its case, and that of the true shifts between cases, by the method of moments. */
function varianceParts(cases: readonly (readonly number[])[]): { within: number; between: number } {
  const repeats = sumBy(cases, ({ length }) => length - 1);
  const within = repeats === 0 ? 0 : sumBy(cases, (pairs) => squaresAbout(computeMean(pairs), pairs)) / repeats;
  const means = cases.map(computeMean);
  const spread = squaresAbout(computeMean(means), means) / Math.max(1, cases.length - 1);
  return { within, between: Math.max(0, spread - within * computeMean(cases.map(({ length }) => 1 / length))) };
}

/**
 * The mean shift over cases, with its 95% interval. Differences are in steps: a quarter of a scale, or a whole yes/no.
 *
 * Cases that vary get more pairs, so a case whose first pair happened to tie stays at zero, and the plain mean of
 * cases is biased toward zero. Random-effects weights mend that, and become equal when repeats agree or are even.
 * @param cases the differences of each case that has any
 */
export function estimateShift(cases: readonly (readonly number[])[], { undrawn, together }: ShiftOptions): Shift {
  const { within, between } = varianceParts(cases);
  const doubt = within === 0 ? 0 : Math.min(MAX_DOUBT, within / between);
  const trust = cases.map(({ length }) => length / (length + doubt));
  const allTrust = sumBy(trust, (value) => value);
  const weights = trust.map((value) => value / allTrust);
  const delta = sumBy(cases, (pairs, index) => (weights[index] ?? 0) * computeMean(pairs));

  const all = cases.flat();
  const pooled = (squaresAbout(delta, all) + 1) / (all.length + 1);
  const variance = sumBy(cases, (pairs, index) => {
    const noise = (squaresAbout(delta, pairs) + POOLED_PAIRS * pooled) / (pairs.length + POOLED_PAIRS);
    return (weights[index] ?? 0) ** 2 * (noise / pairs.length + undrawn * between * (1 - 1 / pairs.length));
  });
  // Pairs that all agree do not prove that they always would: a step in this share of them goes unseen one time in 20.
  const unseen = 1 - 0.05 ** (1 / all.length);
  return {
    delta,
    halfWidth: Math.max(unseen, probit(1 - 0.025 / together) * Math.sqrt(variance)),
    weights,
  };
}
