import { present } from '../errors.js';
import { flipsOf, paperFigures } from '../protocol/figures.js';
import { READABLE } from '../protocol/measures.js';
import type { Judgement } from '../protocol/verdicts.js';
import type { MetricReport } from '../report/report.js';

interface Test {
  caseIds: readonly string[];
  seed: number;
  /** How many figures the whole run compares. */
  comparisons: number;
}

function metricReport(
  { measure, effect, verdict, blocks, p }: Judgement,
  { caseIds, seed, comparisons }: Test,
): MetricReport {
  const { name, kind, margin, minEffect } = measure;
  const known = { name, type: kind.type, verdict, blocks, margin, minEffect };
  if (!effect || verdict === 'unmeasured') {
    const figures = { baseMean: null, headMean: null, delta: null, interval: null, d: null, p: null, flips: null };
    return { ...known, label: null, pairs: 0, ...figures, moved: [], paper: null };
  }
  const { baseMean, headMean, delta, interval, cases, part } = effect;
  const paper = paperFigures(effect, comparisons, seed);
  const clarity = ({ size, readings }: (typeof cases)[number]): number => size * Math.sqrt(readings.length);
  const moved = cases.filter(({ size }) => size > 0).sort((one, other) => clarity(other) - clarity(one));
  return {
    ...known,
    label: kind.type === 'label' ? present(kind.labels[part]) : null,
    pairs: cases.flatMap(({ readings }) => readings).length,
    ...{ baseMean, headMean, delta, interval, d: paper.d, p, flips: flipsOf(measure, effect) },
    moved: moved.map((own) => present(caseIds[own.case])),
    paper,
  };
}

/** The built-in `readable` is left out while every reply is readable. */
export function metricReports(judgements: readonly Judgement[], test: Test): MetricReport[] {
  return judgements
    .filter(({ measure, needsMargin }) => measure.name !== READABLE || needsMargin)
    .map((judgement) => metricReport(judgement, test));
}
