// What an estimate can still become by the end of the budget, by a normal approximation. `progress` is the share of the
// budget that is spent.
const Z = 1.96;

/** How far the estimate can still move, given its standard error now. */
export function remainingError(standardError: number, progress: number): number {
  return Z * standardError * Math.sqrt(1 - progress);
}

/** The highest z-score that the test can still reach. */
export function highestFinalZ(z: number, progress: number): number {
  return (z + remainingError(1, progress)) / Math.sqrt(progress);
}
