import type { Change } from '../change/change.js';
import { type ArmedProbe, armOrFail, isArmed, type PreparedProbe, prepareProbes } from '../change/probes.js';
import { pressureSettings, type PressureSpec } from '../config/pressure.js';
import { isDrafting } from '../config/schema.js';
import { type DraftPlans, planDrafts } from '../drafting/plans.js';

/** Which probes are run: all, or only the pressure suite's. */
export type Scope = 'all' | 'pressure';

/** The probes of a check, from all their sources. */
export interface ProbeSelection {
  probes: PreparedProbe[];
  /** Set where the config has no probes. Those in `probes` then have placeholder cases. */
  drafts?: DraftPlans;
  /** Set where the pressure suite's scenarios are among the probes. */
  pressure?: PressureSpec;
}

/** Gives each probe its arms, with no call. @param prepare does that for the config's own probes */
export async function selectProbes(
  change: Change,
  scope: Scope,
  prepare: (change: Change) => Promise<PreparedProbe[]> = prepareProbes,
): Promise<ProbeSelection> {
  const { config, edits } = change;
  const pressure = config.pressure ?? (scope === 'pressure' ? pressureSettings.parse({}) : undefined);
  const drafts = !pressure && edits.length > 0 && isDrafting(config) ? await planDrafts(change) : undefined;
  const own = scope === 'all' ? await prepare(change) : [];
  const drafted = await Promise.all((drafts?.plans ?? []).map(({ probe }) => armOrFail(change, probe)));
  const scenarios = pressure
    ? await (await import('../pressure-suite/paired.js')).armScenarios(pressure, change, own.length > 0)
    : [];
  return { probes: [...own, ...drafted, ...scenarios], drafts, pressure };
}

export function needsTrials(prepared: PreparedProbe): prepared is ArmedProbe {
  return isArmed(prepared) && prepared.arms.skip === undefined;
}
