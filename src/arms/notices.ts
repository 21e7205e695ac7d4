// Finds what the agents drop, truncate or cannot load. Needs no model call.
import { posix } from 'node:path';
import { getOrCreate } from '../collections.js';
import { findDuplicates, unloadableLoss, whyUnloadable } from '../compose/catalog.js';
import type { LoadLoss } from '../compose/preset.js';
import { buildCatalog, findAgentFiles, PRESETS } from '../compose/presets.js';
import type { PresetName } from '../config/choices.js';
import type { Config } from '../config/schema.js';
import { createMatcher, findModules, isSkill } from '../modules/find.js';
import { readSkill, type Skill } from '../modules/skill.js';
import { resolveLinks } from '../repo/links.js';
import { overlay, type Snapshot, textBlob } from '../repo/snapshot.js';
import type { SnapshotChange } from './focal.js';
import { modulePatterns, workingFolders } from './module-files.js';

export type { LoadLoss as Loss };

/** A loss and the agent that it affects. `agent` is empty if it affects any agent. */
type AgentLoss = LoadLoss & { agent: string };

/** Paths at which a symlink probably points to prompt files. */
const PROMPT_FOLDER = /(^|\/)(skills(\/[^/]+)?|\.claude(\/rules(\/.*)?)?|\.agents|\.codex)$/;

/** Checks the agent from every folder that has files for it. */
async function findAgentLosses(
  agent: PresetName,
  snapshot: Snapshot,
  config: Config,
): Promise<{ losses: AgentLoss[]; skills: string[] }> {
  const preset = PRESETS[agent];
  const files = await findAgentFiles(preset, snapshot);
  const listFolders = (skills: boolean): string[] => {
    const names = files.filter((module) => isSkill(module) === skills).flatMap((module) => module.names);
    return [...new Set(['', ...workingFolders(config), ...names.map(preset.workingFolder)])];
  };
  const contextTokens = config['context-tokens'];
  const [instructions, catalogs, skills] = await Promise.all([
    Promise.all(listFolders(false).map(async (cwd) => (await preset.instructions(snapshot, cwd)).losses)),
    Promise.all(
      listFolders(true).map(async (cwd) => (await buildCatalog(preset, snapshot, { cwd, contextTokens })).losses),
    ),
    Promise.all(listFolders(true).map((cwd) => preset.skills(snapshot, cwd))),
  ]);
  const losses = [...instructions, ...catalogs].flat().map((loss) => ({ ...loss, agent }));
  return { losses, skills: skills.flat().map(({ path }) => path) };
}

/**
 * Checks skills that no agent loads here, but that are installed elsewhere. Siblings in a folder are installed
 * together.
 */
function findExportedSkillLosses(skills: readonly Skill[]): LoadLoss[] {
  const collections = new Map<string, Skill[]>();
  for (const skill of skills)
    getOrCreate(collections, posix.dirname(posix.dirname(skill.location)), () => []).push(skill);
  return [
    ...skills.flatMap((skill) => {
      const fault = whyUnloadable(skill);
      return fault ? unloadableLoss(skill, `Most agents will skip it, since ${fault}.`) : [];
    }),
    ...[...collections.values()].flatMap((together) => findDuplicates(together, 'an agent can load only one of them')),
  ];
}

/** The symlinks that should lead to a module, and lead nowhere. */
export async function findBrokenLinks(
  snapshot: Snapshot,
  config: Config,
  agents: readonly PresetName[],
): Promise<LoadLoss[]> {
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

/** The losses at one commit: the worst of each kind for each module and agent. */
export async function findLosses(
  commit: Snapshot,
  config: Config,
  agents: readonly PresetName[],
): Promise<AgentLoss[]> {
  // A file that has a stand-in is not missing.
  const ignored = config.probes
    .flatMap((probe) => Object.keys(probe['stand-ins']))
    .filter((path) => !commit.files.has(path));
  const snapshot = overlay(
    commit,
    ignored.map((path) => [path, textBlob('')] as const),
  );
  const byAgent = await Promise.all(agents.map((agent) => findAgentLosses(agent, snapshot, config)));
  const claimed = new Set(byAgent.flatMap(({ skills }) => skills));
  const unclaimed = (await findModules(snapshot, modulePatterns(config))).filter(
    (module) => isSkill(module) && !claimed.has(module.path),
  );
  const general = [
    ...findExportedSkillLosses(await Promise.all(unclaimed.map(readSkill))),
    ...(await findBrokenLinks(snapshot, config, agents)),
  ];
  const all = [...byAgent.flatMap(({ losses }) => losses), ...general.map((loss) => ({ ...loss, agent: '' }))];
  return [
    ...new Map(all.sort((one, other) => one.amount - other.amount).map((loss) => [lossKey(loss), loss])).values(),
  ];
}

function lossKey({ agent, path, kind, message }: AgentLoss): string {
  // An unloadable skill is one loss whichever agent finds it. A file can have several broken imports.
  return JSON.stringify([kind === 'unloadable' ? '' : agent, path, kind, kind === 'broken-link' ? message : '']);
}

/** Splits the losses at head into those that the change caused or worsened, and those that base already had. */
export async function compareLosses(
  { base, head, edits }: SnapshotChange,
  config: Config,
  agents: readonly PresetName[],
): Promise<{ worse: LoadLoss[]; preexisting: LoadLoss[] }> {
  const [before, after] = await Promise.all([findLosses(base, config, agents), findLosses(head, config, agents)]);
  const oldPaths = new Map(edits.map((edit) => [edit.path, edit.before?.path]));
  const amounts = new Map(before.map((loss) => [lossKey(loss), loss.amount]));
  const isWorse = (loss: AgentLoss): boolean => {
    const old = { ...loss, path: oldPaths.get(loss.path) ?? loss.path };
    const wasEvicted = loss.kind === 'shortened' && amounts.has(lossKey({ ...old, kind: 'evicted' }));
    return !wasEvicted && loss.amount > (amounts.get(lossKey(old)) ?? 0);
  };
  return { worse: after.filter(isWorse), preexisting: after.filter((loss) => !isWorse(loss)) };
}
