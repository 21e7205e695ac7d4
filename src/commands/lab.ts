import { setMaxListeners } from 'node:events';
import type { Arm } from '../arms/arms.js';
import type { Context } from '../arms/recipe.js';
import { maxUsdOf } from '../config/schema.js';
import { present, UserError } from '../errors.js';
import { Caller, type Line } from '../models/caller.js';
import { bareChoice, connect, endpointOf, judgeChoice, type ModelChoice, modelName } from '../models/connect.js';
import { type Consult, Consultant } from '../models/consultant.js';
import { digestOf } from '../models/digest.js';
import { type Contrast, Dispatcher, type Subject } from '../models/dispatcher.js';
import type { Tool } from '../models/model.js';
import { batchPrice, priceOf } from '../models/prices.js';
import { Sender } from '../models/sender.js';
import { Spending } from '../models/spending.js';
import { NO_STORE, type TrialStore } from '../models/store.js';
import type { Progress } from '../report/progress.js';
import type { Usage } from '../report/report.js';
import { agentOn } from './agent.js';
import type { Job } from './job.js';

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
  const late = `The run passed its deadline of ${minutes} minutes. Run it again to resume, or raise timeout-minutes.`;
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

/** @param capped true when the user has set `max-usd` */
async function lineTo(choice: ModelChoice, job: Job, capped: boolean): Promise<Line> {
  const { provider } = choice;
  const endpoint = endpointOf(choice, job.access);
  const { name, baseUrl, maxTokens, params } = endpoint;
  const price = priceOf(modelName(choice), choice);
  // A server that takes no key is as a rule local and free.
  if (!price && (capped || endpoint.apiKey !== undefined)) {
    job.warn(
      `The price of ${name || "the agent's model"} is unknown, so max-usd cannot hold. Set "price" in the config, or use max-calls.`,
    );
  }
  const model = job.recording ?? (await connect(provider, endpoint));
  return { model, price, maxTokens, identity: { provider, name, baseUrl, maxTokens, params } };
}

/** A batch may take a day, and has a deadline of its own. */
const BATCH_MINUTES = 1500;

async function batchLine(
  line: Line,
  choice: ModelChoice,
  job: Job,
  store: TrialStore,
  onWait: (batch: string) => void,
): Promise<Line> {
  if (choice.provider !== 'anthropic')
    throw new UserError('Only the provider "anthropic" takes batches. Run it without batch.');
  if (store === NO_STORE)
    throw new UserError('A batch is resumed from the trial store, which is turned off. Turn it on.');
  const { BatchModel } = await import('../models/batch.js');
  const model = new BatchModel(
    endpointOf(choice, job.access),
    store.shelf(digestOf(['batches', line.identity])),
    onWait,
  );
  return { ...line, model, price: line.price && batchPrice(line.price) };
}

export async function openLab(job: Job, { config, host }: Context, batch = false): Promise<Lab> {
  const { provider, concurrency } = config;
  if (provider === 'command' && !config.agent)
    throw new UserError('The provider "command" needs a config with the key "agent".');
  const own = provider === 'command' && config.agent ? { spec: config.agent, host: host() } : undefined;
  const capped = config['max-usd'] !== undefined;
  const first = await lineTo(config, job, capped);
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

  const waitFor = (id: string): void => {
    progress.batch = id;
    report();
  };
  const lines = new Map<string | undefined, Promise<Line>>();
  const openLine = async (model: string | undefined): Promise<Line> => {
    // The config's price is that of its own model.
    const choice = model === modelName(config) ? config : { ...config, model, price: undefined };
    const line = choice === config ? first : await lineTo(choice, job, capped);
    return batch ? batchLine(line, choice, job, store, waitFor) : line;
  };
  const lineOf = (model = modelName(config)): Promise<Line> =>
    present(lines.set(model, lines.get(model) ?? openLine(model)).get(model));

  let bareLine: Promise<Line> | undefined;
  let consultant: Consultant | undefined;
  let connecting: Promise<Consultant> | undefined;
  const judge = (): Promise<Consultant> =>
    (connecting ??= lineTo(judgeChoice(config), job, capped).then(
      (to) => (consultant = new Consultant(caller, to, store)),
    ));

  return {
    contrast: async (arms, tools, test) => {
      const subjects = arms.map(async ({ prompt, files, model, bare }): Promise<Subject> =>
        own && bare
          ? { line: await (bareLine ??= lineTo(bareChoice(config), job, capped)), prompt, tools }
          : {
              line: await lineOf(model),
              prompt,
              tools,
              agent: own && (await agentOn(files, own.spec, own.host)),
            },
      );
      return dispatcher.contrast(await Promise.all(subjects), test);
    },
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
