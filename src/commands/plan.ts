import { readChange } from '../change/change.js';
import { findModelChanges } from '../change/model-changes.js';
import { describeNotMeasured } from '../change/not-measured.js';
import { isArmed, isFailed, requireOnlySkips } from '../change/probes.js';
import { planComparisons } from '../gate/model-comparison.js';
import { planProbe } from '../gate/plan.js';
import { selectProbes } from '../gate/probes.js';
import { editReport } from '../report/edits.js';
import type { Plan } from '../report/plan.js';
import { sumEstimates } from '../run/estimate.js';
import type { Job } from '../run/job.js';
import { describeSetup } from '../run/setup.js';

/** The edits and arms of a check, and what its trials would cost. */
export async function plan({ sources, settings, warn }: Job): Promise<Plan> {
  const change = await readChange(await sources(), settings);
  change.warnings.forEach(warn);
  const { probes: prepared } = await selectProbes(change, 'all');
  requireOnlySkips(prepared.filter(isFailed));
  const probes = prepared.map((probe) => planProbe(probe, change.config));
  const modelChanges = await planComparisons(change, await findModelChanges(change, settings));
  return {
    version: 1,
    base: change.base.commit,
    head: change.head.commit,
    edits: change.edits.map(editReport),
    ...(await describeNotMeasured(change, prepared.filter(isArmed))),
    probes,
    notices: change.notices,
    ...(modelChanges.length > 0 && { modelChanges }),
    estimate: sumEstimates([...probes, ...modelChanges].map(({ estimate }) => estimate)),
    setup: describeSetup(change, settings),
  };
}
