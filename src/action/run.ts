import { context } from '@actions/github';
import { UserError } from '../errors.js';
import { githubClient, type Repository } from '../github/client.js';
import { fetchPullRequest } from '../github/commits.js';
import { findTrigger } from '../github/event.js';
import { blankReport } from '../run/run.js';
import type { Environment } from '../subprocess.js';
import { deliver } from './deliver.js';
import { runGate } from './gate.js';
import { readInputs } from './inputs.js';
import type { Runner } from './job.js';
import { serveSlashCommand } from './slash-commands.js';

/** @param temp a folder that lasts as long as the job */
export async function run(env: Environment, temp: string, signal: AbortSignal): Promise<void> {
  const inputs = readInputs(env);
  let repository: Repository | undefined;
  const github = (): Repository =>
    (repository ??= { api: githubClient(inputs.githubToken, context.apiUrl), ...context.repo });
  const runner: Runner = { inputs, env, temp, signal, github, serverUrl: context.serverUrl, started: Date.now() };

  if (inputs.mode === 'audit') return (await import('./audit.js')).runAudit(runner);
  if (inputs.mode === 'drift') return (await import('./drift.js')).runDrift(runner);
  if (inputs.mode === 'report') return (await import('./audit.js')).runReport(runner);

  const trigger = findTrigger(context, inputs.pullRequest);
  switch (trigger.kind) {
    case 'nothing':
      return deliver(blankReport({ verdict: 'skipped', reason: trigger.reason }), temp);
    case 'slash-command':
      return serveSlashCommand(trigger.request, runner);
    case 'pull-request':
      return runGate(trigger.pull, trigger.privileged ? 'privileged' : 'own', runner);
    case 'dispatch': {
      const pull = await fetchPullRequest(github(), trigger.number);
      if (!pull.open) throw new UserError(`Pull request ${pull.number} is closed. Give the number of an open one.`);
      return runGate(pull, 'dispatched', runner);
    }
  }
}
