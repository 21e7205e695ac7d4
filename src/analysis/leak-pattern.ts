import { sumBy } from '../stats/sums.js';
import type { Effect } from './effect.js';
import { type Measure, type Pair, readPairs } from './measures.js';

/** More cases than this would bring in those that barely moved. */
const MAX_CASES = 6;

/** What a leak looks like, so that it can be recognised in other pairs. */
export interface LeakPattern {
  /** The cases that moved most clearly, the clearest first. */
  cases: readonly number[];
  /** How far a pair on those cases moved on average, in steps. */
  size: number;
  /** How far each readable pair moved in the direction that its case moved in the leak, in steps. */
  movesIn: (pairs: readonly Pair[]) => number[];
}

/** @param local true when cases shifted in different directions; if false, a case that opposes the mean is noise */
export function describeLeak(measure: Measure, effect: Effect, local: boolean): LeakPattern {
  const moved = effect.cases
    .filter(({ size }) => size > 0)
    .map(({ case: index, base, head, readings }) => {
      const shift = head.map((value, part) => (value - (base[part] ?? 0)) / measure.step);
      const size = Math.hypot(...shift);
      return { index, size, direction: shift.map((part) => part / size), clarity: size * Math.sqrt(readings.length) };
    })
    .filter(({ direction }) => local || (direction[effect.part] ?? 0) * effect.delta >= 0)
    .sort((one, other) => other.clarity - one.clarity);
  const clearest = moved.filter(({ clarity }) => clarity >= (moved[0]?.clarity ?? 0) / 2).slice(0, MAX_CASES);
  const directions = new Map(clearest.map(({ index, direction }) => [index, direction]));
  return {
    cases: [...directions.keys()],
    size: sumBy(clearest, ({ size }) => size) / clearest.length,
    movesIn: (pairs) =>
      readPairs(measure, pairs).map((reading) =>
        sumBy(reading.parts, (part, index) => part * (directions.get(reading.case)?.[index] ?? 0)),
      ),
  };
}
