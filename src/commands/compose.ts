import { buildArms, focalPaths, recipeOf, requireNamedFiles } from '../arms/arms.js';
import { composePrompt } from '../compose/compose.js';
import type { PromptMessage } from '../compose/composition.js';
import type { Settings } from '../config/settings.js';
import { suggestion, UserError } from '../errors.js';
import { loadProbes, type Probe } from '../probes/probe.js';
import type { Sources } from './job.js';
import { readChange } from './prepare.js';
import { loadRules } from './rules.js';

function named(probes: readonly Probe[], name: string | undefined): Probe | undefined {
  if (name === undefined) return probes.length === 1 ? probes[0] : undefined;
  const probe = probes.find((each) => each.name === name);
  if (probe) return probe;
  const names = probes.map((each) => each.name);
  const known = names.length > 0 ? ` The probes are: ${names.join(', ')}.` : ' The config has none.';
  throw new UserError(`There is no probe "${name}".${suggestion(name, names) || known}`);
}

interface Wanted {
  probe?: string;
  /** When given, an arm of the check is wanted. */
  base?: string;
  arm?: 'base' | 'head';
}

async function armOf(
  sources: Sources,
  settings: Settings,
  { probe: name, arm = 'head' }: Wanted,
): Promise<PromptMessage[]> {
  const change = await readChange(sources, settings);
  const probe = named(await loadProbes(change.rules.config, change.rules.source), name);
  if (!probe) throw new UserError('An arm belongs to one probe. Name it with --probe.');
  return (await buildArms(change, probe, change.config))[arm];
}

/** The prompt at head, for the named probe or the only one. With neither, no skill counts as in use. */
export async function compose(sources: Sources, settings: Settings, wanted: Wanted): Promise<PromptMessage[]> {
  if (wanted.base !== undefined) return armOf(sources, settings, wanted);
  if (wanted.arm !== undefined) throw new UserError('--arm needs --base, the branch to compare with.');
  const rules = await loadRules(sources, settings);
  const config = rules.config.value;
  const probe = named(await loadProbes(rules.config, rules.source), wanted.probe);
  if (probe) await requireNamedFiles(probe, [sources.head]);
  const inUse = new Set(probe ? await focalPaths(sources.head, probe) : []);
  const { prompt } = await composePrompt(
    sources.head,
    recipeOf(config, probe ?? { compose: config.compose, focal: [] }),
    inUse,
  );
  if (prompt.length === 0)
    throw new UserError(`No module was found. List the prompt's files under "modules" in ${rules.path}.`);
  return prompt;
}
