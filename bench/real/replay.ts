// Runs the shipped gate on replies that are sampled from a real model's recorded distributions.
import { shuffle } from 'simple-statistics';
import type { Arm } from '../../src/arms/arms.js';
import { buildNeutralArm, NEUTRAL_EDITS } from '../../src/arms/neutral.js';
import { range } from '../../src/collections.js';
import { present } from '../../src/errors.js';
import type { Case } from '../../src/probes/case.js';
import type { Value } from '../../src/probes/values.js';
import type { Random } from '../../src/stats/random.js';
import { sumBy } from '../../src/stats/sums.js';
import { type Agent, type GateRun, metricRule, runGate } from '../simulate.js';
import type { ArmedEdit } from './agents.js';
import { atTemperature, type Rows, sample, type Table } from './table.js';

export const TEMPERATURES = [0, 0.3, 0.6, 1];

/** Which of an agent's two metrics the probe has: indexes into them. */
export const PROBES = { both: [0, 1], score: [0], decision: [1] };

export interface Setting {
  temperature: number;
  metrics: readonly number[];
  /** How many of the cases each run draws. */
  cases: number;
  blocksAtMargin: boolean;
}

export interface Replay extends GateRun {
  /** The true shifts on the cases of this run: of the score's mean, and of the share of the first decision. */
  shifts: number[];
  /** The trials under neutral edits that the table lacks. They fail, as a request can. */
  missing: Trial[];
}

/** One case in one arm. */
export type Trial = readonly [Arm, Case];

export function findRows(table: Table, [{ prompt }, { id }]: Trial): Rows | undefined {
  return table.find(prompt, id);
}

/** After a score that is too unlikely to have its own row, the decision follows that of the nearest score. */
function decisionRow([, ...after]: Rows, score: number): number[] {
  const nearest = range(after.length).sort((one, other) => Math.abs(one - score) - Math.abs(other - score));
  return present(nearest.map((index) => after[index]).find(Boolean) ?? undefined);
}

/** The mean score, and the chance of the first decision. */
function expectedValues(rows: Rows, temperature: number): number[] {
  const chances = atTemperature(rows[0], temperature);
  return [
    sumBy(chances, (chance, score) => chance * (score + 1)),
    sumBy(chances, (chance, score) => chance * present(atTemperature(decisionRow(rows, score), temperature)[0])),
  ];
}

export function sampleValues(rows: Rows, labels: readonly string[], temperature: number, random: Random): Value[] {
  const score = sample(atTemperature(rows[0], temperature), random);
  return [score + 1, present(labels[sample(atTemperature(decisionRow(rows, score), temperature), random)])];
}

export function listDecisions({ probe }: ArmedEdit): readonly string[] {
  return probe.metrics.flatMap(({ kind }) => (kind.type === 'label' ? kind.labels : []));
}

export async function createReplayer(
  table: Table,
  edit: ArmedEdit,
): Promise<(setting: Setting, random: Random) => Promise<Replay>> {
  const { probe, arms } = edit;
  const labels = listDecisions(edit);
  const neutralArms = await Promise.all(range(NEUTRAL_EDITS).map((variant) => buildNeutralArm(arms, variant, false)));
  const recorded = [arms.base, arms.head].map((arm) => probe.cases.map((item) => findRows(table, [arm, item])));

  return async ({ temperature, metrics, cases, blocksAtMargin }, random) => {
    const drawn = shuffle(range(probe.cases.length), random.float).slice(0, cases);
    const rowsOf = (index: number, arm: 0 | 1): Rows => present(recorded[arm]?.[present(drawn[index])]);
    const reply = (rows: Rows): Value[] => {
      const values = sampleValues(rows, labels, temperature, random);
      return metrics.map((metric) => present(values[metric]));
    };
    const missing: Trial[] = [];
    const agent: Agent = {
      ask: (index, arm) => reply(rowsOf(index, arm)),
      neutral: (index, variant) => {
        const trial = [present(neutralArms[variant]), present(probe.cases[present(drawn[index])])] as const;
        const rows = findRows(table, trial);
        if (!rows) missing.push(trial);
        return rows && reply(rows);
      },
    };
    const rules = metrics.map((metric) => metricRule(present(probe.metrics[metric]).kind, 'standard', blocksAtMargin));
    const seed = random.bits() >>> 0;
    const run = await runGate({ cases, metrics: rules, budget: 'standard', tests: 1, seed }, agent, random);
    const mean = (arm: 0 | 1, metric: number): number =>
      sumBy(drawn, (_, index) => present(expectedValues(rowsOf(index, arm), temperature)[metric])) / cases;
    return { ...run, missing, shifts: [0, 1].map((metric) => mean(1, metric) - mean(0, metric)) };
  };
}
