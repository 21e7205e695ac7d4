import { focalFiles } from '../arms/recipe.js';
import { readChange } from '../change/change.js';
import { describeNotMeasured } from '../change/not-measured.js';
import { type ArmedProbe, isArmed, isFailed, type PreparedProbe, requireOnlySkips } from '../change/probes.js';
import { resolveBudget } from '../config/budgets.js';
import type { Config } from '../config/schema.js';
import { explain } from '../errors.js';
import { selectProbes } from '../gate/probes.js';
import { isSkill } from '../modules/find.js';
import { findReferences } from '../modules/references.js';
import { editReport } from '../report/edits.js';
import type { Plan, ProbePlan } from '../report/plan.js';
import { code, formatList } from '../report/words.js';
import { estimateCost, promptTokens, sumEstimates } from '../run/estimate.js';
import type { Job } from '../run/job.js';
import { describeScope, describeSetup, failedScope } from '../run/setup.js';

function planProbe(prepared: PreparedProbe, config: Config): ProbePlan {
  if (isFailed(prepared)) {
    const nothing = { notes: [], promptTokens: { base: 0, head: 0 }, estimate: sumEstimates([]) };
    return { ...failedScope(prepared), skipped: explain(prepared.error), ...nothing };
  }
  const { probe, arms } = prepared;
  const pairs = arms.skip === undefined ? resolveBudget(config.budget).pairs(probe.cases.length) : 0;
  return {
    ...describeScope(prepared, config),
    skipped: arms.skip ?? null,
    notes: [...probe.notes],
    promptTokens: { base: promptTokens(arms.base), head: promptTokens(arms.head) },
    estimate: estimateCost(probe, [arms.base, arms.head], pairs, config),
  };
}

/** A pulled-in file is composed only when it is edited, so a rubric that a focal skill keeps in one is not in the prompt. */
async function noteUnreadFiles({ probe, arms: { base, skip } }: ArmedProbe): Promise<string[]> {
  const skills = focalFiles(probe).filter((path) => skip === undefined && isSkill({ names: [path] }));
  const named = await Promise.all(skills.map((path) => findReferences(base.files, path)));
  const unread = named.flat().filter((path) => base.parts && !base.parts.get(path));
  if (unread.length === 0) return [];
  return [
    `Its focal skill points to ${formatList(unread.map(code))}, which the prompt does not have. Add to ${code('focal')} any that the cases need.`,
  ];
}

/** The edits and arms of a check, and what its trials would cost. */
export async function plan({ sources, settings, warn }: Job): Promise<Plan> {
  const change = await readChange(await sources(), settings);
  change.warnings.forEach(warn);
  const { probes: prepared } = await selectProbes(change, 'all');
  requireOnlySkips(prepared.filter(isFailed));
  const probes = await Promise.all(
    prepared.map(async (each) => {
      const planned = planProbe(each, change.config);
      return isArmed(each) ? { ...planned, notes: [...planned.notes, ...(await noteUnreadFiles(each))] } : planned;
    }),
  );
  return {
    version: 1,
    base: change.base.commit,
    head: change.head.commit,
    edits: change.edits.map(editReport),
    ...(await describeNotMeasured(change, prepared.filter(isArmed))),
    probes,
    notices: change.notices,
    estimate: sumEstimates(probes.map(({ estimate }) => estimate)),
    setup: describeSetup(change, settings),
  };
}
