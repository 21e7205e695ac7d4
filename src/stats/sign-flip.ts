// The paired sign-flip permutation test. It assumes only that base and head of a pair are exchangeable if the edit has
// no effect. Permutation 0 is the observed data; every other one swaps each pair with probability 1/2. The rank of the
// observed statistic among them is an exact p-value for any number of pairs, ties included.
import { byCase, type Difference } from './differences.js';
import type { Random } from './random.js';
import { roundToGrid, sumBy } from './sums.js';

export interface SignedDifference extends Difference {
  /** The pair's sign in each permutation. All the metrics of a pair share them. */
  signs: Int8Array;
}

/** Keeps a case whose differences are all tiny from counting as much as one that moved a step. In steps, squared. */
const NEGLIGIBLE = 0.1;

export function drawSigns(permutations: number, random: Random): Int8Array {
  const signs = new Int8Array(permutations);
  let bits = 0;
  for (let permutation = 0; permutation < permutations; permutation++) {
    // The generator's lowest bits are its weakest, so only the upper half is used.
    bits = permutation % 16 === 0 ? random.bits() >> 16 : bits >> 1;
    signs[permutation] = permutation === 0 || bits & 1 ? 1 : -1;
  }
  return signs;
}

/** How many of the sorted values are at most this one. */
function countAtMost(sorted: Float64Array, value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? 0) <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** For each permutation, the share of permutations whose statistic is at least as large. */
function computePValues(statistics: Float64Array): Float64Array {
  const negated = statistics.map((statistic) => -roundToGrid(statistic));
  const sorted = negated.toSorted();
  return negated.map((value) => countAtMost(sorted, value) / sorted.length);
}

function addSigned(sums: Float64Array, size: number, signs: Int8Array): void {
  if (size === 0) return;
  for (let permutation = 0; permutation < sums.length; permutation++)
    sums[permutation] = (sums[permutation] ?? 0) + size * (signs[permutation] ?? 0);
}

export interface FlipPValues {
  /** From the size of the sum over all pairs: sees a shift that the cases share. */
  overall: Float64Array;
  /** From the sum over cases of each case's squared and scaled sum: sees shifts that are local, or that cancel. */
  local: Float64Array;
}

/**
 * Each permutation's p-values. Undefined when no pair differs, since all permutations are then the same.
 * @param guarded when given, the test is one-sided: only a fall in one of these parts counts
 */
export function flipPValues(
  differences: readonly SignedDifference[],
  guarded?: readonly boolean[],
): FlipPValues | undefined {
  const square = guarded ? (sum: number): number => Math.min(0, sum) ** 2 : (sum: number): number => sum * sum;
  const moved = differences.filter(({ parts }) => parts.some((size, part) => size !== 0 && guarded?.[part] !== false));
  const [first] = moved;
  if (!first) return undefined;
  const permutations = first.signs.length;
  const cases = [...byCase(moved).values()];
  const overall = new Float64Array(permutations);
  const local = new Float64Array(permutations);

  first.parts.forEach((_, part) => {
    if (guarded?.[part] === false || moved.every(({ parts }) => parts[part] === 0)) return;
    const total = new Float64Array(permutations);
    for (const pairs of cases) {
      const sums = new Float64Array(permutations);
      for (const { parts, signs } of pairs) addSigned(sums, parts[part] ?? 0, signs);
      const scale = NEGLIGIBLE + sumBy(pairs, ({ parts }) => sumBy(parts, (size) => size ** 2));
      for (let permutation = 0; permutation < permutations; permutation++) {
        const sum = sums[permutation] ?? 0;
        total[permutation] = (total[permutation] ?? 0) + sum;
        local[permutation] = (local[permutation] ?? 0) + square(sum) / scale;
      }
    }
    total.forEach((sum, permutation) => (overall[permutation] = (overall[permutation] ?? 0) + square(sum)));
  });
  return { overall: computePValues(overall), local: computePValues(local) };
}

/**
 * For each permutation, a bound on the one-sided p-value of a rise in the sum (Hoeffding). Unlike a rank it has no lowest
 * value, so strong evidence counts even where it has a small share of the allowance. Undefined when no pair differs.
 */
export function risePValues(differences: readonly SignedDifference[]): Float64Array | undefined {
  const moved = differences.filter(({ parts: [size = 0] }) => roundToGrid(size) !== 0);
  const [first] = moved;
  if (!first) return undefined;
  const sums = new Float64Array(first.signs.length);
  for (const { parts, signs } of moved) addSigned(sums, parts[0] ?? 0, signs);
  const squares = sumBy(moved, ({ parts: [size = 0] }) => size ** 2);
  return sums.map((sum) => Math.exp(-(Math.max(0, roundToGrid(sum)) ** 2) / (2 * squares)));
}
