import { shuffle } from 'simple-statistics';
import { present } from '../errors.js';
import type { Contrast, Two } from '../models/dispatcher.js';
import type { Reply } from '../models/model.js';
import type { Probe } from '../probes/probe.js';
import type { Random } from '../stats/random.js';
import type { Round, RunRound } from './experiment.js';
import type { Pair } from './measures.js';

export interface RepliedPair extends Pair {
  replies: Two<Reply>;
}

/** Runs rounds on a model: the cases in random order, and a coin toss for which arm of each pair goes first. */
export function roundsOn(contrast: Contrast, { cases, metrics }: Probe, random: Random): RunRound<RepliedPair> {
  const repeats = new Map<number, number>();
  const valuesOf = (reply: Reply): Pair['base'] => metrics.map(({ read }) => read(reply));

  return async (indexes, spare) => {
    let failures = 0;
    const order = shuffle([...indexes], random.float);
    const results = await Promise.all(
      order.map((index) => {
        const { id, input } = present(cases[index]);
        const repeat = repeats.get(index) ?? 0;
        repeats.set(index, repeat + 1);
        return contrast.run({
          identity: [id, repeat],
          input,
          reversed: random.float() < 0.5,
          stillWanted: () => failures <= spare,
          onLost: () => failures++,
        });
      }),
    );
    const round: Round<RepliedPair> = { pairs: [], lost: [] };
    results.forEach((result, position) => {
      if (result.kind === 'lost') round.lost.push(result.reason);
      if (result.kind === 'stopped' && round.stop?.cause !== 'error') round.stop = result;
      if (result.kind !== 'done') return;
      const { replies } = result;
      round.pairs.push({
        case: present(order[position]),
        base: valuesOf(replies[0]),
        head: valuesOf(replies[1]),
        replies,
      });
    });
    return round;
  };
}
