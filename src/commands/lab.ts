import { setMaxListeners } from 'node:events';
import type { Arm } from '../arms/arms.js';
import type { Context } from '../arms/recipe.js';
import { maxUsdOf } from '../config/schema.js';
import { UserError } from '../errors.js';
import { Caller } from '../models/caller.js';
import { type Consult, Consultant } from '../models/consultant.js';
import { type Contrast, Dispatcher, type Subject } from '../models/dispatcher.js';
import type { Tool } from '../models/model.js';
import { Sender } from '../models/sender.js';
import { Spending } from '../models/spending.js';
import type { Progress } from '../report/progress.js';
import type { Usage } from '../report/report.js';
import { agentOn } from './agent.js';
import type { Job } from './job.js';
import { Lines } from './lines.js';

export type Spent = Omit<Usage, 'seconds'>;

export const NOTHING_SPENT: Spent = {
  calls: 0,
  reusedCalls: 0,
  costUsd: 0,
  inputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  outputTokens: 0,
};

export interface Entrant extends Arm {
  /** In place of the config's. */
  model?: string;
  /** Goes straight to the model, and not through the user's own agent. */
  bare?: boolean;
}

/** The models of one run, with its store, its caps and its deadline around them. */
export interface Lab {
  /** @param test tells apart the tests on the same arms, which must never share trials */
  contrast: (arms: readonly Entrant[], tools: readonly Tool[], test: unknown) => Promise<Contrast>;
  /** Asks the model that judges and drafts. */
  consult: Consult;
  /** Fails now, and not amid paid trials, if that model cannot be reached. */
  requireJudge: () => Promise<unknown>;
  /** True when trials go through the user's own agent, which gets each arm's files. */
  readsFiles: boolean;
  /** Starts a stage of about this many calls at most, for the progress report. */
  begin: (stage: Progress['stage'], calls: number) => void;
  spent: () => Spent;
  close: () => void;
}

/** A signal that aborts, with a reason for the user, at the run's deadline or when the job is cancelled. */
function endingOf({ signal }: Job, minutes: number, pending: () => string): { signal: AbortSignal; close: () => void } {
  const ending = new AbortController();
  setMaxListeners(0, ending.signal);
  const late = `The run passed its deadline of ${minutes} minutes. Run it again to resume. To allow longer, raise timeout-minutes.`;
  const deadline = setTimeout(() => ending.abort(late + pending()), minutes * 60_000);
  const cancel = (): void => ending.abort(`The run was cancelled. Run it again to resume.${pending()}`);
  if (signal?.aborted) cancel();
  signal?.addEventListener('abort', cancel);
  return {
    signal: ending.signal,
    close: () => {
      clearTimeout(deadline);
      signal?.removeEventListener('abort', cancel);
      ending.abort('The run is over.');
    },
  };
}

/** A batch may take a day, and has a deadline of its own. */
const BATCH_MINUTES = 1500;

export async function openLab(job: Job, { config, host }: Context, batch = false): Promise<Lab> {
  const { provider, concurrency } = config;
  if (provider === 'command' && !config.agent)
    throw new UserError('The provider "command" needs a config with the key "agent".');
  const own = provider === 'command' && config.agent ? { spec: config.agent, host: host() } : undefined;
  const lines = new Lines(config, job);
  // A missing key shows before the store is fetched.
  await lines.agent();
  const store = await job.openStore();

  const spending = new Spending({ maxUsd: maxUsdOf(config), maxCalls: config['max-calls'] });
  let progress: Omit<Progress, 'calls'> = { stage: 'measuring', maxCalls: 0 };
  const report = (): void =>
    job.onProgress?.({ ...progress, calls: spending.calls, maxCalls: Math.max(progress.maxCalls, spending.calls) });
  const pending = (): string =>
    progress.batch === undefined ? '' : ` The batch ${progress.batch} goes on meanwhile, and is billed.`;
  const ending = endingOf(job, batch ? BATCH_MINUTES : config['timeout-minutes'], pending);
  const pace = { concurrency, attemptMs: config['request-timeout-seconds'] * 1000 };
  const caller = new Caller(new Sender(pace, ending.signal), spending, report);
  const dispatcher = new Dispatcher(caller, store, concurrency);

  const onWait = (id: string): void => {
    progress.batch = id;
    report();
  };
  const subjectOf = async ({ prompt, files, model, bare }: Entrant, tools: readonly Tool[]): Promise<Subject> => {
    if (own && bare) return { line: await lines.bare(), prompt, tools };
    const line = await lines.agent(model, batch ? { store, onWait } : undefined);
    return { line, prompt, tools, agent: own && (await agentOn(files, own.spec, own.host)) };
  };
  let consultant: Consultant | undefined;
  const judge = async (): Promise<Consultant> => {
    const line = await lines.judge();
    return (consultant ??= new Consultant(caller, line, store));
  };

  return {
    contrast: async (arms, tools, test) =>
      dispatcher.contrast(await Promise.all(arms.map((arm) => subjectOf(arm, tools))), test),
    consult: async (question) => (await judge()).consult(question),
    requireJudge: judge,
    readsFiles: own !== undefined,
    begin: (stage, calls) => {
      progress = { stage, maxCalls: spending.calls + calls };
      report();
    },
    spent: () => ({
      calls: spending.calls,
      reusedCalls: dispatcher.reused + (consultant?.reused ?? 0),
      costUsd: spending.costUsd,
      inputTokens: spending.tokens.input,
      cacheReadTokens: spending.tokens.cacheRead,
      cacheWriteTokens: spending.tokens.cacheWrite,
      outputTokens: spending.tokens.output,
    }),
    close: ending.close,
  };
}
