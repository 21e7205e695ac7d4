import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Change } from '../change/change.js';
import { type KeyChange, setKey } from '../config/edit.js';
import { type Config, configSchema } from '../config/schema.js';
import { readYaml } from '../config/yaml.js';
import { errorMessage, present, UserError } from '../errors.js';
import { fileAt } from '../repo/links.js';
import type { Calibration } from '../report/calibration.js';

type Proposals = Pick<Calibration, 'probes' | 'budget'>;

function listChanges({ probes, budget }: Proposals, config: Config): KeyChange[] {
  const minEffects = config.probes.flatMap((spec, index) =>
    (probes.find(({ name }) => name === spec.name)?.metrics ?? []).flatMap(({ name, minEffect }): KeyChange[] => {
      if (spec.type === 'routing') return [[['probes', index], 'min-effect', minEffect]];
      const position = spec.metrics.findIndex((metric) => metric.name === name);
      return position === -1 ? [] : [[['probes', index, 'metrics', position], 'min-effect', minEffect]];
    }),
  );
  return [
    [[], 'min-effect', 'margin'],
    ...(budget === config.budget ? [] : [[[], 'budget', budget] as const]),
    // Probes can share a metric through an anchor. The largest proposal is then set last, and holds.
    ...minEffects.sort(([, , one], [, , other]) => Number(one) - Number(other)),
  ];
}

/** Sets the proposals in the config file. Returns false if it has them already. */
export async function writeProposals(
  proposals: Proposals,
  { config, trusted }: Change,
  root: string,
): Promise<boolean> {
  const { path, source } = trusted;
  const before = await present(await fileAt(source, path)).textInAnyEncoding();
  const byHand = (why: string): UserError =>
    new UserError(`Could not change ${path} (${why}). Set the values by hand.`);
  let text = before;
  for (const change of listChanges(proposals, config)) {
    const changed = setKey(text, change);
    if (changed === undefined) throw byHand(`${change[0].join('.')} is not written out in it`);
    text = changed;
  }
  try {
    readYaml(path, text, configSchema);
    if (text !== before) writeFileSync(resolve(root, path), text);
  } catch (error) {
    throw byHand(errorMessage(error));
  }
  return text !== before;
}
