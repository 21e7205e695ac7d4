import { present } from '../errors.js';
import { countFlips, paperFigures, type PaperFigures } from './figures.js';
import { READABLE } from './measures.js';
import type { Finding, Verdict } from './verdicts.js';

export interface MetricReport {
  name: string;
  type: 'score' | 'yes-no' | 'label';
  verdict: Verdict;
  /** True for a leak that reaches `minEffect`. */
  blocks: boolean;
  margin: number;
  minEffect: number;
  /** For a label metric, the label whose share moved most. The figures are about that share. */
  label: string | null;
  /** The pairs in which both replies could be read. */
  pairs: number;
  baseMean: number | null;
  headMean: number | null;
  /** Head minus base. */
  delta: number | null;
  /** The 95% interval of `delta`. */
  interval: [number, number] | null;
  /** Cohen's d on per-case means. */
  d: number | null;
  /** The sign-flip p-value of the last look, before the allowance is shared among looks, metrics and probes. */
  p: number | null;
  /** The cases whose usual decision changed. Null for a score with no threshold. */
  flips: number | null;
  /** The ids of the cases whose results differ between the arms, the clearest first. */
  moved: string[];
  paper: PaperFigures | null;
}

interface ReportContext {
  caseIds: readonly string[];
  seed: number;
  /** How many figures the whole run compares. */
  comparisons: number;
}

function reportMetric(
  { measure, effect, verdict, blocks, p }: Finding,
  { caseIds, seed, comparisons }: ReportContext,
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
    ...{ baseMean, headMean, delta, interval, d: paper.d, p, flips: countFlips(measure, effect) },
    moved: moved.map((own) => present(caseIds[own.case])),
    paper,
  };
}

/** The built-in `readable` is left out while every reply is readable. */
export function reportMetrics(findings: readonly Finding[], context: ReportContext): MetricReport[] {
  return findings
    .filter(({ measure, needsMargin }) => measure.name !== READABLE || needsMargin)
    .map((finding) => reportMetric(finding, context));
}
