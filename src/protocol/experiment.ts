import type { Pair } from './measures.js';
import type { Rule } from './rule.js';
import { judge, type Judgement, type MeasuredVerdict, verdictOf } from './verdicts.js';

/** With more of its pairs lost than this, what is left of a probe is not to be trusted. */
const MAX_LOST_SHARE = 0.1;

/** With more failures than this, all on one arm, that arm may be their cause. */
const MAX_ONE_SIDED = 2;

/** Even on one arm, so few failures cannot move a result by much. */
const NEGLIGIBLE_SHARE = 0.02;

export interface LostPair {
  reason: string;
  /** The arm that failed, if only one did. */
  arm?: 'base' | 'head';
}

/** The arm that the failures fell on, if they all fell on one. What is left of it is then no fair sample. */
export function failingArm(lost: readonly LostPair[]): LostPair['arm'] {
  const arms = lost.flatMap(({ arm }) => arm ?? []);
  return arms.length > MAX_ONE_SIDED && new Set(arms).size === 1 ? arms[0] : undefined;
}

export interface Round<Result extends Pair> {
  pairs: Result[];
  lost: LostPair[];
  /** Set when the run cannot go on: it reached a spending cap, or it met an error that no retry would mend. */
  stop?: { cause: 'cap' | 'error'; reason: string };
}

/** Runs one pair for each case in the list. It may give up once more than `spare` of them are lost. */
export type RunRound<Result extends Pair> = (cases: readonly number[], spare: number) => Promise<Round<Result>>;

export interface Outcome<Result extends Pair> extends Round<Result> {
  verdict: MeasuredVerdict;
  /** Empty when failures leave nothing to report. */
  judgements: Judgement[];
}

/** Runs rounds of pairs until the probe leaks, is clean, or has spent its budget. */
export async function runExperiment<Result extends Pair>(
  rule: Rule,
  runRound: RunRound<Result>,
): Promise<Outcome<Result>> {
  const pairs: Result[] = [];
  const lost: LostPair[] = [];
  const mayLose = Math.floor(rule.maxPairs * MAX_LOST_SHARE);
  for (;;) {
    const round = await runRound(rule.nextRound(pairs, pairs.length + lost.length), mayLose - lost.length);
    pairs.push(...round.pairs);
    lost.push(...round.lost);
    const { stop } = round;
    const tried = pairs.length + lost.length;
    const lopsided = failingArm(lost) !== undefined && lost.length > tried * NEGLIGIBLE_SHARE;
    const last = stop !== undefined || tried >= rule.maxPairs || lost.length > mayLose || lopsided;
    const trusted = pairs.length > 0 && lost.length <= tried * MAX_LOST_SHARE && stop?.cause !== 'error' && !lopsided;
    if (!trusted) {
      if (last) return { verdict: 'unmeasured', judgements: [], pairs, lost, stop };
      continue;
    }

    const judgements = judge(rule.assess(pairs, tried), pairs);
    const covered = new Set(pairs.map((pair) => pair.case)).size === rule.drawn.length;
    const settled = covered && judgements.every((judgement) => judgement.settled);
    if (last || settled || judgements.some(({ blocks }) => blocks)) {
      const verdict = verdictOf(judgements);
      return { verdict: verdict === 'clean' && !covered ? 'inconclusive' : verdict, judgements, pairs, lost, stop };
    }
  }
}
