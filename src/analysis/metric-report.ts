import { present } from '../errors.js';
import { roundToGrid } from '../stats/sums.js';
import { repliesIn } from './case-shifts.js';
import { countFlips, paperFigures, type PaperFigures } from './figures.js';
import type { Leak } from './leak.js';
import { READABLE } from './measures.js';
import { pooledVariance } from './spread.js';
import type { Finding, Verdict } from './verdicts.js';

export interface MetricReport {
  name: string;
  type: 'score' | 'yes-no' | 'label';
  verdict: Verdict;
  /** True for a leak that, without its near ties, reaches `minEffect` or has a decisive case that blocks. */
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
  /** The largest mean shift that the interval does not rule out. */
  bound?: number;
  /** For a leak: the size that is compared with `minEffect`. */
  size?: number;
  /** For a leak: the ids of the cases that reversed a decision or moved by half the scale, and that are not near ties. */
  decisive?: string[];
  /** Set for a leak that rests on near ties alone. */
  onlyNearTies?: true;
  /** Set for a leak that is mainly a rise in spread: the SD of the replies to one case, under each arm. */
  spread?: { base: number; head: number };
}

interface ReportContext {
  caseIds: readonly string[];
  seed: number;
  /** How many figures the whole run compares. */
  comparisons: number;
  /** Indexes into the cases. */
  nearTies?: readonly number[];
}

function reportLeak(leak: Leak, { caseIds, nearTies = [] }: ReportContext): Partial<MetricReport> {
  const noise = (arm: 'base' | 'head'): number =>
    roundToGrid(Math.sqrt(pooledVariance(leak.evidence.effect.cases.map((own) => repliesIn(own, arm))) ?? 0));
  return {
    size: leak.size(nearTies),
    decisive: leak.decisiveCases(nearTies).map((index) => present(caseIds[index])),
    ...(!leak.remainsWithout(nearTies) && { onlyNearTies: true }),
    ...(leak.erratic && { spread: { base: noise('base'), head: noise('head') } }),
  };
}

function reportMetric({ measure, effect, verdict, blocks, p, leak }: Finding, context: ReportContext): MetricReport {
  const { caseIds, seed, comparisons } = context;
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
    bound: roundToGrid(effect.reach),
    ...(leak && reportLeak(leak, context)),
  };
}

/** The built-in `readable` is left out while every reply is readable. */
export function reportMetrics(findings: readonly Finding[], context: ReportContext): MetricReport[] {
  return findings
    .filter(({ measure, needsMargin }) => measure.name !== READABLE || needsMargin)
    .map((finding) => reportMetric(finding, context));
}
