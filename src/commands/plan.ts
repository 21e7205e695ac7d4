import { budgetOf } from '../config/budgets.js';
import { type Config, isDrafting } from '../config/schema.js';
import { editReport } from '../report/edits.js';
import type { Plan, ProbePlan } from '../report/plan.js';
import { sketchProbes } from './drafts.js';
import { estimateOf, promptTokens, totalOf } from './estimate.js';
import type { Job } from './job.js';
import { type ArmedProbe, armProbes, notMeasured, readChange } from './prepare.js';
import { scopeOf, setupOf } from './setup.js';

function probePlan(armed: ArmedProbe, config: Config): ProbePlan {
  const {
    probe,
    arms: { base, head, skip },
  } = armed;
  const pairs = skip === undefined ? budgetOf(config.budget).pairs(probe.cases.length) : 0;
  return {
    ...scopeOf(armed, config),
    skipped: skip ?? null,
    notes: [...probe.notes],
    promptTokens: { base: promptTokens(base), head: promptTokens(head) },
    estimate: estimateOf(probe, [base, head], pairs, config),
  };
}

/** snapshots -> edits -> arms, and what the trials would cost. */
export async function plan({ sources, settings, warn }: Job): Promise<Plan> {
  const change = await readChange(await sources(), settings);
  change.warnings.forEach(warn);
  const drafts = isDrafting(change.config) && change.edits.length > 0;
  const armed = await armProbes(change, drafts ? (await sketchProbes(change)).sketches : []);
  const { pressure } = change.config;
  if (pressure) armed.push(...(await (await import('./pressure-gate.js')).armScenarios(pressure, change)));
  const probes = armed.map((probe) => probePlan(probe, change.config));
  return {
    version: 1,
    base: change.base.commit,
    head: change.head.commit,
    edits: change.edits.map(editReport),
    notMeasured: notMeasured(change.edits, armed),
    probes,
    notices: change.notices,
    estimate: totalOf(probes.map(({ estimate }) => estimate)),
    setup: setupOf(change, settings),
  };
}
