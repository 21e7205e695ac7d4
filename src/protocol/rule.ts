import type { Effect } from './effect.js';
import type { Measure, Pair } from './measures.js';

/** One metric, as it stands after a round. */
export interface Assessment {
  measure: Measure;
  /** Undefined when no pair could be read. */
  effect: Effect | undefined;
  leaks: boolean;
  /** Not a leak, but too like one to stop at `clean`. */
  suspicious: boolean;
  /** True when the evidence is that cases moved in their own ways, and not together. */
  local: boolean;
  p: number | null;
}

/** Which pairs to run, and what counts as a leak. */
export interface Rule {
  maxPairs: number;
  /** The cases in play. */
  drawn: readonly number[];
  /** The cases of the next round, given the pairs so far and how many were tried, lost ones included. */
  nextRound: (pairs: readonly Pair[], tried: number) => number[];
  assess: (pairs: readonly Pair[], tried: number) => Assessment[];
}

export interface Design {
  cases: number;
  measures: readonly Measure[];
  maxPairs: number;
  /** This probe's part of the false-alarm allowance. */
  allowance: number;
  seed: number;
}

/** The independent random sequences of one seed. */
export const STREAMS = { schedule: 0, signs: 1, order: 2, bootstrap: 3, blame: 4 } as const;

export function eachCase(cases: readonly number[], runs: number): number[] {
  return Array.from({ length: runs }, () => cases).flat();
}
