import { posix } from 'node:path';
import { type Case, casesSchema, type ProbeSpec } from '../config/schema.js';
import { readYaml } from '../config/yaml.js';
import { suggestion, UserError } from '../errors.js';
import { fileAt } from '../repo/links.js';
import type { Snapshot } from '../repo/snapshot.js';

/** @param where the place of the `cases` key in the config, for messages */
export async function loadCases(cases: ProbeSpec['cases'], source: Snapshot, where: string): Promise<Case[]> {
  if (typeof cases !== 'string') return cases;
  const blob = await fileAt(source, cases);
  if (!blob) {
    const alike = [...source.files.keys()].filter((path) => posix.extname(path) === posix.extname(cases));
    const place =
      source.commit === null ? 'the work tree' : `commit ${source.commit.slice(0, 7)}, where the config is from`;
    const fix = suggestion(cases, alike) || " Commit it, and give its path from the repository's root.";
    throw new UserError(`${where}: The case file "${cases}" is not in ${place}.${fix}`);
  }
  return readYaml(cases, await blob.text(), casesSchema).value;
}
