// How much a score varies between replies to one case.
import { median } from 'simple-statistics';
import { byCase } from '../stats/differences.js';
import { sumBy } from '../stats/sums.js';
import type { Measure, Reading } from './measures.js';

/**
 * For each pair, how much further head's score is from the case's median than base's is, in steps. The median is taken
 * over both arms, so swapping a pair's replies only flips the sign, and the sign-flip test stays exact. Empty for a yes/no
 * or a label, whose spread follows from its mean.
 */
export function spreadDifferences({ kind, step }: Measure, readings: readonly Reading[]): Reading[] {
  if (kind.type !== 'score') return [];
  return [...byCase(readings).values()].flatMap((own) => {
    const centre = median(own.flatMap(({ base, head }) => [...base, ...head]));
    const distance = ([score = 0]: readonly number[]): number => Math.abs(score - centre) / step;
    return own.map((reading) => ({ ...reading, parts: [distance(reading.head) - distance(reading.base)] }));
  });
}

export function meanReply(replies: readonly (readonly number[])[]): number[] {
  return (replies[0] ?? []).map((_, part) => sumBy(replies, (reply) => reply[part] ?? 0) / replies.length);
}

/** The sum of squares of replies about their mean, in the metric's units. */
export function sumOfSquares(replies: readonly (readonly number[])[]): number {
  const mean = meanReply(replies);
  const squares = sumBy(replies, (reply) => sumBy(reply, (value, part) => (value - (mean[part] ?? 0)) ** 2));
  // A changed label moves two parts.
  return mean.length > 1 ? squares / 2 : squares;
}

/**
 * The variance of a reply within its group, pooled over the groups. Undefined when no group has two replies.
 * @param groups each holds replies to one case under one prompt
 */
export function pooledVariance(groups: readonly (readonly (readonly number[])[])[]): number | undefined {
  const repeats = sumBy(groups, ({ length }) => Math.max(0, length - 1));
  return repeats === 0 ? undefined : sumBy(groups, sumOfSquares) / repeats;
}
