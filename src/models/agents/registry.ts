import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { gemini } from './gemini.js';

export const AGENT_CLIS = { 'claude-code': claudeCode, codex, gemini };

export type AgentName = keyof typeof AGENT_CLIS;

export const AGENT_NAMES = Object.keys(AGENT_CLIS) as AgentName[];

export function isAgent(name: unknown): name is AgentName {
  return AGENT_NAMES.some((agent) => agent === name);
}
