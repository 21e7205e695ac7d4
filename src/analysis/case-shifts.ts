// How far each case moved, against its own noise.
import { roundToGrid, sumBy } from '../stats/sums.js';
import { type CaseEffect, distanceBetween, type Effect } from './effect.js';
import type { Measure } from './measures.js';
import { meanReply, pooledVariance, sumOfSquares } from './spread.js';

/** A case moved clearly if it has this many pairs, and its shift is this many standard errors. */
const CLEAR = { pairs: 3, z: 2.5 };
/** Half the scale, less a fifth for the noise in an estimate. */
const DECISIVE_SHARE_OF_SCALE = 0.4;
/** A decision is reversed when this share of the replies changed. */
const REVERSED_SHARE = 0.7;

export type Replies = readonly (readonly number[])[];

export interface CaseShift {
  case: number;
  pairs: number;
  /** How far head is from base, in the metric's units. */
  size: number;
  /** The SD of one reply. */
  noise: number;
  /** True when noise does not explain the shift. */
  clear: boolean;
  /** True for a reversed decision, or a shift of half the scale. */
  decisive: boolean;
  /** How far other replies to this case are from base, measured as `size` is. */
  distanceTo: (replies: Replies) => number;
}

export function repliesIn({ readings }: CaseEffect, arm: 'base' | 'head'): Replies {
  return readings.map((reading) => reading[arm]);
}

function isDecisive({ kind, threshold }: Measure, own: CaseEffect, size: number): boolean {
  if (kind.type !== 'score') return size >= REVERSED_SHARE;
  const shareAbove = (arm: 'base' | 'head'): number =>
    sumBy(repliesIn(own, arm), ([score = 0]) => Number(score >= (threshold ?? Infinity))) / own.readings.length;
  return (
    size >= DECISIVE_SHARE_OF_SCALE * (kind.scale[1] - kind.scale[0]) ||
    Math.abs(shareAbove('head') - shareAbove('base')) >= REVERSED_SHARE
  );
}

/** @param erratic true when scattered scores count as a shift, even if their mean is that of base */
export function measureCaseShifts(measure: Measure, { cases }: Effect, erratic: boolean): CaseShift[] {
  const pooled = pooledVariance(cases.flatMap((own) => [repliesIn(own, 'base'), repliesIn(own, 'head')]));
  return cases.map((own) => {
    const [base, head] = [repliesIn(own, 'base'), repliesIn(own, 'head')];
    const scatter = (replies: Replies): number =>
      sumBy(replies, (reply) => distanceBetween(own.base, reply)) / replies.length;
    const distanceTo = (replies: Replies): number =>
      roundToGrid(
        Math.max(
          distanceBetween(own.base, meanReply(replies), measure.guarded),
          erratic ? scatter(replies) - scatter(base) : 0,
        ),
      );
    const [size, pairs] = [distanceTo(head), head.length];
    // A few replies often agree by chance, so the variance of all the cases counts as one more observation.
    const noise = Math.sqrt((sumOfSquares(base) + sumOfSquares(head) + (pooled ?? size ** 2 / 2)) / (2 * pairs - 1));
    const standsOut = pairs >= CLEAR.pairs && size >= CLEAR.z * noise * Math.sqrt(2 / pairs);
    const clear = size > 0 && (noise === 0 || standsOut);
    return { case: own.case, pairs, size, noise, clear, decisive: isDecisive(measure, own, size), distanceTo };
  });
}
