import { posix } from 'node:path';
import { type Case, casesSchema, type ProbeSpec } from '../config/probes.js';
import { readYaml } from '../config/yaml.js';
import { suggestion, UserError } from '../errors.js';
import { fileAt } from '../repo/links.js';
import type { Blob, Snapshot } from '../repo/snapshot.js';

/**
 * A file that the config names, from the snapshot that the config came from.
 * @param where the place of its key in the config, for messages
 */
export async function gateFile(kind: string, path: string, source: Snapshot, where: string): Promise<Blob> {
  const blob = await fileAt(source, path);
  if (blob) return blob;
  const alike = [...source.files.keys()].filter((other) => posix.extname(other) === posix.extname(path));
  const place =
    source.commit === null ? 'the work tree' : `commit ${source.commit.slice(0, 7)}, where the config is from`;
  const fix =
    suggestion(path, alike) ||
    " Commit it, check that git does not ignore it, and give its path from the repository's root.";
  throw new UserError(`${where}: The ${kind} "${path}" is not in ${place}.${fix}`);
}

export async function loadCases(cases: ProbeSpec['cases'], source: Snapshot, where: string): Promise<Case[]> {
  if (typeof cases !== 'string') return cases;
  return readYaml(cases, await (await gateFile('case file', cases, source, where)).text(), casesSchema).value;
}
