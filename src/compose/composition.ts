export interface PromptMessage {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

export interface Composition {
  /** What the agent sends before the user's first word. */
  prompt: PromptMessage[];
  /** The text that each module gave to the prompt, by path. An edit that leaves this alone was not loaded. */
  parts: ReadonlyMap<string, string>;
}

/** Joins texts with a blank line, into one system message. */
export function systemPrompt(texts: readonly string[]): PromptMessage[] {
  const content = texts.filter((text) => text !== '').join('\n\n');
  return content === '' ? [] : [{ role: 'system', content }];
}
