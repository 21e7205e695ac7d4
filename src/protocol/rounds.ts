import { shuffle } from 'simple-statistics';
import { explain, present } from '../errors.js';
import { Halt } from '../models/caller.js';
import type { Consult } from '../models/consultant.js';
import type { BlockOrder, Contrast } from '../models/dispatcher.js';
import { RequestFailure } from '../models/failure.js';
import type { Reply } from '../models/model.js';
import { isLoss, type Loss } from '../models/store.js';
import type { Probe } from '../probes/probe.js';
import type { Value } from '../probes/values.js';
import type { Random } from '../stats/random.js';
import type { Round, RunRound } from './experiment.js';
import type { Pair } from './measures.js';

export interface RepliedPair extends Pair {
  replies: readonly [Reply, Reply];
}

/** Where a probe's trials are run and read. */
export interface Bench {
  contrast: Contrast;
  probe: Probe;
  consult: Consult;
}

export interface ReadReply {
  reply: Reply;
  values: Value[];
}

/** What each arm gave on one case. With neither field, the block was withdrawn. */
export interface ReadBlock {
  trials?: (ReadReply | Loss)[];
  stop?: Round<Pair>['stop'];
}

const failed = new WeakMap<Bench, Round<Pair>['stop']>();

type Placing = { case: number; repeat: number } & Pick<BlockOrder, 'sequence' | 'stillWanted' | 'onLost'>;

/** Runs one case on every arm, and reads the replies. An error ends this probe's experiment, and no other's. */
export async function runBlock(bench: Bench, placing: Placing): Promise<ReadBlock> {
  const earlier = failed.get(bench);
  if (earlier) return { stop: earlier };
  try {
    return await runAndRead(bench, { ...placing, stillWanted: () => !failed.has(bench) && placing.stillWanted() });
  } catch (error) {
    if (error instanceof Halt) return { stop: { cause: error.kind, reason: error.message } };
    const stop = { cause: 'error', reason: explain(error) } as const;
    failed.set(bench, stop);
    return { stop };
  }
}

/** A judge that fails loses the trial, as the agent's failure does. */
async function runAndRead({ contrast, probe, consult }: Bench, placing: Placing): Promise<ReadBlock> {
  const item = present(probe.cases[placing.case]);
  const { content, ...script } = probe.script(item, consult);
  const result = await contrast.run({ ...placing, ...script, identity: [item.id, placing.repeat, content] });
  if (result.kind !== 'done') return result.kind === 'stopped' ? { stop: result } : {};

  const read = async (reply: Reply | Loss): Promise<ReadReply | Loss> => {
    if (isLoss(reply)) return reply;
    try {
      return {
        reply,
        values: await Promise.all(probe.metrics.map(async (metric) => metric.read(reply, { item, consult }))),
      };
    } catch (error) {
      if (!(error instanceof RequestFailure)) throw error;
      placing.onLost();
      return { lost: `The judge failed. ${error.message}` };
    }
  };
  const readings = result.replies.map(read);
  await Promise.allSettled(readings);
  return { trials: await Promise.all(readings) };
}

function roundOf(cases: readonly number[], blocks: readonly ReadBlock[]): Round<RepliedPair> {
  const round: Round<RepliedPair> = { pairs: [], lost: [] };
  blocks.forEach(({ trials, stop }, position) => {
    if (stop && round.stop?.cause !== 'error') round.stop = stop;
    const [base, head] = trials ?? [];
    if (!base || !head) return;
    if ('lost' in base) round.lost.push({ reason: base.lost, arm: 'lost' in head ? undefined : 'base' });
    else if ('lost' in head) round.lost.push({ reason: head.lost, arm: 'head' });
    else
      round.pairs.push({
        case: present(cases[position]),
        base: base.values,
        head: head.values,
        replies: [base.reply, head.reply],
      });
  });
  return round;
}

/** Runs rounds on a model: the cases in random order, and a coin toss for which arm of each pair goes first. */
export function roundsOn(bench: Bench, random: Random): RunRound<RepliedPair> {
  const repeats = new Map<number, number>();
  return async (indexes, spare) => {
    let failures = 0;
    const order = shuffle([...indexes], random.float);
    const blocks = order.map((index) => {
      const repeat = repeats.get(index) ?? 0;
      repeats.set(index, repeat + 1);
      return runBlock(bench, {
        case: index,
        repeat,
        sequence: random.float() < 0.5 ? [1, 0] : [0, 1],
        stillWanted: () => failures <= spare,
        onLost: () => failures++,
      });
    });
    return roundOf(order, await Promise.all(blocks));
  };
}
