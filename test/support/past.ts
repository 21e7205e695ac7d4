// A repository with a past, and a loopback model.
import { RULES } from './agent.js';
import { type Agent, type ModelServer, modelServer } from './model-server.js';
import { DUMMY_KEY } from './process.js';
import { type Files, Repository } from './repository.js';

export interface Past {
  repository: Repository;
  commits: string[];
  model: ModelServer;
  /** For the library's functions. */
  options: { cwd: string; apiKey: string; baseUrl: string; onWarning: (text: string) => void };
  warnings: string[];
}

/** One change for each line, which adds it to AGENTS.md. */
export function addRules(lines: readonly string[]): Files[] {
  return lines.map((_, index) => ({ 'AGENTS.md': `${RULES}${lines.slice(0, index + 1).join('\n')}\n` }));
}

export async function past(changes: readonly Files[], agent: Agent): Promise<Past> {
  const repository = new Repository();
  const commits = repository.commitDaily(changes);
  const model = await modelServer(agent);
  const warnings: string[] = [];
  const onWarning = (text: string): void => void warnings.push(text);
  const options = { cwd: repository.folder, apiKey: DUMMY_KEY, baseUrl: model.url, onWarning };
  return { repository, commits, model, options, warnings };
}
