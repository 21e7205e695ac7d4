// "npm run build" writes this file from config/settings.ts.

export interface SettingOptions {
  /** The model that your agent runs on. The default for Claude is `claude-sonnet-5-6`. */
  model?: string;
  /** `anthropic` for Claude; `openai-compatible` for Ollama, llama.cpp and vLLM; `claude-code`, `codex` or `gemini` for that CLI on your own login; or `command` for your own agent. The default is `anthropic`. */
  provider?: 'anthropic' | 'openai-compatible' | 'claude-code' | 'codex' | 'gemini' | 'command';
  /** The trials for each probe: `quick`, `standard`, `thorough`, `paper`, or a number from 24 to 5,000. The default is `standard`. */
  budget?: 'quick' | 'standard' | 'thorough' | 'paper' | number;
  /** The most that one run may cost, in US dollars. The default is 5, or 1 with drafted probes. */
  maxUsd?: number;
  /** The most model calls that one run may make. The default is no limit, or 400 on the login of a CLI. */
  maxCalls?: number;
  /** The most requests at once. Use 1 for a server on a CPU. The default is `8`. */
  concurrency?: number;
  /** What fails the job: `leak`, `inconclusive` or `never`. The default is `leak`, or `never` with drafted probes. */
  failOn?: 'leak' | 'inconclusive' | 'never';
  /** Whether a notice, such as a module pushed past a size cap, fails the job. The default is `false`. */
  failOnNotice?: boolean;
  /** Whether the comment, the summary and the log quote cases and replies. Turn it off for private cases. The JSON report always has them. The default is `true`. */
  showReplies?: boolean;
  /** The path of the config file, which is read from the base commit. The default is `.github/bleedcheck.yml`. */
  config?: string;
  /** The seed of all random choices. By default it is derived from the prompts. */
  seed?: number;
  /** The address of the agent's provider. An OpenAI-compatible server needs it, such as `http://localhost:11434/v1`. */
  baseUrl?: string;
}
