// An experiment whose every trial is known beforehand, so that machines can split it and a batch can hold it.
import { shuffle } from 'simple-statistics';
import { present } from '../errors.js';
import { seededRandom } from '../stats/random.js';
import { type Outcome, type Round, runExperiment } from './experiment.js';
import type { Pair } from './measures.js';
import { type Bench, type ReadBlock, runBlock } from './rounds.js';
import { type Design, STREAMS } from './rule.js';
import { assessor } from './sequential-rule.js';

/** One case on every arm. */
export interface Slot {
  number: number;
  case: number;
  repeat: number;
  /** The order in which the arms are sent. */
  sequence: number[];
}

function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

/** The cases in turn, in a new random order each time round. */
export function slotsOf({ cases, maxPairs, seed }: Pick<Design, 'cases' | 'maxPairs' | 'seed'>, arms: number): Slot[] {
  const [schedule, order] = [seededRandom(seed, STREAMS.schedule), seededRandom(seed, STREAMS.order)];
  const rounds = range(Math.ceil(maxPairs / cases)).flatMap((repeat) =>
    shuffle(range(cases), schedule.float).map((index) => ({ case: index, repeat })),
  );
  return rounds
    .slice(0, maxPairs)
    .map((slot, number) => ({ ...slot, number, sequence: shuffle(range(arms), order.float) }));
}

/** Gives up once the first arm has failed in over a tenth of the slots, since every other arm is compared with it. */
export async function runSlots(
  bench: Bench,
  slots: readonly Slot[],
): Promise<{ blocks: ReadBlock[]; stop?: Round<Pair>['stop'] }> {
  const failures: string[] = [];
  const stillWanted = (): boolean => failures.length <= Math.max(2, slots.length / 10);
  const blocks = await Promise.all(
    slots.map(async (slot) => {
      const block = await runBlock(bench, { ...slot, stillWanted, onLost: () => undefined });
      const first = block.trials?.[0];
      if (first && 'lost' in first) failures.push(first.lost);
      return block;
    }),
  );
  const stops = blocks.flatMap(({ stop }) => stop ?? []);
  const stop = stillWanted()
    ? (stops.find(({ cause }) => cause === 'error') ?? stops[0])
    : { cause: 'error' as const, reason: present(failures[0]) };
  if (!stop) bench.contrast.keepLosses();
  return { blocks, stop: stop && { cause: stop.cause, reason: stop.reason } };
}

/** One look, at pairs that have all been run. */
export function judgeOnce<Result extends Pair>(design: Design, round: Round<Result>): Promise<Outcome<Result>> {
  const drawn = [...new Set(slotsOf(design, 0).map((slot) => slot.case))];
  const tried = round.pairs.length + round.lost.length;
  const whole = { ...design, maxPairs: tried };
  return runExperiment({ maxPairs: tried, drawn, nextRound: () => [], assess: assessor(whole, drawn.length) }, () =>
    Promise.resolve(round),
  );
}
