import { present } from '../errors.js';
import { rejectingLook } from '../stats/boundary.js';
import type { Random } from '../stats/random.js';
import { flipPValues, tossSigns } from '../stats/sign-flip.js';
import type { Measure, Reading } from './measures.js';

/** The share of the allowance that goes to the metrics marked `primary`. */
const PRIMARY_SHARE = 0.8;
/** The share that goes to the statistic for local shifts. A small shared shift is the harder one to see. */
const LOCAL_SHARE = 0.15;
/** By a share t of the budget, t to this power of the allowance is spent: a large leak needs little of it. */
const SPENDING_POWER = 2.5;
/** So small that a second p-value only ever breaks a tie in the first. */
const TIE_BREAK = 1e-4;

/** What the sign-flip test says about one metric. */
export interface Evidence {
  leaks: boolean;
  overallP: number;
  localP: number;
  /** Both statistics together, at this look alone and for this metric alone. */
  p: number;
}

interface PastLook {
  allowance: number;
  /** For each metric that has varied, each world's p-value over the share of the allowance that it has. */
  scores: (Float64Array | undefined)[];
}

function splitAllowance(measures: readonly Measure[]): number[] {
  const primaries = measures.filter(({ primary }) => primary).length;
  const rest = (1 - PRIMARY_SHARE) / (measures.length - primaries);
  return measures.map(({ primary }) => (primary ? PRIMARY_SHARE / primaries : rest));
}

/** One probe's sign-flip test: one false-alarm allowance over all of its looks, metrics and statistics. */
export class SequentialTest {
  private readonly worlds: number;
  private readonly shares: number[];
  private readonly signs: Int8Array[] = [];
  private readonly looks: PastLook[] = [];

  constructor(
    private readonly measures: readonly Measure[],
    private readonly allowance: number,
    private readonly random: Random,
  ) {
    // Enough worlds that the allowance is a hundred of them.
    this.worlds = Math.min(50_000, Math.round(100 / allowance));
    this.shares = splitAllowance(measures);
  }

  /**
   * @param readings all the readings so far, for each metric
   * @param progress the share of the budget that is spent
   */
  look(readings: readonly (readonly Reading[])[], progress: number): Evidence[] {
    const tests = readings.map((own, metric) =>
      flipPValues(
        own.map((reading) => ({ ...reading, signs: this.signsOf(reading.pair) })),
        this.measures[metric]?.guarded,
      ),
    );
    const scores = tests.map((test, metric) =>
      test?.overall.map((overall, world) => {
        const local = test.local[world] ?? 1;
        const p = Math.min(overall / (1 - LOCAL_SHARE), local / LOCAL_SHARE) + TIE_BREAK * (overall + local);
        return p / present(this.shares[metric]);
      }),
    );
    this.looks.push({ allowance: this.allowance * progress ** SPENDING_POWER, scores });
    const leaking = this.leakingMetrics();
    return tests.map((test, metric) => {
      const own = scores[metric];
      const p = own ? own.filter((score) => score <= (own[0] ?? 0)).length / own.length : 1;
      return { leaks: leaking.has(metric), overallP: test?.overall[0] ?? 1, localP: test?.local[0] ?? 1, p };
    });
  }

  private signsOf(pair: number): Int8Array {
    while (this.signs.length <= pair) this.signs.push(tossSigns(this.worlds, this.random));
    return present(this.signs[pair]);
  }

  /** Steps down: the metric that crossed the boundary is set aside, and the rest are tested again without it. */
  private leakingMetrics(): Set<number> {
    const leaking = new Set<number>();
    for (;;) {
      const open = this.looks.map(({ scores }) => scores.map((own, metric) => (leaking.has(metric) ? undefined : own)));
      const crossed = rejectingLook(
        this.looks.map(({ allowance }, look) => ({ allowance, scores: this.lowest(present(open[look])) })),
      );
      if (crossed === undefined) return leaking;
      const seen = present(open[crossed]).map((own) => own?.[0] ?? Infinity);
      leaking.add(seen.indexOf(Math.min(...seen)));
    }
  }

  private lowest(scores: readonly (Float64Array | undefined)[]): Float64Array {
    const lowest = new Float64Array(this.worlds).fill(Infinity);
    for (const own of scores) own?.forEach((score, world) => (lowest[world] = Math.min(lowest[world] ?? score, score)));
    return lowest;
  }
}
