// A probe's first run: every case twice on the same prompt.
import { budgetOf } from '../config/budgets.js';
import type { Config } from '../config/schema.js';
import { nonAnswerKind } from '../models/reply.js';
import { callsOf } from '../probes/probe.js';
import { measureOf } from '../protocol/measures.js';
import { noiseOf } from '../protocol/noise.js';
import { roundsOn } from '../protocol/rounds.js';
import { drawCases } from '../protocol/schedule.js';
import type { Initialised } from '../report/init.js';
import { explainNonAnswers } from '../report/non-answers.js';
import { clipped, code } from '../report/words.js';
import { seededRandom } from '../stats/random.js';
import { sumOf } from '../stats/sums.js';
import { estimateOf } from './estimate.js';
import type { Lab } from './lab.js';
import type { ArmedProbe } from './prepare.js';

/** Enough pairs that twelve cases are drawn. */
const PAIRS_TO_DRAW_FOR = 18;

export type TryOut = Pick<Initialised, 'metrics' | 'problems' | 'pullRequestUsd'>;

export async function tryOut(probes: readonly ArmedProbe[], config: Config, lab: Lab): Promise<TryOut> {
  const result: TryOut = { metrics: [], problems: [], pullRequestUsd: 0 };
  lab.begin(
    'measuring',
    Math.ceil(sumOf(probes, ({ probe }) => 2 * Math.min(12, probe.cases.length) * callsOf(probe).all)),
  );
  // One after another, so that each probe's cost is known.
  for (const { probe, arms } of probes) {
    const before = lab.spent();
    const random = seededRandom(0);
    const contrast = await lab.contrast([arms.base, arms.base], probe.tools, { probe: probe.name, tryOut: true });
    const cases = drawCases(probe.cases.length, PAIRS_TO_DRAW_FOR, random);
    const { pairs, lost, stop } = await roundsOn({ contrast, probe, consult: lab.consult }, random)(cases, 2);
    const after = lab.spent();

    const maxPairs = budgetOf(config.budget).pairs(probe.cases.length);
    const [paid, reused] = [after.calls - before.calls, after.reusedCalls - before.reusedCalls];
    // Stored trials show no cost, and an estimate then stands in.
    const usd =
      after.costUsd !== null && pairs.length > 0 && paid > reused
        ? ((after.costUsd - (before.costUsd ?? 0)) * (paid + reused) * maxPairs) / paid / pairs.length
        : estimateOf({ ...probe, origin: 'config' }, [arms.base, arms.base], maxPairs, config).costUsd;
    result.pullRequestUsd = usd === null || result.pullRequestUsd === null ? null : result.pullRequestUsd + usd;
    const failure = stop?.reason ?? lost[0]?.reason;
    if (failure !== undefined) result.problems.push(`${code(probe.name)} was not tried in full. ${failure}`);

    for (const [index, metric] of pairs.length > 0 ? probe.metrics.entries() : []) {
      const unread = pairs.flatMap(({ base, head, replies }) =>
        replies.filter((_, arm) => (arm === 0 ? base : head)[index] === null),
      );
      const { noise = null, smallestShift = null } = noiseOf(measureOf(metric, index), pairs, maxPairs) ?? {};
      result.metrics.push({
        probe: probe.name,
        name: metric.name,
        type: metric.kind.type,
        replies: 2 * pairs.length,
        unreadable: unread.length,
        noise,
        smallestShift,
      });
      const values = new Set(pairs.flatMap(({ base, head }) => [base[index], head[index]]));
      const subject = `${code(metric.name)} of ${code(probe.name)}`;
      const silence = explainNonAnswers(unread.map(nonAnswerKind), 2 * pairs.length);
      if (silence !== undefined) result.problems.push(`${subject} could not be read. ${silence}`);
      else if (unread[0])
        result.problems.push(`${subject} could not read ${code(clipped(unread[0].text, 160) || '(an empty reply)')}.`);
      else if (values.size === 1)
        result.problems.push(
          `${subject} was the same for every case. Cases nearer the edge of the decision would show more.`,
        );
    }
  }
  return result;
}
