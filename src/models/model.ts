export interface Message {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

export interface Tool {
  name: string;
  description: string;
  /** A JSON Schema of an object. */
  parameters: { type: 'object' } & Record<string, unknown>;
}

export interface ToolCall {
  name: string;
  /** The arguments. They are the raw text when the model did not write JSON. */
  input: unknown;
}

/** The user's own agent, on one arm's files. */
export interface Agent {
  /** Changes whenever the files or the command do. */
  digest: string;
  /** Gives it standard input, and returns its standard output. It fails with a `RequestFailure`. */
  run: (input: string, signal: AbortSignal) => Promise<string>;
}

/** What all the trials of an arm share. */
export interface Prefix {
  prompt: readonly Message[];
  tools?: readonly Tool[];
  agent?: Agent;
}

/** One trial: a case's input, after its arm's prefix. */
export interface Request extends Prefix {
  input: string;
}

export interface Tokens {
  /** Input tokens that were neither read from the prompt cache nor written to it. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** A refusal and a cut-off reply are replies too. */
export interface Reply {
  text: string;
  /** Left out when there are none. */
  toolCalls?: ToolCall[];
  /** True when the reply ran into `max-tokens` or the end of the context. */
  cutOff: boolean;
  /** Undefined when the server does not count them. */
  tokens?: Tokens;
}

export interface Model {
  /** Makes one attempt. It fails with a `RequestFailure`. */
  send: (request: Request, signal: AbortSignal) => Promise<Reply>;
}

/** Everything besides the request that can change a reply. */
export interface ModelSettings {
  name: string;
  baseUrl: string;
  maxTokens: number;
  params: Readonly<Record<string, unknown>>;
}

/** One attempt gets this long. The run's deadline may end it sooner. */
export const ATTEMPT_TIMEOUT_MS = 5 * 60_000;
