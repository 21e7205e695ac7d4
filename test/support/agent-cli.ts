import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { tempFolder } from './cleanup.js';

/** Puts a simulated Claude Code first on a PATH. `starts` gives the arguments, variables, input and files of each start. */
export function installSimulatedClaude() {
  const folder = tempFolder();
  const log = join(folder, 'log');
  const script = join(import.meta.dirname, 'simulated-claude.mjs');
  writeFileSync(join(folder, 'claude'), `#!/bin/sh\nexec "${process.execPath}" "${script}" "${log}" "$@"\n`, {
    mode: 0o755,
  });
  return {
    PATH: [folder, process.env.PATH].join(delimiter),
    starts: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []).map((line) => JSON.parse(line)),
  };
}
