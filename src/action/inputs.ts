import * as core from '@actions/core';
import { type AuditChoices, readAuditChoices } from '../config/audit.js';
import { readSettings } from '../config/read-settings.js';
import type { Settings } from '../config/settings.js';
import { UserError } from '../errors.js';
import { type CredentialSources, SHARED_KEY_INPUT } from '../models/credentials.js';
import { API_NAMES, API_PROVIDERS } from '../models/providers/registry.js';
import type { Environment } from '../subprocess.js';

const MODES = ['check', 'audit', 'drift', 'report'] as const;

export interface Inputs {
  mode: (typeof MODES)[number];
  audit: AuditChoices;
  reports: string[];
  since: string | undefined;
  settings: Settings;
  githubToken: string;
  commentKey: string;
  /** The raw input, not yet validated. */
  pullRequest: string | undefined;
  cache: boolean;
  suggest: boolean;
  credentials: CredentialSources;
}

function readOptional(name: string): string | undefined {
  const value = core.getInput(name);
  return value === '' ? undefined : value;
}

function readSecret(name: string): string | undefined {
  const value = readOptional(name);
  if (value !== undefined) core.setSecret(value);
  return value;
}

function readBoolean(name: string, fallback: boolean): boolean {
  const value = readOptional(name)?.toLowerCase() ?? String(fallback);
  if (value !== 'true' && value !== 'false') throw new UserError(`The input "${name}" must be true or false.`);
  return value === 'true';
}

/** Rejects inputs that the chosen mode would ignore. */
function readMode(): Pick<Inputs, 'mode' | 'audit' | 'reports' | 'since'> {
  const mode = MODES.find((name) => name === (readOptional('mode') ?? 'check'));
  if (!mode) throw new UserError(`The input "mode" must be one of ${MODES.join(', ')}.`);
  for (const [name, needed] of Object.entries({
    conditions: 'audit',
    shard: 'audit',
    batch: 'audit',
    reports: 'report',
    since: 'drift',
  })) {
    if (readOptional(name) !== undefined && mode !== needed)
      throw new UserError(`The input "${name}" needs "mode: ${needed}".`);
  }
  const raw = {
    conditions: readOptional('conditions'),
    models: readOptional('model'),
    shard: readOptional('shard'),
    batch: readBoolean('batch', false),
  };
  return {
    mode,
    audit: readAuditChoices(raw, (name) => `The input "${name}"`),
    reports: core.getMultilineInput('reports'),
    since: readOptional('since'),
  };
}

export function readInputs(env: Environment): Inputs {
  const keyInputs = API_NAMES.map((name) => API_PROVIDERS[name].keyInput ?? SHARED_KEY_INPUT);
  const keys = Object.fromEntries(keyInputs.map((name) => [name, readSecret(name)]));
  const githubToken = readSecret('github-token') ?? '';
  const settings = readSettings(readOptional, (name) => `The input "${name}"`);
  const commentKey = readOptional('comment-key') ?? 'default';
  if (!/^\w+([ ./:-]\w+)*$/.test(commentKey) || commentKey.length > 100) {
    throw new UserError(
      'The input "comment-key" must be a short name of letters, digits and dashes, such as "support-agent".',
    );
  }

  return {
    ...readMode(),
    settings,
    githubToken,
    commentKey,
    pullRequest: readOptional('pull-request'),
    cache: readBoolean('cache', true),
    suggest: readBoolean('suggest', false),
    credentials: { env, baseUrl: settings['base-url'], inputs: keys },
  };
}
