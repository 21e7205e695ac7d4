import { remainingError } from '../stats/forecast.js';
import { sumBy } from '../stats/sums.js';
import type { Effect } from './effect.js';
import { ENOUGH_PAIRS, Leak } from './leak.js';
import { type Measure, type Pair, READABLE } from './measures.js';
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
  leak?: Leak;
  /** True for a leak that reaches the metric's `min-effect`. */
  blocks: boolean;
  /** True for a leak that blocks whatever more pairs or neutral edits would show. */
  certain: boolean;
  /** True when the probe cannot be `clean` unless this metric is inside its margin. */
  needsMargin: boolean;
  /** True when this metric needs no more pairs. */
  settled: boolean;
  /** True when the rest of the budget could bring this metric inside its margin, if it has to be. */
  couldBeClean: boolean;
}

export interface LookContext {
  /** The share of the budget that is spent. */
  progress: number;
  /** True when the cases that a leak rests on will be run under neutral edits. */
  checksNearTies: boolean;
}

/** At best all the remaining pairs agree, and the interval narrows a little faster than the pairs grow. */
const NARROWING = 0.9;

function couldFitMargin({ delta, reach }: Effect, margin: number, progress: number): boolean {
  const size = Math.min(reach, Math.abs(delta));
  const halfWidth = reach - size;
  const least = Math.max(0, size - remainingError(halfWidth / 2, progress));
  return least + NARROWING * halfWidth * progress < margin;
}

function weighLeak(leak: Leak, context: LookContext): Pick<Finding, 'leak' | 'blocks' | 'certain' | 'settled'> {
  const suspects = context.checksNearTies ? leak.suspects : [];
  const [whole, rest] = [[], suspects.map((suspect) => suspect.case)].map((without) =>
    leak.forecast(without, context.progress),
  );
  const certain = whole === 'blocks' && rest === 'blocks';
  const known = whole !== 'open' && rest !== 'open' && suspects.every(({ pairs }) => pairs >= ENOUGH_PAIRS);
  return { leak, blocks: leak.blocks(), certain, settled: certain || known };
}

/** A noisy yes/no or label needs hundreds of pairs to fit a margin, so it need not if the probe has a score. */
export function needsMargin({ kind, primary }: Measure, all: readonly Measure[]): boolean {
  return kind.type === 'score' || primary || all.every((measure) => measure.kind.type !== 'score');
}

/** Turns the statistics of each metric into its verdict. */
export function decideFindings(
  assessments: readonly Assessment[],
  pairs: readonly Pair[],
  context: LookContext,
): Finding[] {
  const measures = assessments.map(({ measure }) => measure);
  const allReadable = pairs.every(({ base, head }) => !base.includes(null) && !head.includes(null));

  const isUnread = ({ effect }: Assessment): boolean =>
    sumBy(effect?.cases ?? [], ({ readings }) => readings.length) < pairs.length / 2;
  // If a metric is mostly unreadable the probe cannot be clean, so no pairs are spent on reaching a margin.
  const anyUnread = assessments.some(isUnread);

  return assessments.map((assessment): Finding => {
    const { measure, effect, leaks, suspicious } = assessment;
    const isReadable = measure.name === READABLE;
    const decides = isReadable ? !allReadable : needsMargin(measure, measures);
    const known = { ...assessment, needsMargin: decides, blocks: false, certain: false, couldBeClean: false };

    if (effect && leaks)
      return { ...known, verdict: 'leak', ...weighLeak(new Leak({ ...assessment, effect }), context) };
    if (!effect || isUnread(assessment)) return { ...known, verdict: 'unmeasured', settled: true };
    const inside = effect.reach < measure.margin || (isReadable && allReadable);
    return {
      ...known,
      verdict: inside && !suspicious ? 'clean' : 'inconclusive',
      settled: !suspicious && (inside || !decides || anyUnread),
      couldBeClean: !decides || couldFitMargin(effect, measure.margin, context.progress),
    };
  });
}

/** False when the rest of the budget can make the probe neither `clean` nor a leak, nor decide whether a leak blocks. */
export function canChange(findings: readonly Finding[]): boolean {
  const open = findings.filter(({ settled }) => !settled);
  if (open.some(({ leak, couldLeak }) => leak !== undefined || couldLeak)) return true;
  return open.length > 0 && findings.every(({ couldBeClean }) => couldBeClean);
}

/** The probe's verdict if it stopped now. */
export function combineVerdicts(findings: readonly Finding[]): MeasuredVerdict {
  if (findings.some(({ verdict }) => verdict === 'leak')) return 'leak';
  if (findings.some(({ verdict }) => verdict === 'unmeasured')) return 'unmeasured';
  return findings.every(({ settled }) => settled) ? 'clean' : 'inconclusive';
}
