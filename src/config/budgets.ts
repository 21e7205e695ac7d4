import type { BudgetName } from './choices.js';

/**
 * The chance of a false `leak` that the test may spend, for the whole pull request. The documented limit is 5%.
 * An exact test that used all of it would measure above 5% in half of all benchmarks.
 */
export const FALSE_ALARM_RATE = 0.04;

/** The most calls that a budget may be. */
export const MAX_BUDGET = 5000;

export interface Budget {
  /** The most pairs (two calls each) that a probe with this many cases may run. */
  pairs: (cases: number) => number;
  /** The default margin of a score, as a share of its scale. */
  scoreMargin: number;
  /** The default margin of a yes/no or a label, as a share of the replies. */
  shareMargin: number;
}

const BUDGETS: Record<BudgetName, Budget> = {
  quick: { pairs: () => 24, scoreMargin: 0.125, shareMargin: 0.3 },
  standard: { pairs: () => 36, scoreMargin: 0.075, shareMargin: 0.2 },
  thorough: { pairs: () => 72, scoreMargin: 0.05, shareMargin: 0.15 },
  paper: { pairs: (cases) => 3 * cases, scoreMargin: 0.075, shareMargin: 0.2 },
};

/** A number is a cap on the calls for each probe, with the standard margins. */
export function resolveBudget(choice: BudgetName | number): Budget {
  return typeof choice === 'number' ? { ...BUDGETS.standard, pairs: () => Math.floor(choice / 2) } : BUDGETS[choice];
}
