import { MissingFocalError } from '../arms/named-files.js';
import { budgetOf } from '../config/budgets.js';
import { type Config, isDrafting } from '../config/schema.js';
import { editReport } from '../report/edits.js';
import type { Plan, ProbePlan } from '../report/plan.js';
import { sketchProbes } from './drafts.js';
import { estimateOf, promptTokens, totalOf } from './estimate.js';
import type { Job } from './job.js';
import {
  type ArmedProbe,
  armProbe,
  type FailedProbe,
  isArmed,
  notMeasured,
  prepareProbes,
  readChange,
} from './prepare.js';
import { failedScope, scopeOf, setupOf } from './setup.js';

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

/** A plan spends nothing, so it stops at any fault but a missing focal module. */
function skippedPlan(probe: FailedProbe): ProbePlan {
  if (!(probe.error instanceof MissingFocalError)) throw probe.error;
  const nothing = { promptTokens: { base: 0, head: 0 }, estimate: totalOf([]) };
  return { ...failedScope(probe), skipped: probe.error.message, notes: [], ...nothing };
}

/** snapshots -> edits -> arms, and what the trials would cost. */
export async function plan({ sources, settings, warn }: Job): Promise<Plan> {
  const change = await readChange(await sources(), settings);
  change.warnings.forEach(warn);
  const drafts = isDrafting(change.config) && change.edits.length > 0;
  const sketches = drafts ? (await sketchProbes(change)).sketches : [];
  const { pressure } = change.config;
  const prepared = [
    ...(await prepareProbes(change)),
    ...(await Promise.all(sketches.map(({ probe }) => armProbe(change, probe)))),
    ...(pressure ? await (await import('./pressure-gate.js')).armScenarios(pressure, change, false) : []),
  ];
  const armed = prepared.filter(isArmed);
  const probes = prepared.map((probe) => (isArmed(probe) ? probePlan(probe, change.config) : skippedPlan(probe)));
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
