// Installs the makers' CLIs at their pinned versions, and runs the comparison with no route off loopback. It needs Linux.
//   npm run conformance -- [CLONE...]
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { AGENT_CLIS } from '../../src/models/agents/registry.js';

const folder = join(tmpdir(), 'bleedcheck-conformance');
const packages = Object.values(AGENT_CLIS).map(({ npmPackage, version }) => `${npmPackage}@${version}`);
mkdirSync(join(folder, 'home'), { recursive: true });
execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', '--loglevel=error', ...packages], {
  stdio: ['ignore', 'ignore', 'inherit'],
});

// Claude Code's own link leads to its program only after an install script has run.
const programs = [
  join(folder, 'node_modules', `${AGENT_CLIS['claude-code'].npmPackage}-linux-${process.arch}`),
  join(folder, 'node_modules', '.bin'),
  dirname(process.execPath),
];
const command = [process.execPath, '--import', 'tsx', join(import.meta.dirname, 'run.ts')];
const clones = process.argv.slice(2).map((path) => resolve(process.env.INIT_CWD ?? '', path));
const { status, error } = spawnSync(
  'unshare',
  ['--net', '--map-root-user', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...command, ...clones],
  {
    stdio: 'inherit',
    env: { HOME: join(folder, 'home'), PATH: [...programs, '/usr/sbin', '/usr/bin', '/sbin', '/bin'].join(delimiter) },
  },
);
if (error) throw error;
process.exitCode = status ?? 1;
