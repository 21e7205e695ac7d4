// Finds the commit behind a drift. Point 0 is the prompt as it was, and each later point is the prompt after a commit.
import { shuffle } from 'simple-statistics';
import type { LeakPattern } from '../analysis/leak-pattern.js';
import { range } from '../collections.js';
import { present } from '../errors.js';
import type { Value } from '../probes/values.js';
import type { Random } from '../stats/random.js';
import { sumBy } from '../stats/sums.js';
import { type Design, findStop } from './design.js';

/** How many blocks a comparison starts with, adds at a time, and runs at the most. */
const TO_NARROW = { first: 6, more: 3, most: 12 };
const TO_CONFIRM = { first: 8, more: 4, most: 20 };
/** The sign-flip test's z that picks a half, shows that both halves move, and confirms a commit. */
const Z = { half: 2, both: 2.2, commit: 2.7 };
/** Shares of the shift: under `none` a half holds no part of it, and over `most` a commit holds it alone. */
const SHARE = { none: 0.2, most: 0.7 };
/** No second search is started after this many trials. */
const RETRY_TRIALS = 140;

/** Runs a design with one arm for each of these points. */
export type RunOnPoints = <Result>(points: readonly number[], design: Design<Result>) => Promise<Result>;

export interface CommitSearch {
  /** The point whose commit was confirmed to cause the shift alone. */
  point?: number;
  /** True when two separate runs of commits were each shown to hold a part of it. */
  several: boolean;
  /** Why the search was cut short, if it was. */
  stopReason?: string;
}

/** How the replies moved from one arm to another, in the direction of the leak. */
interface Move {
  mean: number;
  z: number;
}

type Decide<Result> = (move: (from: number, to: number) => Move, isLast: boolean) => Result | undefined;

function summarise(moves: readonly number[]): Move {
  const total = sumBy(moves, (move) => move);
  return total === 0 ? { mean: 0, z: 0 } : { mean: total / moves.length, z: total / Math.hypot(...moves) };
}

const decideHalf: Decide<'first' | 'second' | 'both'> = (move, isLast) => {
  const [first, second] = [move(0, 1), move(1, 2)];
  const [larger, smaller] = first.mean >= second.mean ? [first, second] : [second, first];
  const isShared = smaller.mean > SHARE.none * (first.mean + second.mean);
  if (isShared && Math.min(first.z, second.z) >= Z.both) return 'both';
  if (!isLast && (isShared || larger.z < Z.half)) return undefined;
  return larger === first ? 'first' : 'second';
};

class Search {
  trials = 0;
  stopReason: string | undefined;
  private nextCase = 0;

  constructor(
    private readonly pattern: LeakPattern,
    private readonly random: Random,
    private readonly run: RunOnPoints,
  ) {}

  /** Bisects, with both ends and the middle in each block, so that one block measures both halves. */
  async narrow(low: number, high: number): Promise<number | 'several' | undefined> {
    if (high - low === 1) return high;
    const middle = Math.floor((low + high) / 2);
    const half = await this.run([low, middle, high], this.design(3, TO_NARROW, decideHalf));
    if (half === undefined) return undefined;
    if (half === 'both') return 'several';
    return half === 'first' ? this.narrow(low, middle) : this.narrow(middle, high);
  }

  /** Sets the commit's own step against the whole shift, on fresh blocks. */
  confirm(point: number, last: number): Promise<'alone' | 'several' | 'no' | undefined> {
    const points = [...new Set([0, point - 1, point, last])];
    const [before, after, end] = [points.indexOf(point - 1), points.indexOf(point), points.length - 1];
    const decide: Decide<'alone' | 'several' | 'no'> = (move, isLast) => {
      const [own, whole] = [move(before, after), move(0, end)];
      if (own.z >= Z.commit && own.mean >= SHARE.most * whole.mean) return 'alone';
      const parts = [move(0, before), own, move(after, end)];
      const moving = parts.filter(({ z, mean }) => z >= Z.both && mean > SHARE.none * whole.mean);
      if (moving.length > 1) return 'several';
      return isLast || own.mean <= 0 ? 'no' : undefined;
    };
    return this.run(points, this.design(points.length, TO_CONFIRM, decide));
  }

  /** Runs blocks on the cases that moved until `decide` has an answer. Undefined if the run was cut short. */
  private *design<Result>(arms: number, sizes: typeof TO_NARROW, decide: Decide<Result>): Design<Result | undefined> {
    const { cases, movesIn } = this.pattern;
    const rows: { case: number; values: (readonly Value[])[] }[] = [];
    const move = (from: number, to: number): Move =>
      summarise(
        movesIn(
          rows.map((row) => ({ case: row.case, base: present(row.values[from]), head: present(row.values[to]) })),
        ),
      );
    for (let tried = 0; ;) {
      const slots = range(tried === 0 ? sizes.first : sizes.more).map((offset) => ({
        case: present(cases[this.nextCase++ % cases.length]),
        repeat: tried + offset,
        sequence: shuffle(range(arms), this.random.float),
      }));
      const blocks = yield { slots, maxLost: slots.length };
      tried += slots.length;
      this.trials += slots.length * arms;
      for (const { slot, trials = [] } of blocks) {
        const values = trials.flatMap((trial) => (trial.lost === undefined ? [trial.values] : []));
        if (values.length === arms) rows.push({ case: slot.case, values });
      }
      this.stopReason ??= findStop(blocks)?.reason;
      if (this.stopReason !== undefined) return undefined;
      const result = decide(move, tried >= sizes.most);
      if (result !== undefined) return result;
    }
  }
}

/** It names no commit that it has not confirmed. @param last the newest point */
export async function searchCommits(
  last: number,
  pattern: LeakPattern,
  random: Random,
  run: RunOnPoints,
): Promise<CommitSearch> {
  // The test that found the leak has compared just these two points.
  if (last === 1) return { point: 1, several: false };
  const search = new Search(pattern, random, run);
  while (pattern.cases.length > 0 && search.trials <= RETRY_TRIALS && search.stopReason === undefined) {
    const point = await search.narrow(0, last);
    const result = typeof point === 'number' ? await search.confirm(point, last) : point;
    if (result === 'several') return { several: true };
    if (result === 'alone' && typeof point === 'number') return { point, several: false };
  }
  return { several: false, stopReason: search.stopReason };
}
