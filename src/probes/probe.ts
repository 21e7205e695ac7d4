import { budgetOf } from '../config/budgets.js';
import type { Case, ComposeSpec, Config } from '../config/schema.js';
import type { Located } from '../config/yaml.js';
import type { Snapshot } from '../repo/snapshot.js';
import { loadCases } from './cases.js';
import { type Metric, metricOf } from './metrics.js';

/** One behaviour to protect. */
export interface Probe {
  name: string;
  focal: readonly string[];
  compose: ComposeSpec;
  cases: readonly Case[];
  metrics: readonly Metric[];
  /** `file:line` of one of the probe's keys, for messages. */
  where: (key: string) => string;
}

/** @param source the snapshot that the config came from, which holds the case files too */
export function loadProbes({ value: config, where }: Located<Config>, source: Snapshot): Promise<Probe[]> {
  const probes = config.probes.map(async (spec, index): Promise<Probe> => {
    const at = (...path: PropertyKey[]): string => where('probes', index, ...path);
    return {
      name: spec.name,
      focal: spec.focal,
      compose: spec.compose ?? config.compose,
      cases: await loadCases(spec.cases, source, at('cases')),
      metrics: spec.metrics.map((metric, position) =>
        metricOf(metric, budgetOf(config.budget), at('metrics', position)),
      ),
      where: at,
    };
  });
  return Promise.all(probes);
}
