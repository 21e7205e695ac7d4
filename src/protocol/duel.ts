import { present } from '../errors.js';
import { sumOf } from '../stats/sums.js';
import type { RunRound } from './experiment.js';
import type { Pair } from './measures.js';
import type { Signature } from './signature.js';

/** How much evidence a comparison of two prompts asks for. */
export interface Standard {
  /** The sum of the moves over their root sum of squares: the sign-flip test's z. */
  z: number;
  /** It runs this many pairs at once, then two at a time. */
  firstPairs: number;
  mostPairs: number;
}

/** Three moves to none. A wrong turn is cheap, since it fails to be confirmed. */
export const TO_NARROW: Standard = { z: 1.7, firstPairs: 4, mostPairs: 10 };
/** Five moves to none, or eight to one. */
export const TO_CONFIRM: Standard = { z: 2.2, firstPairs: 6, mostPairs: 18 };

/** Moves that average less than this share of the leak's are not the leak. */
const NO_MOVE = 0.2;
/** Moves must average this share to count as the leak. It is well under 1, since the cases were picked for moving most. */
const FULL_MOVE = 0.35;

/** `head` or `base`: that prompt shows more of the leak. `spent`: there are no pairs left to find out with. */
export type DuelResult = 'head' | 'base' | 'tie' | 'spent';

/** Compares prompts on the cases that moved, out of one purse of pairs. */
export class Duels {
  private nextCase = 0;

  constructor(
    private readonly signature: Signature,
    public pairsLeft: number,
  ) {}

  async run(runRound: RunRound<Pair>, { z, firstPairs, mostPairs }: Standard): Promise<DuelResult> {
    const { cases, size, movesIn } = this.signature;
    const moves: number[] = [];
    for (let tried = 0; tried < mostPairs;) {
      const count = Math.min(tried === 0 ? firstPairs : 2, this.pairsLeft);
      if (count === 0) return 'spent';
      const round = await runRound(
        Array.from({ length: count }, () => present(cases[this.nextCase++ % cases.length])),
        count,
      );
      tried += count;
      this.pairsLeft = round.stop ? 0 : this.pairsLeft - count;
      moves.push(...movesIn(round.pairs));
      if (moves.length < firstPairs) continue;

      const total = sumOf(moves, (move) => move);
      if (Math.abs(total) < NO_MOVE * size * moves.length) return 'tie';
      const likeTheLeak = Math.abs(total) >= FULL_MOVE * size * moves.length;
      if (likeTheLeak && Math.abs(total) >= z * Math.hypot(...moves)) return total > 0 ? 'head' : 'base';
    }
    return 'tie';
  }
}
