// The first and the last line of every kind of result.
import type { Verdict } from '../analysis/verdicts.js';
import type { Block } from './blocks.js';
import type { Report } from './report.js';
import { code, count, dollars } from './words.js';

export const LEADS: Record<Verdict, string> = {
  leak: '❌ Leak.',
  unmeasured: '⚠️ Not measured.',
  inconclusive: '🟡 Inconclusive.',
  clean: '✅ Clean.',
  skipped: '⚪ Skipped.',
};

export function footer({ usage, setup }: Pick<Report, 'usage' | 'setup'>): Block {
  const used = usage.calls + usage.reusedCalls > 0;
  const stored = usage.reusedCalls > 0 ? ` (and ${usage.reusedCalls} from the trial store)` : '';
  const model = setup?.model ? code(setup.model) : 'your own agent';
  const spent = setup?.recorded
    ? [`${usage.calls} recorded replies of ${model}, replayed; no model was called`]
    : [
        count(usage.calls, 'call') + stored,
        usage.costUsd === null ? 'price unknown' : dollars(usage.costUsd),
        `${usage.seconds.toFixed(usage.seconds < 10 ? 1 : 0)} s`,
        model,
      ];
  const repeat = setup?.repeat ? [`repeat it: ${code(setup.repeat)}`] : [];
  return {
    type: 'line',
    small: true,
    text: ['bleedcheck', ...(used ? spent : ['no model call']), ...repeat].join(' · '),
  };
}
