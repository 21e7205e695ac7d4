// Records what the tables lack. It can be stopped and started again.
//   npm run record:tables -- [--runs N] [support-desk] [expenses] [filter]
import { parseArgs } from 'node:util';
import { EDITS_AT_ONCE } from '../../src/experiment/near-ties.js';
import { recordClassifier } from '../filter/main.js';
import { AGENTS, armEdits, openTable, type RealAgent } from './agents.js';
import { isLarge, replayEdits, surelyBlocks } from './main.js';
import { PROBES, TEMPERATURES, type Trial } from './replay.js';
import type { Table } from './table.js';

function request(
  table: Table,
  [
    { prompt },
    {
      id,
      turns: [turn],
    },
  ]: Trial,
): void {
  table.request(prompt, id, turn?.role === 'user' ? turn.content : '');
}

/** Every neutral edit on every case would take a day, so only those are recorded that decide a replayed run. */
async function recordAgent(agent: RealAgent, runs: number): Promise<void> {
  const table = openTable(agent);
  const edits = await armEdits(agent);
  for (const { probe, arms } of edits)
    for (const item of probe.cases) for (const arm of [arms.base, arms.head]) request(table, [arm, item]);
  table.recordMissing();
  do {
    for (const temperature of TEMPERATURES) {
      for (const metrics of [PROBES.both, PROBES.decision]) {
        for (const run of await replayEdits(table, edits, { temperature, metrics }, runs, 1)) {
          if (!run.blocked || surelyBlocks(run) || !(run.edit.kind === 'trivial' || isLarge(run))) continue;
          const next = [...new Set(run.missing.map(([arm]) => arm))].slice(0, EDITS_AT_ONCE);
          for (const trial of run.missing) if (next.includes(trial[0])) request(table, trial);
        }
      }
    }
  } while (table.recordMissing());
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '6' } },
});
const isWanted = (name: string): boolean => positionals.length === 0 || positionals.includes(name);
for (const agent of AGENTS.filter(({ name }) => isWanted(name))) await recordAgent(agent, Number(values.runs));
if (isWanted('filter')) await recordClassifier();
