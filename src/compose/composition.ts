import type { Skill } from '../modules/skill.js';

export interface PromptMessage {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

export interface Composition {
  /** What the agent sends before the user's first word. */
  prompt: PromptMessage[];
  /**
   * The text that each module gave to the prompt, by path. An edit that leaves this alone was not loaded.
   * Undefined when only the project's own code knows.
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
