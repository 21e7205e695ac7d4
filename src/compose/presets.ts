import { PRESET_NAMES, type PresetName } from '../config/choices.js';
import { findModules, type Module } from '../modules/find.js';
import { readSkill } from '../modules/skill.js';
import { fileAt } from '../repo/links.js';
import { memoise, type Snapshot } from '../repo/snapshot.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import type { Composition } from './composition.js';
import { openclaw } from './openclaw.js';
import type { Catalog, Preset } from './preset.js';

export const PRESETS: Record<PresetName, Preset> = { openclaw, 'claude-code': claudeCode, codex };

/** Dependencies can contain agent files too. */
const NOT_VENDORED = '!**/node_modules/**';

const AUTO: readonly (readonly [file: string, preset: PresetName])[] = [
  ['SOUL.md', 'openclaw'],
  ['CLAUDE.md', 'claude-code'],
  ['.claude/CLAUDE.md', 'claude-code'],
  ['AGENTS.md', 'codex'],
];

export function isPreset(compose: unknown): compose is PresetName {
  return PRESET_NAMES.some((name) => name === compose);
}

/** What `compose: auto` means, by the files at the root. */
export async function pickPreset(snapshot: Snapshot): Promise<PresetName | 'catalog'> {
  for (const [file, preset] of AUTO) if (await fileAt(snapshot, file)) return preset;
  return 'catalog';
}

/** The agents that a repository has files for. */
export const detectPresets = memoise(async (snapshot: Snapshot): Promise<PresetName[]> => {
  const markers = await Promise.all(
    PRESET_NAMES.map((name) => findModules(snapshot, [...PRESETS[name].markers, NOT_VENDORED])),
  );
  return PRESET_NAMES.filter((_, index) => markers[index]?.length);
});

/** The files that an agent finds by name, in any working folder. */
export function findAgentFiles({ instructionPatterns, skillPatterns }: Preset, snapshot: Snapshot): Promise<Module[]> {
  return findModules(snapshot, [...instructionPatterns, ...skillPatterns, NOT_VENDORED]);
}

/** The names of all the files that an agent reads: in any folder that has files for it, and in these. */
export async function listNamesRead(preset: Preset, snapshot: Snapshot, cwds: readonly string[]): Promise<string[]> {
  const instructions = await findModules(snapshot, [...preset.instructionPatterns, NOT_VENDORED]);
  const inFolders = cwds.filter(Boolean).map(async (cwd) => {
    const [{ files }, skills] = await Promise.all([preset.instructions(snapshot, cwd), preset.skills(snapshot, cwd)]);
    return [...files.map(({ name }) => name), ...skills.flatMap(({ names }) => names)];
  });
  return [
    ...(await findAgentFiles(preset, snapshot)).flatMap(({ names }) => names),
    ...((await preset.imports?.(snapshot, instructions)) ?? []),
    ...(await Promise.all(inFolders)).flat(),
  ];
}

/** The agent's working folder and context size. */
export interface AgentSetting {
  cwd: string;
  contextTokens: number;
}

export async function buildCatalog(preset: Preset, snapshot: Snapshot, setting: AgentSetting): Promise<Catalog> {
  const skills = await Promise.all((await preset.skills(snapshot, setting.cwd)).map(readSkill));
  return preset.catalog(skills, setting.contextTokens);
}

/** The paths of all files that an agent considers from one folder, including those that it then drops. */
export async function listPathsSeen(preset: Preset, snapshot: Snapshot, cwd: string): Promise<string[]> {
  const [{ files }, skills] = await Promise.all([preset.instructions(snapshot, cwd), preset.skills(snapshot, cwd)]);
  return [...files, ...skills].map(({ path }) => path);
}

/** @param inUse the paths of the skills that the conversation has loaded */
export async function composePreset(
  preset: Preset,
  snapshot: Snapshot,
  setting: AgentSetting,
  inUse: ReadonlySet<string>,
): Promise<Required<Composition>> {
  const { cwd } = setting;
  const [{ files }, catalog] = await Promise.all([
    preset.instructions(snapshot, cwd),
    buildCatalog(preset, snapshot, setting),
  ]);
  const resolved = [...catalog.resolved];
  const loaded = new Set(resolved.flatMap(([path, skill]) => (inUse.has(path) ? [skill] : [])));
  const skillParts = resolved.map(([path, skill]): [string, string] => [
    path,
    (catalog.entries.get(path) ?? '') + (loaded.has(skill) && skill.path === path ? skill.text : ''),
  ]);
  return {
    prompt: preset.messages({ files, catalog: catalog.text, loaded: [...loaded], cwd }),
    parts: new Map([...skillParts, ...files.map(({ path, text }): [string, string] => [path, text])]),
    listed: resolved.flatMap(([path, skill]) => (catalog.entries.has(path) ? [skill] : [])),
  };
}
