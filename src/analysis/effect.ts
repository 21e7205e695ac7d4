import { byCase } from '../stats/differences.js';
import { estimateShift } from '../stats/shift.js';
import { roundToGrid, sumBy } from '../stats/sums.js';
import type { Measure, Reading } from './measures.js';
import { meanReply } from './spread.js';

export interface CaseEffect {
  case: number;
  readings: readonly Reading[];
  /** The mean of each part under each arm. */
  base: readonly number[];
  head: readonly number[];
  /**
   * The size of the case's shift, in the metric's units. For a label, the share of replies that changed label, or that
   * moved away from a guarded label.
   */
  size: number;
}

/** What the pairs say about one metric, in the metric's own units. */
export interface Effect {
  /** The part that the figures describe: for a label, the one whose share moved most. */
  part: number;
  baseMean: number;
  headMean: number;
  delta: number;
  interval: [number, number];
  /** The largest shift, of any part, that the intervals do not rule out. */
  reach: number;
  cases: readonly CaseEffect[];
  /** Each case's share in `delta`. */
  weights: readonly number[];
}

/** How far apart two replies, or two means of replies, are. See `CaseEffect.size`. */
export function distanceBetween(
  base: readonly number[],
  head: readonly number[],
  guarded?: Measure['guarded'],
): number {
  if (guarded) return sumBy(head, (value, part) => (guarded[part] ? Math.max(0, (base[part] ?? 0) - value) : 0));
  const distance = sumBy(head, (value, part) => Math.abs(value - (base[part] ?? 0)));
  return head.length > 1 ? distance / 2 : distance;
}

function estimateCaseEffect(index: number, readings: readonly Reading[], guarded: Measure['guarded']): CaseEffect {
  const base = meanReply(readings.map((reading) => reading.base));
  const head = meanReply(readings.map((reading) => reading.head));
  return { case: index, readings, base, head, size: roundToGrid(distanceBetween(base, head, guarded)) };
}

/** @param undrawn the share of the probe's cases that were left out of the draw */
export function estimateEffect(
  { step, kind, guarded }: Measure,
  readings: readonly Reading[],
  undrawn: number,
): Effect | undefined {
  const [first] = readings;
  if (!first) return undefined;
  const cases = [...byCase(readings)].map(([index, own]) => estimateCaseEffect(index, own, guarded));
  const all = [...first.parts.keys()];
  const observed = all.filter((part) => readings.some(({ base, head }) => base[part] || head[part]));
  const tested = guarded ? observed.filter((part) => guarded[part]) : all;
  // If neither arm gave a guarded label, none can have been lost. Report the first label that was given instead.
  const shown = tested.length > 0 ? tested : observed.slice(0, 1);
  const varied = tested.filter((part) => readings.some(({ parts }) => parts[part] !== 0));
  // Two labels mirror each other, so they make one interval.
  const together = guarded ? Math.max(1, varied.length) : all.length > 2 ? all.length : 1;
  const magnitude = ({ delta }: { delta: number }): number => (guarded ? -delta : Math.abs(delta));
  const shifts = shown.map((part) => {
    const differences = cases.map((own) => own.readings.map(({ parts }) => parts[part] ?? 0));
    const { delta, halfWidth, weights } = estimateShift(differences, { undrawn, together });
    return { part, weights, delta: roundToGrid(delta * step), halfWidth: halfWidth * step };
  });
  const { part, weights, delta, halfWidth } = shifts.reduce((most, shift) =>
    magnitude(shift) > magnitude(most) ? shift : most,
  );
  const span = kind.type === 'score' ? kind.scale[1] - kind.scale[0] : 1;
  // A length metric can exceed its scale.
  const range = Math.abs(delta) > span ? Infinity : span;
  const weightedMean = (arm: 'base' | 'head'): number =>
    roundToGrid(sumBy(cases, (own, index) => (weights[index] ?? 0) * (own[arm][part] ?? 0)));
  return {
    part,
    baseMean: weightedMean('base'),
    headMean: weightedMean('head'),
    delta,
    interval: [Math.max(-range, delta - halfWidth), Math.min(range, delta + halfWidth)],
    reach: tested.length === 0 ? 0 : Math.max(...shifts.map((shift) => magnitude(shift) + shift.halfWidth)),
    cases,
    weights,
  };
}
