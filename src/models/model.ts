export interface Message {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

/** One trial: a case's input, after the prompt that all the trials of its arm share. */
export interface Request {
  prompt: readonly Message[];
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
