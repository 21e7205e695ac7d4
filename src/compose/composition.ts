import type { Skill } from '../modules/skill.js';

export interface PromptMessage {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

export interface Composition {
  /** The messages that the agent sends before the user's first message. */
  prompt: PromptMessage[];
  /**
   * The text that each module contributed to the prompt, by path. An edit that leaves it unchanged was not loaded.
   * Undefined when a command builds the prompt.
   */
  parts?: ReadonlyMap<string, string>;
  /** The skills that the prompt lists. */
  listed: readonly Skill[];
}

/** Joins texts with a blank line into one message, or into none when they are all empty. */
export function message(role: PromptMessage['role'], texts: readonly string[]): PromptMessage[] {
  const content = texts.filter((text) => text !== '').join('\n\n');
  return content === '' ? [] : [{ role, content }];
}
