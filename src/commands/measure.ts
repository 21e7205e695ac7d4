import type { Arm } from '../arms/arms.js';
import type { Config } from '../config/schema.js';
import { explain } from '../errors.js';
import { digestOf } from '../models/digest.js';
import { callsOf } from '../probes/probe.js';
import { BLAME_PAIRS } from '../protocol/blame.js';
import { ruleFor } from '../protocol/design.js';
import { type Outcome, runExperiment } from '../protocol/experiment.js';
import { type RepliedPair, roundsOn } from '../protocol/rounds.js';
import { STREAMS } from '../protocol/rule.js';
import type { ProbeReport } from '../report/report.js';
import { seededRandom } from '../stats/random.js';
import { sumOf } from '../stats/sums.js';
import { findCauses } from './causes.js';
import { probeReport } from './findings.js';
import type { Lab } from './lab.js';
import { type ArmedProbe, type FailedProbe, failedProbe } from './prepare.js';
import { scopeOf } from './setup.js';

interface Finished {
  armed: ArmedProbe;
  test: { seed: number };
  outcome: Outcome<RepliedPair>;
}

/** The same arms give the same seed, so running a job again does not roll the dice again. */
export function seedOf(arms: readonly Arm[]): number {
  return parseInt(digestOf(arms.map(({ prompt }) => prompt)).slice(0, 8), 16);
}

/** Runs every probe's experiment, and only then blame, so that blame never spends what a verdict needed. */
export async function measure(
  probes: readonly ArmedProbe[],
  config: Config,
  lab: Lab,
  givenSeed?: number,
): Promise<(ProbeReport | FailedProbe)[]> {
  const { budget } = config;
  const comparisons = sumOf(probes, ({ probe }) => probe.metrics.length);
  const planned = probes.map((armed) => {
    const seed = givenSeed ?? seedOf([armed.arms.base, armed.arms.head]);
    const { name, cases, metrics } = armed.probe;
    const rule = ruleFor({ cases: cases.length, metrics, budget, probes: probes.length, seed });
    return { armed, rule, test: { probe: name, budget, seed } };
  });

  lab.begin('measuring', Math.ceil(2 * sumOf(planned, ({ rule, armed }) => rule.maxPairs * callsOf(armed.probe).all)));
  const run = async ({ armed, rule, test }: (typeof planned)[number]): Promise<Finished> => {
    if (armed.probe.metrics.some(({ judged }) => judged)) await lab.requireJudge();
    const contrast = await lab.contrast([armed.arms.base, armed.arms.head], armed.probe.tools, test);
    const outcome = await runExperiment(
      rule,
      roundsOn({ contrast, probe: armed.probe, consult: lab.consult }, seededRandom(test.seed, STREAMS.order)),
    );
    if (outcome.verdict !== 'unmeasured' && !outcome.stop) contrast.keepLosses();
    return { armed, test, outcome };
  };
  const runs = await Promise.all(
    planned.map((each) => run(each).catch((error: unknown) => failedProbe(each.armed.probe, error))),
  );

  const leaks = runs.filter((each) => 'outcome' in each && each.outcome.verdict === 'leak').length;
  if (leaks > 0) lab.begin('blaming', leaks * 4 * BLAME_PAIRS);
  return Promise.all(
    runs.map(async (finished) => {
      if ('error' in finished) return finished;
      const { armed, test, outcome } = finished;
      const causes = await findCauses(armed, outcome.judgements, lab, test).catch((error: unknown) => ({
        causes: [],
        blame: `Blame could not be run. ${explain(error)}`,
      }));
      return probeReport(
        {
          probe: armed.probe,
          scope: scopeOf(armed, config),
          outcome,
          seed: test.seed,
          comparisons,
          showReplies: config['show-replies'],
        },
        causes,
      );
    }),
  );
}
