import { type ChildProcess, spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { BARE_ENV } from './repository.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const DUMMY_KEY = 'dummy-anthropic-key';

export interface Exit {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface ProcessOptions {
  cwd: string;
  env?: Record<string, string | undefined>;
  onStart?: (child: ChildProcess) => void;
}

/** Runs Node in an environment that has nothing but PATH and what is given. */
export function runNode(args: string[], { cwd, env, onStart }: ProcessOptions): Promise<Exit> {
  const child = spawn(process.execPath, args, { cwd, env: { ...BARE_ENV, ...env } });
  onStart?.(child);
  const exit = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text: string) => (exit.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (exit.stderr += text));
  return new Promise((resolve) => child.on('close', (code) => resolve({ code, ...exit })));
}

export function runCli(args: string[], options: ProcessOptions): Promise<Exit> {
  return runNode([`${ROOT}dist/cli.js`, ...args], options);
}
