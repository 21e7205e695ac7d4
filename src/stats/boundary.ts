export interface Look {
  /** How ordinary each world is at this look: the lower, the more extreme. World 0 is what was seen. */
  scores: Float64Array;
  /** The share of the worlds that may have been rejected once this look is over. */
  allowance: number;
}

/**
 * Spends a false-alarm allowance over repeated looks, on the worlds themselves. Each look rejects the most extreme of
 * the worlds still standing, as many as its allowance has room for, and never splits a tie. With no effect the world
 * that was seen is as likely to be any of them, so it is rejected with at most the chance of the last allowance.
 * @returns the index of the look that rejects world 0, if one does
 */
export function rejectingLook(looks: readonly Look[]): number | undefined {
  const rejected = new Set<number>();
  for (const [index, { scores, allowance }] of looks.entries()) {
    const standing = scores.slice();
    for (const world of rejected) standing[world] = Infinity;
    const room = Math.floor(allowance * scores.length) - rejected.size;
    const firstSpared = standing.toSorted()[room] ?? Infinity;
    standing.forEach((score, world) => score < firstSpared && rejected.add(world));
    if (rejected.has(0)) return index;
  }
  return undefined;
}
