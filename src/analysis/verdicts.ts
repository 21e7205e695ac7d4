import { sumBy } from '../stats/sums.js';
import type { Effect } from './effect.js';
import { type Pair, READABLE } from './measures.js';
import type { Assessment } from './test-plan.js';

/** From worst to best. A pull request's verdict is its probes' worst. */
export type Verdict = 'leak' | 'unmeasured' | 'inconclusive' | 'clean' | 'skipped';

export type MeasuredVerdict = Exclude<Verdict, 'skipped'>;

export function needsAttention(verdict: Verdict): boolean {
  return verdict !== 'clean' && verdict !== 'skipped';
}

/** What the trials show for one metric. */
export interface Finding extends Assessment {
  verdict: MeasuredVerdict;
  /** True for a leak that reaches the metric's `min-effect`. */
  blocks: boolean;
  /** True when the probe cannot be `clean` unless this metric is inside its margin. */
  needsMargin: boolean;
  /** True when this metric needs no more pairs. */
  settled: boolean;
}

/** Local shifts can cancel in the mean, so their size is the mean size per case. */
function leakSize({ delta, cases }: Effect, local: boolean): number {
  return Math.max(Math.abs(delta), local ? sumBy(cases, ({ size }) => size) / cases.length : 0);
}

/** Turns the statistics of each metric into its verdict. */
export function decideFindings(assessments: readonly Assessment[], pairs: readonly Pair[]): Finding[] {
  const hasScore = assessments.some(({ measure }) => measure.kind.type === 'score');
  const allReadable = pairs.every(({ base, head }) => !base.includes(null) && !head.includes(null));

  const isUnread = ({ effect }: Assessment): boolean =>
    sumBy(effect?.cases ?? [], ({ readings }) => readings.length) < pairs.length / 2;
  // If a metric is mostly unreadable the probe cannot be clean, so no pairs are spent on reaching a margin.
  const couldBeClean = !assessments.some(isUnread);

  return assessments.map((assessment): Finding => {
    const { measure, effect, leaks, suspicious, local } = assessment;
    const isReadable = measure.name === READABLE;
    // A noisy yes/no or label needs hundreds of pairs to fit a margin, so it need not if the probe has a score.
    const needsMargin = isReadable ? !allReadable : measure.kind.type === 'score' || measure.primary || !hasScore;
    const known = { ...assessment, needsMargin, blocks: false };

    if (effect && leaks) {
      const blocks = leakSize(effect, local) >= measure.minEffect;
      return { ...known, verdict: 'leak', blocks, settled: blocks || effect.reach < measure.minEffect };
    }
    if (!effect || isUnread(assessment)) return { ...known, verdict: 'unmeasured', settled: true };
    const inside = effect.reach < measure.margin || (isReadable && allReadable);
    const verdict = inside && !suspicious ? 'clean' : 'inconclusive';
    return { ...known, verdict, settled: !suspicious && (inside || !needsMargin || !couldBeClean) };
  });
}

/** The probe's verdict if it stopped now. */
export function combineVerdicts(findings: readonly Finding[]): MeasuredVerdict {
  if (findings.some(({ verdict }) => verdict === 'leak')) return 'leak';
  if (findings.some(({ verdict }) => verdict === 'unmeasured')) return 'unmeasured';
  return findings.every(({ settled }) => settled) ? 'clean' : 'inconclusive';
}
