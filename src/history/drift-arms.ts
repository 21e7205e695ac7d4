// The arms of a drift check: today's files, with the non-focal modules as they were at a past commit.
import type { Arm } from '../arms/arms.js';
import { splitEdits } from '../arms/focal.js';
import { withStandIns } from '../arms/named-files.js';
import { keepOnlyEdits } from '../arms/revert.js';
import { samePrompt } from '../arms/tested.js';
import { type Change, withSides } from '../change/change.js';
import { type ArmedProbe, armOrFail, isArmed, type PreparedProbe, prepareProbes } from '../change/probes.js';
import { ignoreUserError } from '../errors.js';
import { type ProbeSelection, selectProbes } from '../gate/probes.js';
import type { Probe } from '../probes/probe.js';
import type { CommitInfo } from '../repo/history.js';
import { changedPaths, type Snapshot } from '../repo/snapshot.js';
import type { PastChange } from './commits.js';

/** The prompt after one commit. */
export interface Point extends CommitInfo {
  arm: Arm;
}

/** The focal modules are today's, since today's cases and metrics were written for them. */
async function rewind(change: Change, past: Snapshot, probe: Probe): Promise<Snapshot> {
  const back = await withSides(change, change.head, past);
  return (await splitEdits({ ...back, head: keepOnlyEdits(back) }, probe.focal, () => false)).held;
}

async function armWithFocalOfToday(change: Change, probe: Probe): Promise<PreparedProbe> {
  const own = await withSides(change, await rewind(change, change.base, probe), change.head);
  const prepared = await armOrFail(own, probe);
  if (!isArmed(prepared)) return prepared;
  const held = change.edits.filter(({ path }) => !own.edits.some((edit) => edit.path === path));
  return { ...prepared, arms: { ...prepared.arms, focalEdits: held, heldEdits: held } };
}

/** @param change from the commit where the period starts to the one where it ends */
export function selectDriftProbes(change: Change): Promise<ProbeSelection> {
  // A drafted probe's focal module is unedited, and a pressure scenario has none.
  return selectProbes(change, 'all', () => prepareProbes(change, (probe) => armWithFocalOfToday(change, probe)));
}

/**
 * The prompt at the start, and after each commit that changed it. A commit at which it cannot be composed is left out,
 * and `isExact` is then false for the next one.
 * @param commits oldest first
 */
export async function listPoints(
  change: Change,
  { probe, arms }: ArmedProbe,
  start: CommitInfo,
  commits: readonly PastChange[],
): Promise<(Point & { isExact: boolean })[]> {
  const readsFiles = change.config.provider === 'command';
  const isSame = (one: Arm, other: Arm): boolean =>
    samePrompt(one, other) && (!readsFiles || changedPaths(one.files, other.files).length === 0);
  let last = { ...start, arm: arms.base as Arm, isExact: true };
  const points = [last];
  let isExact = true;
  for (const { change: past, ...info } of commits) {
    const files = withStandIns(await rewind(change, past.head, probe), probe);
    const arm = await arms.composeArm(files).catch(ignoreUserError);
    if (arm && !isSame(arm, last.arm)) points.push((last = { ...info, arm, isExact }));
    isExact = arm !== undefined;
  }
  return points;
}
