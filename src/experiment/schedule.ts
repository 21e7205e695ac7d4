import { shuffle } from 'simple-statistics';
import { type Measure, type Pair, readPairs } from '../analysis/measures.js';
import { drawnCount } from '../analysis/test-plan.js';
import { range } from '../collections.js';
import { byCase } from '../stats/differences.js';
import type { Random } from '../stats/random.js';
import { sumBy } from '../stats/sums.js';

/** Added to each case's sum of squares, since a case that has not varied yet may still do so. */
const UNSEEN_SQUARES = 0.1;

export function drawCases(cases: number, maxPairs: number, random: Random): number[] {
  return shuffle(range(cases), random.float)
    .slice(0, drawnCount(cases, maxPairs))
    .sort((one, other) => one - other);
}

/** The sum of squares of a case's values, in steps. Base and head are pooled, so swapping them changes nothing. */
function pooledSquares(measure: Measure, pairs: readonly Pair[]): number {
  const replies = readPairs(measure, pairs).flatMap(({ base, head }) => [base, head]);
  const squares = sumBy(replies[0] ?? [], (_, part) => {
    const values = replies.map((reply) => (reply[part] ?? 0) / measure.step).sort((one, other) => one - other);
    const centre = sumBy(values, (value) => value) / values.length;
    return sumBy(values, (value) => (value - centre) ** 2);
  });
  // A changed label moves two parts.
  return measure.kind.type === 'label' ? squares / 2 : squares;
}

interface NextRound {
  drawn: readonly number[];
  pairs: readonly Pair[];
  measures: readonly Measure[];
  size: number;
  random: Random;
}

/**
 * The cases of a later round, in proportion to how much their replies vary. The choice never sees which arm gave
 * which reply, and that is what keeps the sign-flip test exact.
 */
export function pickVaryingCases({ drawn, pairs, measures, size, random }: NextRound): number[] {
  const seen = byCase(pairs);
  const candidates = shuffle([...drawn], random.float).map((index) => {
    const own = seen.get(index) ?? [];
    const squares = Math.max(...measures.map((measure) => pooledSquares(measure, own)));
    const variance = (squares + UNSEEN_SQUARES) / (2 * own.length);
    // Above the variance of a coin toss, the weight grows only with the SD, so that one noisy case cannot take every pair.
    return { index, spread: Math.min(variance, Math.sqrt(variance) / 2), given: 0, had: own.length };
  });
  // A case whose every pair was lost gets one more before any other is served.
  const priority = ({ spread, given, had }: (typeof candidates)[number]): number => {
    if (had === 0) return given === 0 ? Infinity : 0;
    return spread / (given + 1 + had / 2);
  };
  return Array.from({ length: size }, () => {
    const next = candidates.reduce((best, candidate) => (priority(candidate) > priority(best) ? candidate : best));
    next.given++;
    return next.index;
  });
}
