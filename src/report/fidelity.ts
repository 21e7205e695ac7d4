// How close a composed prompt is to the request that the agent really sends.
import type { ProbeScope } from './report.js';
import { code } from './words.js';

const TITLES: Record<string, string> = {
  openclaw: 'OpenClaw',
  'claude-code': 'Claude Code',
  codex: 'Codex',
  gemini: 'Gemini CLI',
};

/** True for a provider that is an agent's CLI. */
export function isLogin(provider: string): boolean {
  return Object.hasOwn(TITLES, provider);
}

export function describeFidelity({ compose, root }: Pick<ProbeScope, 'compose' | 'root'>, provider: string): string {
  const captured = /^\{ agent: (.*) \}$/.exec(compose)?.[1];
  const title = TITLES[captured ?? compose];
  if (compose === 'catalog') return 'No agent was found, so the prompt is a catalog of all skills.';
  if (title === undefined)
    return `The prompt is as ${code(compose)} builds it. Check it with ${code('bleedcheck compose')}.`;
  const agent = `The agent is ${title}${root ? `, in ${code(root)}` : ''}.`;
  if (provider === (captured ?? compose)) return `${agent} Each trial runs in it, so the prompt is its own.`;
  if (captured !== undefined) return `${agent} The prompt is the request that the installed CLI sends, with its tools.`;
  const whole = compose === 'openclaw' ? '' : ` For the whole request, set ${code(`compose: { agent: ${compose} }`)}.`;
  return `${agent} The prompt has the files and skills that it loads, but not its own system prompt and tools.${whole}`;
}
