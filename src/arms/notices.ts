// What can be seen without a call: what the agents drop, cut or cannot load.
import { posix } from 'node:path';
import { sharedNames, unloadable, whyUnloadable } from '../compose/catalog.js';
import type { Loss } from '../compose/preset.js';
import { buildCatalog, filesFor, PRESETS } from '../compose/presets.js';
import type { PresetName } from '../config/choices.js';
import type { Config } from '../config/schema.js';
import { findModules, isSkill, createMatcher } from '../modules/find.js';
import { readSkill, type Skill } from '../modules/skill.js';
import { resolveLinks } from '../repo/links.js';
import { overlay, type Snapshot, textBlob } from '../repo/snapshot.js';
import type { Comparison } from './focal.js';
import { modulePatterns, workingFolders } from './module-files.js';

export type { Loss };

/** A loss, and who suffers it: an agent, or nobody in particular. */
type Found = Loss & { agent: string };

/** Where a symlink is there to bring in prompt files. */
const PROMPT_FOLDER = /(^|\/)(skills(\/[^/]+)?|\.claude(\/rules(\/.*)?)?|\.agents|\.codex)$/;

/** An agent is tried in every folder that has files for it. */
async function lossesUnder(
  agent: PresetName,
  snapshot: Snapshot,
  config: Config,
): Promise<{ losses: Found[]; skills: string[] }> {
  const preset = PRESETS[agent];
  const files = await filesFor(preset, snapshot);
  const foldersOf = (skills: boolean): string[] => {
    const names = files.filter((module) => isSkill(module) === skills).flatMap((module) => module.names);
    return [...new Set(['', ...workingFolders(config), ...names.map(preset.folderOf)])];
  };
  const contextTokens = config['context-tokens'];
  const [instructions, catalogs, skills] = await Promise.all([
    Promise.all(foldersOf(false).map(async (cwd) => (await preset.instructions(snapshot, cwd)).losses)),
    Promise.all(
      foldersOf(true).map(async (cwd) => (await buildCatalog(preset, snapshot, { cwd, contextTokens })).losses),
    ),
    Promise.all(foldersOf(true).map((cwd) => preset.skills(snapshot, cwd))),
  ]);
  const losses = [...instructions, ...catalogs].flat().map((loss) => ({ ...loss, agent }));
  return { losses, skills: skills.flat().map(({ path }) => path) };
}

/** Skills that are written here for use elsewhere. Those side by side in one folder are installed together. */
function lossesElsewhere(skills: readonly Skill[]): Loss[] {
  const collections = new Map<string, Skill[]>();
  for (const skill of skills) {
    const folder = posix.dirname(posix.dirname(skill.location));
    if (!collections.get(folder)?.push(skill)) collections.set(folder, [skill]);
  }
  return [
    ...skills.flatMap((skill) => {
      const fault = whyUnloadable(skill);
      return fault ? unloadable(skill, `Most agents will skip it, since ${fault}.`) : [];
    }),
    ...[...collections.values()].flatMap((together) => sharedNames(together, 'an agent can load only one of them')),
  ];
}

/** The symlinks that should lead to a module, and lead nowhere. */
export async function brokenLinks(snapshot: Snapshot, config: Config, agents: readonly PresetName[]): Promise<Loss[]> {
  const { broken, ends } = await resolveLinks(snapshot);
  const isModule = createMatcher([
    ...modulePatterns(config),
    ...agents.flatMap((agent) => PRESETS[agent].instructionPatterns),
  ]);
  return broken
    .filter((path) => isModule(path) || PROMPT_FOLDER.test(path))
    .map((path) => {
      const fault =
        ends.get(path) === undefined
          ? 'loops or leaves the repository'
          : 'loops, or leads to nothing that is committed';
      return { path, kind: 'broken-link', amount: 1, message: `This symlink ${fault}, so nothing is read through it.` };
    });
}

/** Everything that is lost at one commit, the worst of each kind for each module and agent. */
export async function lossesAt(commit: Snapshot, config: Config, agents: readonly PresetName[]): Promise<Found[]> {
  // A file that has a stand-in is not missing.
  const ignored = config.probes
    .flatMap((probe) => Object.keys(probe['stand-ins']))
    .filter((path) => !commit.files.has(path));
  const snapshot = overlay(
    commit,
    ignored.map((path) => [path, textBlob('')] as const),
  );
  const under = await Promise.all(agents.map((agent) => lossesUnder(agent, snapshot, config)));
  const claimed = new Set(under.flatMap(({ skills }) => skills));
  const unclaimed = (await findModules(snapshot, modulePatterns(config))).filter(
    (module) => isSkill(module) && !claimed.has(module.path),
  );
  const general = [
    ...lossesElsewhere(await Promise.all(unclaimed.map(readSkill))),
    ...(await brokenLinks(snapshot, config, agents)),
  ];
  const all = [...under.flatMap(({ losses }) => losses), ...general.map((loss) => ({ ...loss, agent: '' }))];
  return [
    ...new Map(all.sort((one, other) => one.amount - other.amount).map((loss) => [lossKey(loss), loss])).values(),
  ];
}

function lossKey({ agent, path, kind, message }: Found): string {
  // A skill that no agent could load stays one fault, wherever it moves. A file can have several broken imports.
  return JSON.stringify([kind === 'unloadable' ? '' : agent, path, kind, kind === 'broken-link' ? message : '']);
}

/** Parts the losses at head into those that the change made or made worse, and those that were there before. */
export async function compareLosses(
  { base, head, edits }: Comparison,
  config: Config,
  agents: readonly PresetName[],
): Promise<{ worse: Loss[]; standing: Loss[] }> {
  const [before, after] = await Promise.all([lossesAt(base, config, agents), lossesAt(head, config, agents)]);
  const oldPaths = new Map(edits.map((edit) => [edit.path, edit.before?.path]));
  const amounts = new Map(before.map((loss) => [lossKey(loss), loss.amount]));
  const isWorse = (loss: Found): boolean => {
    const old = { ...loss, path: oldPaths.get(loss.path) ?? loss.path };
    const wasEvicted = loss.kind === 'shortened' && amounts.has(lossKey({ ...old, kind: 'evicted' }));
    return !wasEvicted && loss.amount > (amounts.get(lossKey(old)) ?? 0);
  };
  return { worse: after.filter(isWorse), standing: after.filter((loss) => !isWorse(loss)) };
}
