import type { Arm } from '../arms/arms.js';
import type { Context } from '../arms/recipe.js';
import { DEFAULT_MAX_USD } from '../config/schema.js';
import { UserError } from '../errors.js';
import { connect, endpointOf, modelName } from '../models/connect.js';
import { type Contrast, Dispatcher, type Two } from '../models/dispatcher.js';
import type { Prefix, Tool } from '../models/model.js';
import { priceOf } from '../models/prices.js';
import { Sender } from '../models/sender.js';
import { Spending } from '../models/spending.js';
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

/** A model with the store, the caps and the deadline of one run around it. */
export interface Lab {
  /** @param test tells apart the tests on the same two arms, which must never share pairs */
  contrast: (arms: Two<Arm>, tools: readonly Tool[], test: unknown) => Promise<Contrast>;
  /** True when trials go through the user's own agent, which gets each arm's files. */
  readsFiles: boolean;
  /** Starts a stage of at most this many calls, for the progress report. */
  begin: (stage: Progress['stage'], calls: number) => void;
  spent: () => Spent;
  close: () => void;
}

export async function openLab(job: Job, { config, host }: Context): Promise<Lab> {
  const { provider, concurrency, 'timeout-minutes': minutes } = config;
  if (provider === 'command' && !config.agent)
    throw new UserError('The provider "command" needs a config with the key "agent".');
  const own = provider === 'command' && config.agent ? { spec: config.agent, host: host() } : undefined;
  const endpoint = endpointOf(config, job.access);
  const [model, store] = await Promise.all([job.recording ?? connect(provider, endpoint), job.openStore()]);
  const price = priceOf(modelName(config), config);
  // A server that takes no key is as a rule local and free, unless its user has set a cap.
  const mayCost =
    endpoint.apiKey !== undefined || 'max-usd' in job.settings.overrides || config['max-usd'] !== DEFAULT_MAX_USD;
  if (!price && mayCost) {
    job.warn(
      `The price of ${endpoint.name || "the agent's model"} is unknown, so max-usd cannot hold. Set "price" in the config, or use max-calls.`,
    );
  }
  const spending = new Spending(
    { maxUsd: config['max-usd'], maxCalls: config['max-calls'] },
    price,
    endpoint.maxTokens,
  );

  const ending = new AbortController();
  const late = `The run passed its deadline of ${minutes} minutes. Run it again to resume, or raise timeout-minutes.`;
  const deadline = setTimeout(() => ending.abort(late), minutes * 60_000);
  const cancel = (): void => ending.abort('The run was cancelled. Run it again to resume.');
  if (job.signal?.aborted) cancel();
  job.signal?.addEventListener('abort', cancel);

  let progress: Omit<Progress, 'calls'> = { stage: 'measuring', maxCalls: 0 };
  const report = (): void => job.onProgress?.({ ...progress, calls: spending.calls });
  const { name, baseUrl, maxTokens, params } = endpoint;
  const dispatcher = new Dispatcher({
    sender: new Sender(model, concurrency, ending.signal),
    spending,
    store,
    model: { provider, name, baseUrl, maxTokens, params },
    concurrency,
    onCall: report,
  });
  return {
    contrast: async ([one, other], tools, test) => {
      const prefixOf = async ({ prompt, files }: Arm): Promise<Prefix> => ({
        prompt,
        tools,
        agent: own && (await agentOn(files, own.spec, own.host)),
      });
      return dispatcher.contrast(await Promise.all([prefixOf(one), prefixOf(other)]), test);
    },
    readsFiles: own !== undefined,
    begin: (stage, calls) => {
      progress = { stage, maxCalls: spending.calls + calls };
      report();
    },
    spent: () => ({
      calls: spending.calls,
      reusedCalls: dispatcher.reused,
      costUsd: spending.costUsd,
      inputTokens: spending.tokens.input,
      cacheReadTokens: spending.tokens.cacheRead,
      cacheWriteTokens: spending.tokens.cacheWrite,
      outputTokens: spending.tokens.output,
    }),
    close: () => {
      clearTimeout(deadline);
      job.signal?.removeEventListener('abort', cancel);
      ending.abort('The run is over.');
    },
  };
}
