import { budgetOf, FALSE_ALARM_RATE } from '../config/budgets.js';
import type { BudgetName } from '../config/choices.js';
import { measureOf, type MetricRule, readableMeasure } from './measures.js';
import { paperRule } from './paper-rule.js';
import type { Design, Rule } from './rule.js';
import { sequentialRule } from './sequential-rule.js';

interface Experiment {
  cases: number;
  metrics: readonly MetricRule[];
  budget: BudgetName | number;
  /** How many share the allowance: the probes of a pull request, or the conditions of an audit. */
  probes: number;
  seed: number;
}

/**
 * Probes share no pair, and each stops when its own replies say so. One distribution over all of them would then not
 * be exact, so each gets an equal part of the allowance.
 */
export function designOf({ cases, metrics, budget, probes, seed }: Experiment): Design {
  const { pairs, shareMargin } = budgetOf(budget);
  const measures = [...metrics.map(measureOf), readableMeasure(shareMargin)];
  return { cases, measures, maxPairs: pairs(cases), allowance: FALSE_ALARM_RATE / probes, seed };
}

export function ruleFor(experiment: Experiment): Rule {
  return (experiment.budget === 'paper' ? paperRule : sequentialRule)(designOf(experiment));
}
