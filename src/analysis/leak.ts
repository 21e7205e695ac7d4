// Whether a leak is large enough to block, and which cases it rests on.
import { highestFinalZ, remainingError } from '../stats/forecast.js';
import { roundToGrid, sumBy } from '../stats/sums.js';
import { type CaseShift, measureCaseShifts } from './case-shifts.js';
import type { Effect } from './effect.js';
import type { Measure } from './measures.js';
import { spreadDifferences } from './spread.js';

/** A few cases are at most a third of them, and at most this many. */
const MAX_FEW_CASES = 6;
/** A case that has this many pairs is known well enough to compare with neutral edits. */
export const ENOUGH_PAIRS = 5;
/** Without its near ties, a leak needs this z-score from the other cases. */
const REMAINDER_Z = 2;
/** A shift of the mean scatters the scores too, so a leak is erratic only if they scatter this many times as much. */
const ERRATIC_RATIO = 1.5;

/** A metric that the test has found to leak. */
export interface LeakEvidence {
  measure: Measure;
  effect: Effect;
  /** True when the evidence points to shifts in single cases, not to a shared shift. */
  local: boolean;
  /** True when the scores vary more under head than chance explains. */
  scatters: boolean;
}

/** One case's part in each of the three sizes that a leak can have, in the metric's units. */
interface Contribution extends CaseShift {
  toMean: number;
  toLocal: number;
  toSpread: number;
  /** The variance of `toMean`. */
  variance: number;
  /** Head minus base in each pair. */
  differences: number[];
}

/** The sign-flip test's z-score for a shift that these cases share. */
function sharedZ(cases: readonly Contribution[]): number {
  const differences = cases.flatMap((own) => own.differences);
  return Math.abs(sumBy(differences, (difference) => difference)) / (Math.hypot(...differences) || 1);
}

export class Leak {
  /** True when the leak is mainly a rise in spread. */
  readonly erratic: boolean;
  /** The cases to run under neutral edits: all that moved clearly if the leak rests on them, or else those that moved decisively. */
  readonly suspects: CaseShift[];
  private readonly cases: Contribution[];
  private readonly restsOnFew: boolean;

  constructor(readonly evidence: LeakEvidence) {
    const { measure, effect, local, scatters } = evidence;
    const { cases, weights, part, delta } = effect;
    const spreads = cases.map(({ readings }) => {
      const total = sumBy(spreadDifferences(measure, readings), ({ parts: [rise = 0] }) => rise);
      return (total * measure.step) / readings.length / cases.length;
    });
    this.erratic = scatters && sumBy(spreads, (rise) => rise) > ERRATIC_RATIO * Math.abs(delta);
    this.cases = measureCaseShifts(measure, effect, this.erratic).map((shift, index) => {
      const differences = (cases[index]?.readings ?? []).map(({ parts }) => (parts[part] ?? 0) * measure.step);
      const weight = weights[index] ?? 0;
      return {
        ...shift,
        differences,
        toMean: (weight * sumBy(differences, (difference) => difference)) / shift.pairs,
        // Noise alone gives every case some size, so only the shifts that stand out from it are added up.
        toLocal: local && shift.clear ? shift.size / cases.length : 0,
        toSpread: this.erratic ? (spreads[index] ?? 0) : 0,
        variance: (2 * (weight * shift.noise) ** 2) / shift.pairs,
      };
    });
    const clear = this.cases.filter((own) => own.clear).sort((one, other) => other.size - one.size);
    const few = Math.min(MAX_FEW_CASES, Math.ceil(cases.length / 3));
    this.restsOnFew = clear.length <= few && sharedZ(this.cases.filter((own) => !own.clear)) < REMAINDER_Z;
    this.suspects = this.restsOnFew ? clear : clear.filter(({ decisive }) => decisive).slice(0, few);
  }

  /** The size that is compared with `min-effect`. */
  size(nearTies: readonly number[] = []): number {
    const total = (key: 'toMean' | 'toLocal' | 'toSpread'): number => sumBy(this.counted(nearTies), (own) => own[key]);
    return roundToGrid(Math.max(Math.abs(total('toMean')), total('toLocal'), total('toSpread')));
  }

  decisiveCases(nearTies: readonly number[] = []): number[] {
    return this.cases.flatMap((own) => (own.clear && own.decisive && !nearTies.includes(own.case) ? own.case : []));
  }

  /** Whether the other cases show a leak of any size. */
  remainsWithout(nearTies: readonly number[]): boolean {
    const rest = this.counted(nearTies);
    return rest.length === this.cases.length || rest.some(({ clear }) => clear) || sharedZ(rest) >= REMAINDER_Z;
  }

  /** Whether it blocks on the pairs so far. */
  blocks(nearTies: readonly number[] = []): boolean {
    return this.forecast(nearTies, 1) === 'blocks';
  }

  /**
   * Whether it would block at the end of the budget. A run that stops at its first large estimate overstates the size, so
   * an early answer needs room for the estimate to change.
   * @param progress the share of the budget that is spent
   */
  forecast(nearTies: readonly number[], progress: number): 'blocks' | 'passes' | 'open' {
    const { minEffect, decisiveCaseBlocks } = this.evidence.measure;
    if (decisiveCaseBlocks && this.decisiveCases(nearTies).length > 0) return 'blocks';
    const rest = this.counted(nearTies);
    const room = remainingError(Math.sqrt(sumBy(rest, ({ variance }) => variance)), progress);
    const [least, most] = [Math.max(0, this.size(nearTies) - room), this.size(nearTies) + room];

    const shown = this.remainsWithout(nearTies);
    if (shown && least >= minEffect) return 'blocks';
    const z = sharedZ(rest);
    const couldShow = shown || (z > 0 && highestFinalZ(z, progress) >= REMAINDER_Z);
    const couldBeDecisive = rest.some(({ decisive, pairs }) => decisive && pairs < ENOUGH_PAIRS);
    return (couldShow && most >= minEffect) || (decisiveCaseBlocks && couldBeDecisive) ? 'open' : 'passes';
  }

  /** A shift that many cases share moves the near ties first, so there they count in full. */
  private counted(nearTies: readonly number[]): Contribution[] {
    return this.restsOnFew ? this.cases.filter((own) => !nearTies.includes(own.case)) : this.cases;
  }
}
