import { buildNeutralArm } from '../arms/neutral.js';
import type { Config } from '../config/schema.js';
import { explain } from '../errors.js';
import type { RunContext } from '../experiment/context.js';
import { runExperiment } from '../experiment/experiment.js';
import { discountNearTies, findNearTies } from '../experiment/near-ties.js';
import type { Probe } from '../probes/probe.js';
import type { TestedProbe } from './experiments.js';

/** The paper's rule and the pressure checks decide by their own rules. */
export function checksNearTies({ scenario }: Probe, { budget }: Config): boolean {
  return scenario === undefined && budget !== 'paper';
}

/** Runs the cases that a leak rests on under neutral edits. A case whose trials fail is not a near tie. */
export async function withNearTies(context: RunContext, tested: TestedProbe): Promise<TestedProbe> {
  const { probe, arms, key, outcome } = tested;
  if (!checksNearTies(probe, context.config)) return tested;
  const nearTies = await findNearTies(outcome, async (neutral, design) => {
    try {
      const arm = await buildNeutralArm(arms, neutral, context.config.provider === 'command');
      return arm && (await runExperiment(context, { probe, arms: [arm], key: { ...key, neutral }, design }));
    } catch (error) {
      return { moved: [], trials: 0, failure: explain(error) };
    }
  });
  return { ...tested, nearTies, outcome: discountNearTies(outcome, nearTies) };
}
