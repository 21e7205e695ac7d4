import { type Arms, buildArms } from '../arms/arms.js';
import { filesRead, modulePatterns } from '../arms/module-files.js';
import type { Context } from '../arms/recipe.js';
import { DEFAULT_MODULES } from '../config/choices.js';
import type { Settings } from '../config/settings.js';
import { UserError } from '../errors.js';
import { type Edit, findEdits } from '../modules/edits.js';
import { findModules } from '../modules/find.js';
import { loadProbes, type Probe } from '../probes/probe.js';
import { routingMetric } from '../probes/routing.js';
import type { Notice } from '../report/report.js';
import { configNotices } from './config-notices.js';
import type { Sources } from './job.js';
import { moduleNotices } from './module-notices.js';
import { loadRules, type Rules } from './rules.js';
import { contextOf } from './trust.js';

/** What a change does to the modules, and the rules that it is judged by. */
export interface Change extends Pick<Sources, 'base' | 'head'>, Context {
  rules: Rules;
  edits: Edit[];
  notices: Notice[];
  /** Faults in modules that the change did not cause. */
  warnings: string[];
}

export interface ArmedProbe {
  probe: Probe;
  arms: Arms;
}

/** A list that matches nothing would pass every edit that it was meant to catch. */
async function requireModules({ config }: Rules, { base, head }: Sources): Promise<void> {
  const named = config.value.modules.filter(
    (pattern) => !DEFAULT_MODULES.includes(pattern) && !pattern.startsWith('!'),
  );
  if (named.length < config.value.modules.filter((pattern) => !pattern.startsWith('!')).length) return;
  for (const snapshot of [base, head]) if ((await findModules(snapshot, named)).length > 0) return;
  throw new UserError(
    `${config.where('modules')}: No file matches "modules" (${named.join(', ')}). Give paths or globs from the repository's root.`,
  );
}

/** A broken config at base would block the change that mends it. That change passes, if it edits no module. */
async function repairOf(fault: UserError, sources: Sources, settings: Settings): Promise<Change> {
  const { base, head } = sources;
  const rules = await loadRules({ base: head, head }, settings).catch(() => undefined);
  if (!rules) throw fault;
  await requireModules(rules, sources);
  const config = rules.config.value;
  const patterns = [...modulePatterns(config), ...DEFAULT_MODULES].filter(
    (pattern) => !config.modules.includes(pattern) || !pattern.startsWith('!'),
  );
  if ((await findEdits(base, head, patterns, await filesRead(config, base, head))).length > 0) {
    throw new UserError(`${fault.message} The config at base governs this check, so mend it in a change of its own.`);
  }
  const message = 'The config at base does not load. The one in this change does.';
  const mended: Rules = { ...rules, from: rules.from && 'head' };
  const notices: Notice[] = [{ path: rules.path, kind: 'config', message }];
  return { base, head, ...contextOf(mended, sources), rules: mended, edits: [], notices, warnings: [] };
}

export async function readChange(sources: Sources, settings: Settings): Promise<Change> {
  let rules: Rules;
  try {
    rules = await loadRules(sources, settings);
    await requireModules(rules, sources);
  } catch (error) {
    if (error instanceof UserError) return repairOf(error, sources, settings);
    throw error;
  }
  const { base, head } = sources;
  const config = rules.config.value;
  const edits = await findEdits(base, head, modulePatterns(config), await filesRead(config, base, head));
  const { notices, warnings } = await moduleNotices({ base, head, edits }, config);
  const ofConfig = await configNotices(sources, rules, edits, settings);
  return { base, head, ...contextOf(rules, sources), rules, edits, notices: [...ofConfig, ...notices], warnings };
}

export async function armProbe(change: Change, probe: Probe): Promise<ArmedProbe> {
  const arms = await buildArms(change, probe, change);
  if (!probe.routing) return { probe, arms };
  if (arms.routes.length === 0) {
    throw new UserError(
      `${probe.where('type')}: The prompt of the routing probe "${probe.name}" lists no skill. See it with "bleedcheck compose", and set "compose" or "cwd".`,
    );
  }
  return { probe: { ...probe, metrics: [routingMetric(arms.routes, probe.routing)] }, arms };
}

/** @param drafts the probes that stand in for a config's */
export async function armProbes(change: Change, drafts: readonly { probe: Probe }[] = []): Promise<ArmedProbe[]> {
  const probes = [...(await loadProbes(change.rules.config, change.rules.source)), ...drafts.map(({ probe }) => probe)];
  return Promise.all(probes.map((probe) => armProbe(change, probe)));
}

export function notMeasured(edits: readonly Edit[], probes: readonly ArmedProbe[]): string[] {
  const seen = new Set(
    probes.flatMap(({ arms: { testedEdits, heldEdits } }) => [...heldEdits, ...testedEdits].map(({ path }) => path)),
  );
  return edits.map(({ path }) => path).filter((path) => !seen.has(path));
}
