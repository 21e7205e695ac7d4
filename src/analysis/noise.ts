import { sumBy } from '../stats/sums.js';
import { type Measure, type Pair, readPairs } from './measures.js';

/** The z of the allowance, and that of finding a shift four times in five. */
const Z_TO_FIND = 2.05 + 0.84;
/** With fewer pairs that differ, no exact test can reach the allowance. */
const FEWEST_MOVES = 6;

export interface Noise {
  /** For a score, the SD of one case's replies. Otherwise, the share of repeats that disagree. */
  noise: number;
  /** About the smallest mean shift that is found four times in five. */
  smallestShift: number;
}

/**
 * How noisy a metric is, by a normal approximation. Undefined when no pair could be read.
 * @param pairs of one prompt with itself
 */
export function estimateNoise(measure: Measure, pairs: readonly Pair[], maxPairs: number): Noise | undefined {
  const readings = readPairs(measure, pairs);
  if (readings.length === 0) return undefined;
  const { kind, step } = measure;
  // A changed label moves two parts.
  const squares =
    sumBy(readings, ({ parts }) => sumBy(parts, (part) => (part * step) ** 2)) / (kind.type === 'label' ? 2 : 1);
  const variance = squares / readings.length;
  const whole = readings.every(({ base, head }) => [...base, ...head].every(Number.isInteger));
  const floor = (FEWEST_MOVES * (whole ? Math.min(1, step) : step / 4)) / maxPairs;
  return {
    noise: kind.type === 'score' ? Math.sqrt(variance / 2) : variance,
    smallestShift: Math.max(floor, Z_TO_FIND * Math.sqrt(variance / maxPairs)),
  };
}
