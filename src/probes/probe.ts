import { budgetOf } from '../config/budgets.js';
import type { ComposeSpec } from '../config/compose.js';
import type { Case, ProbeSpec } from '../config/probes.js';
import type { Config } from '../config/schema.js';
import type { Located } from '../config/yaml.js';
import type { Tool } from '../models/model.js';
import { type Blob, type Snapshot, textBlob } from '../repo/snapshot.js';
import { gateFile, loadCases } from './cases.js';
import { type Metric, metricOf } from './metrics.js';
import { LOAD_SKILL, type Routing } from './routing.js';

/** One behaviour to protect. */
export interface Probe {
  name: string;
  /** Paths, each with or without a heading. A routing probe has none. */
  focal: readonly string[];
  compose: ComposeSpec;
  cwd?: string;
  /** For files that the agent loads and git ignores. */
  standIns: ReadonlyMap<string, Blob>;
  cases: readonly Case[];
  tools: readonly Tool[];
  /** A routing probe gets its one metric when the skills of both arms are known. */
  metrics: readonly Metric[];
  routing?: Routing;
  /** `file:line` of one of the probe's keys, for messages. */
  where: (key: string) => string;
}

/** Only a way of composing that lists the skills can be inherited by a routing probe. */
export function composeOf(spec: ProbeSpec, { compose }: Config): ComposeSpec {
  return spec.compose ?? (spec.type === 'routing' && typeof compose === 'object' ? 'auto' : compose);
}

/** The files besides the config that a probe is made of. */
export function filesOf(spec: ProbeSpec): string[] {
  return [spec.cases, ...Object.values(spec['stand-ins'])].filter((file) => typeof file === 'string');
}

/** @param source the snapshot that the config came from, which holds the case files too */
export function loadProbes({ value: config, where }: Located<Config>, source: Snapshot): Promise<Probe[]> {
  const budget = budgetOf(config.budget);
  const probes = config.probes.map(async (spec, index): Promise<Probe> => {
    const at = (...path: PropertyKey[]): string => where('probes', index, ...path);
    const standIns = Object.entries(spec['stand-ins']).map(async ([path, from]): Promise<[string, Blob]> => [
      path,
      typeof from === 'string' ? await gateFile('stand-in', from, source, at('stand-ins', path)) : textBlob(from.text),
    ]);
    const [cases, files] = await Promise.all([loadCases(spec.cases, source, at('cases')), Promise.all(standIns)]);
    const shared = {
      name: spec.name,
      compose: composeOf(spec, config),
      cwd: spec.cwd,
      standIns: new Map(files),
      cases,
      where: at,
    };
    if (spec.type === 'routing') {
      const routing = { margin: spec.margin ?? budget.shareMargin, minEffect: spec['min-effect'] };
      return { ...shared, focal: [], tools: [LOAD_SKILL], metrics: [], routing };
    }
    const metrics = spec.metrics.map((metric, position) => metricOf(metric, budget, at('metrics', position)));
    return { ...shared, focal: spec.focal, tools: [], metrics };
  });
  return Promise.all(probes);
}
