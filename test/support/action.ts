// Runs the built action as GitHub's runner does: from action.yml, with inputs and the event in the environment.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import type { Report } from '../../src/report/report.js';
import { tempFolder } from './cleanup.js';
import { type GitHubServer, githubServer } from './github-server.js';
import { type Agent, type ModelServer, modelServer } from './model-server.js';
import { DUMMY_KEY, type Exit, type ProcessOptions, ROOT, runNode } from './process.js';
import { type Files, Repository } from './repository.js';

export const manifest = parse(readFileSync(`${ROOT}action.yml`, 'utf8')) as {
  inputs: Record<string, { default?: string }>;
  outputs: Record<string, unknown>;
  runs: { main: string };
};

export interface ActionResult extends Exit {
  outputs: Record<string, string>;
  summary: string;
  report: Report;
}

export interface RunOptions extends Omit<ProcessOptions, 'cwd'> {
  inputs?: Record<string, string>;
  /** Fields to set on the event's pull request. */
  pull?: object;
  fork?: boolean;
}

export class PullRequest {
  /** As in GitHub's events, this stays where main was when the pull request was opened. */
  private readonly baseSha: string;

  private constructor(
    readonly origin: Repository,
    readonly model: ModelServer,
    readonly github: GitHubServer,
  ) {
    this.baseSha = origin.git('rev-parse', 'main');
  }

  static async open(base: Files, change: Files, agent: Agent): Promise<PullRequest> {
    const pull = new PullRequest(new Repository(base), await modelServer(agent), await githubServer());
    pull.push(change);
    return pull;
  }

  push(change: Files): void {
    this.origin.commitOn('feature', change);
  }

  /** A fresh runner with the default checkout. @param commit the test merge, unless given */
  prepare(
    { inputs, env, pull, fork }: RunOptions = {},
    commit = this.origin.testMerge('feature'),
  ): { cwd: string; env: Record<string, string> } {
    const temp = tempFolder();
    const cwd = this.origin.shallowCheckout(commit).folder;
    const pullRequest = {
      number: 7,
      base: { sha: this.baseSha, repo: { full_name: 'acme/agent' } },
      head: { sha: this.origin.git('rev-parse', 'feature'), repo: { full_name: fork ? 'fork/agent' : 'acme/agent' } },
      ...pull,
    };
    const files = {
      GITHUB_EVENT_PATH: JSON.stringify({ pull_request: pullRequest }),
      GITHUB_OUTPUT: '',
      GITHUB_STEP_SUMMARY: '',
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(temp, name), text);

    const defaults = Object.fromEntries(
      Object.entries(manifest.inputs).map(([name, input]) => [name, input.default ?? '']),
    );
    const given = {
      'github-token': 'dummy-github-token',
      'anthropic-api-key': DUMMY_KEY,
      'base-url': this.model.url,
      ...inputs,
    };
    const undeclared = Object.keys(given).find((name) => !(name in defaults));
    if (undeclared) throw new Error(`action.yml has no input "${undeclared}".`);
    return {
      cwd,
      env: {
        ...Object.fromEntries(Object.keys(files).map((name) => [name, join(temp, name)])),
        ...Object.fromEntries(
          Object.entries({ ...defaults, ...given }).map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value]),
        ),
        GITHUB_EVENT_NAME: 'pull_request',
        GITHUB_SHA: commit,
        GITHUB_REPOSITORY: 'acme/agent',
        GITHUB_API_URL: this.github.url,
        GITHUB_SERVER_URL: new URL(this.github.url).origin,
        GITHUB_WORKSPACE: cwd,
        RUNNER_TEMP: temp,
        ...env,
      },
    };
  }

  async run(options: RunOptions = {}, commit?: string): Promise<ActionResult> {
    const { cwd, env } = this.prepare(options, commit);
    const exit = await runNode([ROOT + manifest.runs.main], { cwd, env, onStart: options.onStart });
    const read = (file = ''): string => readFileSync(file, 'utf8');
    const written = read(env.GITHUB_OUTPUT).matchAll(/^(.+)<<(.+)\n(.*)\n\2$/gm);
    const outputs = Object.fromEntries([...written].map(([, name = '', , value = '']) => [name, value]));
    if (!outputs.report) throw new Error(`The action wrote no report.\n${exit.stdout}${exit.stderr}`);
    return {
      ...exit,
      outputs,
      summary: read(env.GITHUB_STEP_SUMMARY),
      report: JSON.parse(read(outputs.report)) as Report,
    };
  }
}
