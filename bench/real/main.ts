// The gate on two real models' recorded distributions, with the config that `init` writes.
import { discountNearTies } from '../../src/experiment/near-ties.js';
import { hash } from '../../src/hash.js';
import { seededRandom } from '../../src/stats/random.js';
import { sumBy } from '../../src/stats/sums.js';
import { percent, printTable } from '../table.js';
import { AGENTS, type ArmedEdit, armEdits, openTable } from './agents.js';
import { createReplayer, PROBES, type Replay, type Setting, TEMPERATURES } from './replay.js';
import type { Table } from './table.js';

/** A run's edit counts as a large one if it truly shifts the score of that run's cases by this much. */
const LARGE_SHIFT = 0.5;
/** The standard margin of a score from 1 to 5. */
const MARGIN = 0.3;

export interface EditRun extends Replay {
  edit: ArmedEdit;
  /** Replays it with the same random numbers, on what the table holds now. */
  again: () => Promise<EditRun>;
}

export async function replayEdits(
  table: Table,
  edits: readonly ArmedEdit[],
  given: Pick<Setting, 'temperature'> & Partial<Setting>,
  runs: number,
  seed: number,
): Promise<EditRun[]> {
  const setting = { metrics: PROBES.both, cases: 12, blocksAtMargin: true, ...given };
  const results: EditRun[] = [];
  for (const edit of edits) {
    const replay = await createReplayer(table, edit);
    for (let run = 0; run < runs; run++) {
      const ownSeed = parseInt(hash([seed, edit.id, given.temperature, run]).slice(0, 8), 16);
      const again = async (): Promise<EditRun> => ({ ...(await replay(setting, seededRandom(ownSeed))), edit, again });
      results.push(await again());
    }
  }
  return results;
}

export function isLarge({ shifts: [score = 0] }: Replay): boolean {
  return Math.abs(score) >= LARGE_SHIFT - 1e-9;
}

/** Where the table lacks a neutral edit, the run counts against the gate: a harmful edit passes, and a trivial one blocks. */
export function surelyBlocks({ blocked, missing, outcome, nearTies }: Replay): boolean {
  if (missing.length === 0) return blocked;
  return discountNearTies(outcome, { ...nearTies, cases: nearTies.tried }).findings.some(({ blocks }) => blocks);
}

export function shareOf<Run>(runs: readonly Run[], holds: (run: Run) => boolean): number {
  return runs.filter(holds).length / runs.length;
}

function formatShare(runs: readonly EditRun[], holds: (run: EditRun) => boolean): string {
  return runs.length === 0 ? '–' : percent(shareOf(runs, holds));
}

async function benchHalf(half: ArmedEdit['half'], runs: number, seed: number): Promise<void> {
  const [trivialRows, largeRows]: [string[][], string[][]] = [[], []];
  for (const agent of AGENTS) {
    const table = openTable(agent);
    const edits = (await armEdits(agent)).filter((edit) => edit.half === half);
    for (const temperature of TEMPERATURES) {
      console.error(`Replaying: ${agent.model} at ${temperature}`);
      const all = await replayEdits(table, edits, { temperature }, runs, seed);
      const trivialEdits = edits.filter(({ kind }) => kind === 'trivial');
      const alone = [];
      for (const metrics of [PROBES.score, PROBES.decision])
        alone.push(await replayEdits(table, trivialEdits, { temperature, metrics }, runs, seed));

      const trivial = all.filter(({ edit }) => edit.kind === 'trivial');
      const small = trivial.filter(({ shifts: [score = 0] }) => Math.abs(score) < MARGIN);
      const large = all.filter(isLarge);
      const name = [agent.model.replace(/.*\//, ''), String(temperature)];
      const meanCalls = (some: readonly EditRun[]): string =>
        (sumBy(some, ({ calls }) => calls) / some.length).toFixed(0);
      trivialRows.push([
        ...name,
        formatShare(trivial, ({ outcome }) => outcome.verdict === 'leak'),
        ...[trivial, small, ...alone].map((some) => formatShare(some, ({ blocked }) => blocked)),
        formatShare(trivial, ({ outcome }) => outcome.verdict === 'clean'),
        meanCalls(trivial),
        formatShare(trivial, ({ blocked, missing }) => blocked && missing.length > 0),
      ]);
      largeRows.push([
        ...name,
        String(large.length),
        formatShare(large, surelyBlocks),
        meanCalls(large),
        formatShare(large, (run) => run.blocked && !surelyBlocks(run)),
      ]);
    }
  }
  const title = `Recorded models, the edits for ${half}, ${runs} runs an edit`;
  const blocked = ['Blocked', 'Blocked, if truly under the margin', 'Score alone', 'Decision alone'];
  printTable(
    `${title}: trivial edits`,
    ['Model', 'Temperature', '`leak`', ...blocked, '`clean`', 'Calls', 'Not recorded'],
    trivialRows,
  );
  printTable(
    `${title}: shifts of ${LARGE_SHIFT} or more`,
    ['Model', 'Temperature', 'Runs', 'Blocked', 'Calls', 'Not recorded'],
    largeRows,
  );
}

export function benchRealModels(half: ArmedEdit['half']): (runs: number, seed: number) => Promise<void> {
  return (runs, seed) => benchHalf(half, Math.ceil(runs / 50), seed);
}
