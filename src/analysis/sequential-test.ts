import { present } from '../errors.js';
import { findRejectingLook } from '../stats/boundary.js';
import type { Random } from '../stats/random.js';
import { drawSigns, flipPValues, risePValues, type SignedDifference } from '../stats/sign-flip.js';
import type { Measure, Reading } from './measures.js';
import { spreadDifferences } from './spread.js';

/** The share of the allowance that goes to the metrics marked `primary`. */
const PRIMARY_SHARE = 0.8;
/** The share that goes to the statistic for local shifts. A small shared shift is the harder one to see. */
export const LOCAL_SHARE = 0.15;
/** The weight of the statistic for a rise in spread. An erratic agent gives strong evidence, so it needs little. */
const SPREAD_SHARE = 0.1;
/**
 * The alpha-spending exponent: at a share t of the budget, t to this power of the allowance is spent. Early looks get
 * little, which is enough for a large leak.
 */
const SPENDING_POWER = 2.5;
/** So small that a second p-value only ever breaks a tie in the first. */
const TIE_BREAK = 1e-4;

/** What the sign-flip test says about one metric. */
export interface Evidence {
  leaks: boolean;
  overallP: number;
  localP: number;
  spreadP: number;
  /** The statistics together, at this look alone and for this metric alone. */
  p: number;
}

interface PastLook {
  allowance: number;
  /** For each metric that has varied, each permutation's p-value divided by the metric's share of the allowance. */
  scores: (Float64Array | undefined)[];
}

function splitAllowance(measures: readonly Measure[]): number[] {
  const primaries = measures.filter(({ primary }) => primary).length;
  const rest = (1 - PRIMARY_SHARE) / (measures.length - primaries);
  return measures.map(({ primary }) => (primary ? PRIMARY_SHARE / primaries : rest));
}

/** One probe's sign-flip test: one false-alarm allowance over all of its looks, metrics and statistics. */
export class SequentialTest {
  private readonly permutations: number;
  private readonly shares: number[];
  private readonly signs: Int8Array[] = [];
  private readonly looks: PastLook[] = [];

  constructor(
    private readonly measures: readonly Measure[],
    private readonly allowance: number,
    private readonly random: Random,
  ) {
    // Use enough permutations that the allowance covers a hundred of them.
    this.permutations = Math.min(50_000, Math.round(100 / allowance));
    this.shares = splitAllowance(measures);
  }

  /**
   * @param readings all the readings so far, for each metric
   * @param progress the share of the budget that is spent
   */
  look(readings: readonly (readonly Reading[])[], progress: number): Evidence[] {
    const tests = this.measures.map((measure, metric) => {
      const own = present(readings[metric]);
      const shifts = flipPValues(this.addSigns(own), measure.guarded);
      return shifts && { ...shifts, spread: risePValues(this.addSigns(spreadDifferences(measure, own))) };
    });
    const scores = tests.map((test, metric) =>
      test?.overall.map((overall, permutation) => {
        const [local, spread] = [test.local[permutation] ?? 1, test.spread?.[permutation] ?? 1];
        const least = Math.min(overall / (1 - LOCAL_SHARE), local / LOCAL_SHARE, spread / SPREAD_SHARE);
        return (least + TIE_BREAK * (overall + local)) / present(this.shares[metric]);
      }),
    );
    this.looks.push({ allowance: this.allowance * progress ** SPENDING_POWER, scores });
    const leaking = this.findLeakingMetrics();
    return tests.map((test, metric) => {
      const own = scores[metric];
      const p = own ? own.filter((score) => score <= (own[0] ?? 0)).length / own.length : 1;
      const [overallP = 1, localP = 1, spreadP = 1] = [test?.overall[0], test?.local[0], test?.spread?.[0]];
      return { leaks: leaking.has(metric), overallP, localP, spreadP, p };
    });
  }

  private addSigns(readings: readonly Reading[]): SignedDifference[] {
    return readings.map((reading) => ({ ...reading, signs: this.getSigns(reading.pair) }));
  }

  private getSigns(pair: number): Int8Array {
    while (this.signs.length <= pair) this.signs.push(drawSigns(this.permutations, this.random));
    return present(this.signs[pair]);
  }

  /** A step-down procedure: removes the metric that crossed the boundary, and tests the rest again. */
  private findLeakingMetrics(): Set<number> {
    const leaking = new Set<number>();
    for (;;) {
      const open = this.looks.map(({ scores }) => scores.map((own, metric) => (leaking.has(metric) ? undefined : own)));
      const crossed = findRejectingLook(
        this.looks.map(({ allowance }, look) => ({ allowance, scores: this.minScores(present(open[look])) })),
      );
      if (crossed === undefined) return leaking;
      const observed = present(open[crossed]).map((own) => own?.[0] ?? Infinity);
      leaking.add(observed.indexOf(Math.min(...observed)));
    }
  }

  private minScores(scores: readonly (Float64Array | undefined)[]): Float64Array {
    const lowest = new Float64Array(this.permutations).fill(Infinity);
    for (const own of scores)
      own?.forEach((score, permutation) => (lowest[permutation] = Math.min(lowest[permutation] ?? score, score)));
    return lowest;
  }
}
