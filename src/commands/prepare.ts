import { type Arms, buildArms } from '../arms/arms.js';
import { budgetOf } from '../config/budgets.js';
import { DEFAULT_MODULES } from '../config/choices.js';
import type { Config } from '../config/schema.js';
import type { Settings } from '../config/settings.js';
import { UserError } from '../errors.js';
import { modelName } from '../models/connect.js';
import { type Edit, findEdits } from '../modules/edits.js';
import { findModules } from '../modules/find.js';
import { loadProbes, type Probe } from '../probes/probe.js';
import { drawnCount } from '../protocol/schedule.js';
import type { Notice, ProbeScope, Setup } from '../report/report.js';
import { configNotices } from './config-notices.js';
import type { Sources } from './job.js';
import { loadRules, modulePatterns, type Rules } from './rules.js';

/** What a change does to the modules, and the rules that it is judged by. */
export interface Change extends Sources {
  rules: Rules;
  config: Config;
  edits: Edit[];
  notices: Notice[];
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
  const rules = await loadRules({ base: sources.head, head: sources.head }, settings).catch(() => undefined);
  if (!rules) throw fault;
  await requireModules(rules, sources);
  const config = rules.config.value;
  const patterns = [...modulePatterns(config), ...DEFAULT_MODULES].filter(
    (pattern) => !config.modules.includes(pattern) || !pattern.startsWith('!'),
  );
  if ((await findEdits(sources.base, sources.head, patterns)).length > 0) {
    throw new UserError(`${fault.message} The config at base governs this check, so mend it in a change of its own.`);
  }
  const notices = [{ path: rules.path, message: 'The config at base does not load. The one in this change does.' }];
  return { ...sources, rules: { ...rules, from: rules.from && 'head' }, config, edits: [], notices };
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
  const config = rules.config.value;
  const edits = await findEdits(sources.base, sources.head, modulePatterns(config));
  return { ...sources, rules, config, edits, notices: await configNotices(sources, rules, edits, settings) };
}

export async function armProbes(change: Change): Promise<ArmedProbe[]> {
  const probes = await loadProbes(change.rules.config, change.rules.source);
  return Promise.all(probes.map(async (probe) => ({ probe, arms: await buildArms(change, probe, change.config) })));
}

export function notMeasured(edits: readonly Edit[], probes: readonly ArmedProbe[]): string[] {
  const seen = new Set(probes.flatMap(({ arms }) => [...arms.focalEdits, ...arms.testedEdits]));
  return edits.filter((edit) => !seen.has(edit)).map(({ path }) => path);
}

export function scopeOf({ probe, arms }: ArmedProbe, { budget, skills }: Config): ProbeScope {
  const cases = probe.cases.length;
  return {
    name: probe.name,
    focal: [...probe.focal],
    focalEdits: arms.focalEdits.map(({ path }) => path),
    testedEdits: arms.testedEdits.map(({ path }) => path),
    compose: probe.compose === 'concat' ? 'concat' : 'files',
    skills: probe.compose === 'concat' ? skills : null,
    cases,
    casesDrawn: drawnCount(cases, budgetOf(budget).pairs(cases)),
  };
}

function shellWord(word: string | number): string {
  return /^[\w./:=@+-]+$/.test(String(word)) ? String(word) : `'${String(word).replace(/'/g, `'\\''`)}'`;
}

/** The flags that decide what is measured. The endpoint is left out, since a comment may be public. */
function checkCommand({ base, head }: Change, { config, seed, overrides }: Settings): string {
  const { provider, model, budget } = overrides;
  const flags = {
    base: base.commit?.slice(0, 12),
    head: head.commit?.slice(0, 12),
    config,
    provider,
    model,
    budget,
    seed,
  };
  const given = Object.entries(flags).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag} ${shellWord(value)}`],
  );
  return ['bleedcheck check', ...given].join(' ');
}

export function setupOf(change: Change, settings: Settings): Setup {
  const { rules, config } = change;
  return {
    config: rules.from && rules.path,
    configFrom: rules.from,
    provider: config.provider,
    model: modelName(config) ?? null,
    recorded: false,
    budget: config.budget,
    failOn: config['fail-on'],
    comment: config.comment,
    repeat: checkCommand(change, settings),
  };
}
