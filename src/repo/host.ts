// The one place where a repository's own code is run.
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { WORKSPACE } from '../config/choices.js';
import type { CommandSpec } from '../config/commands.js';
import { codeOf, messageOf, UserError } from '../errors.js';
import { type Environment, run, StoppedError } from '../subprocess.js';
import type { Snapshot } from './snapshot.js';
import { unpack } from './unpack.js';

const MAX_OUTPUT_BYTES = 8 * 2 ** 20;
/** No program can be found or started without these. */
const ALWAYS_PASSED = ['PATH', 'PATHEXT', 'SystemRoot'];
const SECRET_NAME = /key|token|secret|pass|credential|auth/i;
/** What a shell exits with when it cannot find or execute a program. */
const CANNOT_START = [126, 127];

/** A machine on which the config's commands may run. */
export interface Host {
  /** The checkout, which has the folders that git ignores. */
  root: string;
  env: Environment;
  signal?: AbortSignal;
}

/** The command ran, and failed on this input. It may work on another. */
export class CommandFailure extends UserError {}

export function environmentOf({ env: names }: CommandSpec, { env }: Host): [name: string, value: string][] {
  return names.flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]]));
}

export function isSecret(name: string): boolean {
  return SECRET_NAME.test(name);
}

async function share(paths: readonly string[], root: string, folder: string): Promise<void> {
  for (const path of paths) {
    const [source, link] = [join(root, path), join(folder, path)];
    if (!existsSync(source)) throw new UserError(`"share" lists ${path}, which the checkout lacks. Install it first.`);
    if (existsSync(link)) throw new UserError(`"share" lists ${path}, which is committed. List only what git ignores.`);
    await mkdir(dirname(link), { recursive: true });
    await symlink(source, link, 'junction');
  }
}

/**
 * Runs a command in a fresh copy of a snapshot, so that no run sees what another wrote, and returns what it printed.
 * There, the copy's path reads the same in every arm, and the values of secret variables are masked.
 */
export async function runOn(snapshot: Snapshot, spec: CommandSpec, host: Host, input?: string): Promise<string> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'bleedcheck-arm-')));
  const listed = environmentOf(spec, host);
  const secrets = listed.filter(([name, value]) => isSecret(name) && value.length >= 8);
  const shown = (text: string): string =>
    secrets.reduce((masked, [, value]) => masked.replaceAll(value, '***'), text.replaceAll(folder, WORKSPACE));
  const [program = '', ...args] = [spec.command].flat();
  try {
    await unpack(snapshot, folder);
    await share(spec.share, host.root, folder);
    const { ok, code, stdout, stderr } = await run(program, args, {
      cwd: folder,
      env: Object.fromEntries([...ALWAYS_PASSED.map((name) => [name, host.env[name]] as const), ...listed]),
      input,
      shell: typeof spec.command === 'string',
      ownGroup: true,
      timeoutMs: spec['timeout-seconds'] * 1000,
      maxBytes: MAX_OUTPUT_BYTES,
      signal: host.signal,
      label: 'The command',
    });
    if (ok) return shown(stdout.toString());
    const said =
      shown(stderr || stdout.toString())
        .replace(/\s+/g, ' ')
        .trim()
        .slice(-400) || 'it printed nothing';
    const Failure = code !== null && CANNOT_START.includes(code) ? UserError : CommandFailure;
    throw new Failure(
      `The command ended with ${code === null ? 'a signal' : `exit code ${code}`} (${said}). ` +
        'It has only committed files, and the variables in "env": list any other there, or a folder under "share".',
    );
  } catch (error) {
    if (error instanceof StoppedError) {
      const fix = error.message.includes('did not finish') ? ' Raise "timeout-seconds" if it needs longer.' : '';
      throw new CommandFailure(error.message + fix);
    }
    if (codeOf(error) !== undefined) throw new UserError(`Could not copy the arm's files (${messageOf(error)}).`);
    if (error instanceof UserError) error.message = shown(error.message);
    throw error;
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  }
}
