import type { Recipe } from '../compose/compose.js';
import { isPreset, pickPreset, PRESETS } from '../compose/presets.js';
import type { Config } from '../config/schema.js';
import { splitModuleName } from '../config/values.js';
import { findModules } from '../modules/find.js';
import type { Probe } from '../probes/probe.js';
import type { Snapshot } from '../repo/snapshot.js';

/** The config, and access to the host for running commands. */
export interface ArmContext {
  config: Config;
  host: Recipe['host'];
}

export function focalFiles({ focal, inUse = [] }: Pick<Probe, 'focal' | 'inUse'>): string[] {
  return [...new Set([...focal, ...inUse].map((name) => splitModuleName(name).path))];
}

/**
 * A probe's focal modules are always in its prompt, whether or not the config lists them elsewhere.
 * @param base decides what `auto` means, so that both arms are composed in one way
 */
export async function resolveRecipe(
  probe: Pick<Probe, 'compose' | 'focal' | 'inUse' | 'cwd'>,
  base: Snapshot,
  { config, host }: ArmContext,
): Promise<Recipe> {
  const focal = focalFiles(probe);
  let compose = probe.compose === 'auto' ? await pickPreset(base) : probe.compose;
  if (typeof compose === 'object' && 'files' in compose) compose = { files: [...compose.files, ...focal] };

  // With no working folder given, the agent starts where it would find the focal modules.
  let { cwd } = probe;
  if (cwd === undefined && isPreset(compose) && focal.some((path) => path.includes('/'))) {
    const { instructionPatterns, skillPatterns, workingFolder } = PRESETS[compose];
    const names = (await findModules(base, [...instructionPatterns, ...skillPatterns])).flatMap((each) => each.names);
    [cwd] = focal
      .filter((path) => names.includes(path))
      .map(workingFolder)
      .sort((one, other) => other.length - one.length);
  }
  return {
    compose,
    picked: probe.compose === 'auto',
    skills: config.skills,
    modules: [...config.modules, ...focal],
    cwd: cwd ?? '',
    contextTokens: config['context-tokens'],
    host,
  };
}
