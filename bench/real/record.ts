// Records what the tables lack. It can be stopped and started again.
//   npm run record:tables -- [--half tuning|reporting] [--least N] [support-desk] [expenses] [filter]
import { parseArgs } from 'node:util';
import { getOrCreate } from '../../src/collections.js';
import { present } from '../../src/errors.js';
import { EDITS_AT_ONCE } from '../../src/experiment/near-ties.js';
import { hash } from '../../src/hash.js';
import { recordClassifier } from '../filter/main.js';
import { AGENTS, type ArmedEdit, armEdits, openTable } from './agents.js';
import { type EditRun, isLarge, replayEdits, surelyBlocks } from './main.js';
import { TEMPERATURES, type Trial } from './replay.js';
import type { Table } from './table.js';

/** The runs of `npm run bench`, with its defaults. */
const [RUNS_AN_EDIT, SEED] = [40, 2026];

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

/** The neutral trials that could change whether this run blocks: those of the next edits that the gate would try. */
function listNeeded(run: EditRun): Trial[] {
  if (!run.blocked || surelyBlocks(run) || !(run.edit.kind === 'trivial' || isLarge(run))) return [];
  const next = [...new Set(run.missing.map(([arm]) => arm))].slice(0, EDITS_AT_ONCE);
  return run.missing.filter(([arm]) => next.includes(arm));
}

/**
 * Every neutral edit on every case would take a day, so only those are recorded that decide the benchmark's runs.
 * @param least the number of runs that must need a trial
 */
async function recordEdits(table: Table, edits: readonly ArmedEdit[], least: number): Promise<void> {
  for (const { probe, arms } of edits)
    for (const item of probe.cases) for (const arm of [arms.base, arms.head]) request(table, [arm, item]);
  table.recordMissing();
  let runs: EditRun[] = [];
  for (const temperature of TEMPERATURES)
    runs.push(...(await replayEdits(table, edits, { temperature }, RUNS_AN_EDIT, SEED)));
  for (;;) {
    runs = runs.filter((run) => listNeeded(run).length > 0);
    const needs = new Map<string, Trial[]>();
    for (const trial of runs.flatMap(listNeeded))
      getOrCreate(needs, hash([trial[0].prompt, trial[1].id]), () => []).push(trial);
    for (const trials of needs.values()) if (trials.length >= least) request(table, present(trials[0]));
    if (!table.recordMissing()) return;
    runs = await Promise.all(runs.map((run) => run.again()));
  }
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { half: { type: 'string' }, least: { type: 'string', default: '3' } },
});
const isWanted = (name: string): boolean => positionals.length === 0 || positionals.includes(name);
for (const agent of AGENTS.filter(({ name }) => isWanted(name))) {
  const edits = (await armEdits(agent)).filter(({ half }) => half === (values.half ?? half));
  await recordEdits(openTable(agent), edits, Number(values.least));
}
if (isWanted('filter')) await recordClassifier();
