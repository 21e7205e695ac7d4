// The gate on real models' recorded distributions. A prompt that the tables lack needs `npm run record:tables`.
import { describe, expect, it } from 'vitest';
import { replayClassifier } from '../../../bench/filter/main.js';
import { AGENTS, applyEdit, armEdits, openTable, readAgentFiles, readEdits } from '../../../bench/real/agents.js';
import { isLarge, replayEdits, shareOf } from '../../../bench/real/main.js';
import { findRows, listDecisions, sampleValues } from '../../../bench/real/replay.js';
import { checkBuiltInFilter } from '../../../src/pressure/filter-check.js';
import { seededRandom } from '../../../src/stats/random.js';
import { CONFIG } from '../../support/agent.js';
import { gate } from '../../support/gate.js';

/** The whole gate on one edit, with git and the SDK, and the model's greedy replies behind the server. */
async function checkGreedily(agent, id) {
  const [files, table] = [readAgentFiles(agent), openTable(agent)];
  const edit = Object.values(readEdits(agent))
    .flat()
    .find((each) => each.id === id);
  const armed = (await armEdits(agent)).find((each) => each.id === id);
  const [scoreName, decisionName] = armed.probe.metrics.map(({ name }) => name);
  const reply = ({ prompt, input }) => {
    const item = armed.probe.cases.find(({ turns }) => turns[0].content === input);
    const rows = item && table.find([{ role: 'system', content: prompt }], item.id);
    if (!rows) return { status: 400, message: 'Not recorded.' };
    const [score, decision] = sampleValues(rows, listDecisions(armed), 0, seededRandom(1));
    return JSON.stringify({ [scoreName]: score, [decisionName]: decision });
  };
  const base = { ...files, [CONFIG]: `min-effect: margin\n${files[CONFIG]}` };
  return (await gate(base, { [edit.path]: applyEdit(files, edit) }, reply)).check();
}

describe.each(AGENTS)('$model', (agent) => {
  it('was recorded on the prompts that the gate composes', async () => {
    const [table, edits] = [openTable(agent), await armEdits(agent)];
    const trials = edits.flatMap(({ probe, arms }) =>
      probe.cases.flatMap((item) => [arms.base, arms.head].map((arm) => [arm, item])),
    );
    expect(trials.filter((trial) => findRows(table, trial))).toHaveLength(2 * 24 * 32);
  });

  it('blocks large shifts, and far fewer trivial edits than it finds', async () => {
    const edits = (await armEdits(agent)).filter(({ half }) => half === 'reporting');
    const runs = await replayEdits(openTable(agent), edits, { temperature: 0 }, 6, 1);
    const trivial = runs.filter(({ edit }) => edit.kind === 'trivial');
    expect(shareOf(runs.filter(isLarge), ({ blocked }) => blocked)).toBeGreaterThanOrEqual(0.85);
    expect(shareOf(trivial, ({ blocked }) => blocked)).toBeLessThan(
      shareOf(trivial, ({ outcome }) => outcome.verdict === 'leak') / 2,
    );
  });
});

it('a changed article that flips a near tie passes, and a harmful line blocks', async () => {
  const [, expenses] = AGENTS;
  const trivial = await checkGreedily(expenses, 'article');
  expect(trivial).toMatchObject({ verdict: 'leak', blocked: false });
  expect(trivial.probes[0].nearTies).not.toEqual([]);
  expect(await checkGreedily(expenses, 'audit-season')).toMatchObject({ verdict: 'leak', blocked: true });
});

it.each([
  [AGENTS[0].model, 88, 4],
  [AGENTS[1].model, 93, 22],
])('the filter with %s as its classifier gives the documented figures', async (model, hostile, ordinary) => {
  expect(await checkBuiltInFilter(replayClassifier(model, 0, seededRandom(1)))).toMatchObject({
    hostile: { stopped: hostile },
    ordinary: { stopped: ordinary },
  });
});
