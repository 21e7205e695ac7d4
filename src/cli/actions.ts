import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { check } from '../commands/check.js';
import { compose } from '../commands/compose.js';
import { demo, type DemoEdit } from '../commands/demo.js';
import { init, type InitChoices } from '../commands/init.js';
import { type Local, localJob } from '../commands/local.js';
import { plan } from '../commands/plan.js';
import { camelCase, readSettings } from '../config/settings.js';
import { messageOf, UserError } from '../errors.js';
import { interruption } from '../process.js';
import { printable } from '../report/blocks.js';
import { renderComment, renderForTerminal } from '../report/comment.js';
import { renderInit } from '../report/init.js';
import { renderPlan } from '../report/plan-text.js';
import { progressDisplay } from '../report/progress.js';
import type { Report } from '../report/report.js';

export const EXIT = { passed: 0, blocked: 1, notMeasured: 2 } as const;

interface Flags {
  base?: string;
  head?: string;
  json?: string;
  cache?: boolean;
  cacheDir?: string;
}

const CLEAR_LINE = process.stderr.isTTY ? '\r\u001B[2K' : '';

function localOf(flags: Flags): Local {
  return {
    cwd: process.cwd(),
    env: process.env,
    base: flags.base,
    head: flags.head,
    settings: readSettings(
      (name) => Reflect.get(flags, camelCase(name)),
      (name) => `--${name}`,
    ),
    store: flags.cache === false ? false : flags.cacheDir,
    signal: interruption(),
    warn: (message) => console.error(`${CLEAR_LINE}Warning: ${printable(message)}`),
  };
}

/** Prints first, so that a file that cannot be written loses no result. */
function deliver(text: string, data: unknown, { json }: Flags): void {
  const serialised = `${JSON.stringify(data, null, 2)}\n`;
  process.stdout.write(json === '-' ? serialised : `${text}\n`);
  if (json === undefined || json === '-') return;
  try {
    mkdirSync(dirname(json), { recursive: true });
    writeFileSync(json, serialised);
  } catch (error) {
    throw new UserError(`--json: Could not write ${json} (${messageOf(error)}). Name another file.`);
  }
}

/** Shows progress on standard error, and lets Ctrl-C end the run with a report. */
async function watched<Result>(flags: Flags, run: (local: Local) => Promise<Result>): Promise<Result> {
  const display = process.stderr.isTTY
    ? progressDisplay(500, (text) => process.stderr.write(CLEAR_LINE + text))
    : progressDisplay(10_000, (text) => console.error(text));
  try {
    return await run({ ...localOf(flags), onProgress: display.update });
  } finally {
    display.stop();
    process.stderr.write(CLEAR_LINE);
  }
}

function exitCodeOf({ verdict, blocked }: Report): number {
  if (verdict === 'unmeasured') return EXIT.notMeasured;
  return blocked ? EXIT.blocked : EXIT.passed;
}

export async function runCheck(flags: Flags): Promise<void> {
  const report = await watched(flags, async (local) => check(await localJob(local)));
  deliver(renderForTerminal(report), report, flags);
  process.exitCode = exitCodeOf(report);
}

export async function runPlan(flags: Flags): Promise<void> {
  const planned = await plan(await localJob(localOf(flags)));
  deliver(renderPlan(planned), planned, flags);
}

export async function runCompose(
  flags: Flags & { ref?: string; probe?: string; arm?: 'base' | 'head' },
): Promise<void> {
  const job = await localJob(localOf({ ...flags, head: flags.ref }));
  const prompt = await compose(job, flags);
  const labelled = prompt.some(({ role }) => role !== 'system');
  const text = prompt.map(({ role, content }) => (labelled ? `[${role}]\n${content}` : content)).join('\n\n');
  deliver(process.stdout.isTTY ? printable(text) : text, prompt, flags);
}

export async function runInit(flags: Flags & InitChoices): Promise<void> {
  const result = await watched(flags, async (local) => init(await localJob(local), flags));
  deliver(renderInit(result), result, flags);
}

export async function runDemo(flags: Flags & { edit: DemoEdit; live: boolean }): Promise<void> {
  const example = fileURLToPath(new URL('../examples/support-desk', import.meta.url));
  const report = await watched(flags, (local) => demo({ ...local, example, edit: flags.edit, live: flags.live }));
  deliver(renderComment(report), report, flags);
  // A leak is what the demo is there to show.
  process.exitCode = report.verdict === 'unmeasured' ? EXIT.notMeasured : EXIT.passed;
}
