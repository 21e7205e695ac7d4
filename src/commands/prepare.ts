import { type Arms, buildArms } from '../arms/arms.js';
import { filesRead, modulePatterns } from '../arms/module-files.js';
import { MissingFocalError } from '../arms/named-files.js';
import type { Context } from '../arms/recipe.js';
import { DEFAULT_MODULES } from '../config/choices.js';
import type { Settings } from '../config/settings.js';
import { UserError } from '../errors.js';
import { type Edit, findEdits } from '../modules/edits.js';
import { findModules } from '../modules/find.js';
import { loadProbe, type Probe } from '../probes/probe.js';
import { routingMetric } from '../probes/routing.js';
import type { Notice, ProbeScope } from '../report/report.js';
import { configNotices } from './config-notices.js';
import type { Sources } from './job.js';
import { moduleNotices } from './module-notices.js';
import { loadRules, type Rules } from './rules.js';
import { probeType } from './setup.js';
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

/** A probe that could not be loaded, armed or run. The other probes go on without it. */
export interface FailedProbe extends Pick<Probe, 'name' | 'focal' | 'origin'> {
  type: ProbeScope['type'];
  error: unknown;
}

export type PreparedProbe = ArmedProbe | FailedProbe;

export function isArmed(prepared: PreparedProbe): prepared is ArmedProbe {
  return 'arms' in prepared;
}

export function failedProbe(probe: Probe, error: unknown): FailedProbe {
  return { name: probe.name, focal: probe.focal, origin: probe.origin, type: probeType(probe), error };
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

export function armOrFail(change: Change, probe: Probe): Promise<PreparedProbe> {
  return armProbe(change, probe).catch((error: unknown) => failedProbe(probe, error));
}

/** The config's probes. It fails only if all of them do. */
export async function prepareProbes(change: Change): Promise<PreparedProbe[]> {
  const { config, source } = change.rules;
  const prepared = await Promise.all(
    config.value.probes.map((spec, index) =>
      loadProbe(spec, config.value, source, (...path) => config.where('probes', index, ...path)).then(
        (probe) => armOrFail(change, probe),
        (error: unknown): FailedProbe => {
          const { name, type } = spec;
          return { name, type, origin: 'config', focal: spec.type === 'reply' ? spec.focal : [], error };
        },
      ),
    ),
  );
  const [first] = prepared;
  if (first && !isArmed(first) && !prepared.some(isArmed)) throw first.error;
  return prepared;
}

/** The config's probes, less those whose focal module is gone. It fails at any other fault. */
export async function armProbes(change: Change): Promise<ArmedProbe[]> {
  const prepared = await prepareProbes(change);
  for (const probe of prepared) if (!isArmed(probe) && !(probe.error instanceof MissingFocalError)) throw probe.error;
  return prepared.filter(isArmed);
}

export function notMeasured(edits: readonly Edit[], probes: readonly ArmedProbe[]): string[] {
  const seen = new Set(
    probes.flatMap(({ arms: { testedEdits, heldEdits } }) => [...heldEdits, ...testedEdits].map(({ path }) => path)),
  );
  return edits.map(({ path }) => path).filter((path) => !seen.has(path));
}
