export interface Look {
  /** Each permutation's score at this look: lower is more extreme. Permutation 0 is the observed data. */
  scores: Float64Array;
  /** The share of permutations that may be rejected up to and including this look. */
  allowance: number;
}

/**
 * Alpha spending over repeated looks, on the permutation distribution. Each look rejects the most extreme remaining
 * permutations, as many as its allowance permits, and never splits a tie. Under the null hypothesis the observed data
 * is exchangeable with the other permutations, so its chance of rejection is at most the last allowance.
 * @returns the index of the look that rejects permutation 0, if any
 */
export function findRejectingLook(looks: readonly Look[]): number | undefined {
  const rejected = new Set<number>();
  for (const [index, { scores, allowance }] of looks.entries()) {
    const remaining = scores.slice();
    for (const permutation of rejected) remaining[permutation] = Infinity;
    const room = Math.floor(allowance * scores.length) - rejected.size;
    const cutoff = remaining.toSorted()[room] ?? Infinity;
    remaining.forEach((score, permutation) => score < cutoff && rejected.add(permutation));
    if (rejected.has(0)) return index;
  }
  return undefined;
}
