import { spawn } from 'node:child_process';
import { codeOf, UserError } from './errors.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Finished {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

interface RunOptions {
  cwd: string;
  env: Environment;
  input?: string;
  timeoutMs: number;
}

/** Runs a program with no shell. A failing exit is a result; a program that cannot start is an error. */
export function run(program: string, args: readonly string[], options: RunOptions): Promise<Finished> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd: options.cwd, env: options.env });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    const timer = setTimeout(() => {
      child.kill('SIGKILL');
      reject(new UserError(`${program} did not finish within ${options.timeoutMs / 1000} s.`));
    }, options.timeoutMs);
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    // A program may exit before it has read its input; its exit code tells the rest.
    child.stdin.on('error', () => undefined);
    child.stdin.end(options.input);
    child.on('error', (error) => {
      clearTimeout(timer);
      const missing = `Could not start ${program} in ${options.cwd}. Check that both exist.`;
      reject(codeOf(error) === 'ENOENT' ? new UserError(missing) : error);
    });
    child.on('close', (code) => {
      clearTimeout(timer);
      resolve({ ok: code === 0, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString().trim() });
    });
  });
}
