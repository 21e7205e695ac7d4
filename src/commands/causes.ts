import { type LineUp, lineUp, type Suspect } from '../arms/suspects.js';
import { UserError } from '../errors.js';
import { type Blame, blame } from '../protocol/blame.js';
import { roundsOn } from '../protocol/rounds.js';
import { STREAMS } from '../protocol/rule.js';
import { signatureOf } from '../protocol/signature.js';
import type { Judgement } from '../protocol/verdicts.js';
import { causeOf } from '../report/edits.js';
import { leadingLeak } from '../report/reasons.js';
import type { ProbeReport } from '../report/report.js';
import { code, count, listOf } from '../report/words.js';
import { seededRandom } from '../stats/random.js';
import type { Lab } from './lab.js';
import type { ArmedProbe } from './prepare.js';

export type Causes = Pick<ProbeReport, 'causes' | 'blame'>;

function describe({ guilty, exact, together, more }: Blame<Suspect>, { suspects, otherChanges }: LineUp): Causes {
  if (guilty.length > 0 && exact) {
    const causes = guilty.map(({ module, hunk }) => causeOf(module, hunk));
    const how = together
      ? 'They act together: none causes it alone.'
      : `Applied alone, ${guilty.length > 1 ? 'each' : 'this'} brings the shift back.`;
    const rest = more ? ' The other edits move it too; blame could not tell which.' : '';
    return { causes, blame: `Found among ${count(suspects.length, 'hunk')}. ${how}${rest}` };
  }
  if (guilty.length === 0 && otherChanges) {
    return {
      causes: [],
      blame: 'Blame could not tell which lines did it. The arms also differ in files that are not modules.',
    };
  }
  const open = guilty.length > 0 ? guilty : suspects;
  const modules = [...new Set(open.map(({ module }) => module))];
  const place =
    modules.length === 1
      ? 'this module'
      : listOf(
          modules.map(({ path }) => code(path)),
          5,
        );
  return {
    causes: modules.length === 1 ? modules.map((module) => causeOf(module)) : [],
    blame: `Blame could not tell which lines did it. The cause is among ${count(open.length, 'hunk')} in ${place}.`,
  };
}

/** Looks for the lines behind a probe's leak, on pairs of its own. It has no say in the verdict. */
export async function findCauses(
  { probe, arms }: ArmedProbe,
  judgements: readonly Judgement[],
  lab: Lab,
  test: { seed: number },
): Promise<Causes> {
  const leak = leadingLeak(judgements);
  if (!leak?.effect) return { causes: [], blame: null };
  const line = await lineUp(arms, lab.readsFiles);
  const { suspects, otherChanges, armWith } = line;
  if (suspects.length === 1 && !otherChanges) {
    return {
      causes: suspects.map(({ module, hunk }) => causeOf(module, hunk)),
      blame: 'No other edit reaches the prompt.',
    };
  }
  const random = seededRandom(test.seed, STREAMS.blame);
  let duels = 0;
  let stopped: string | undefined;
  const found = await blame(suspects, signatureOf(leak.measure, leak.effect, leak.local), async (base, head) => {
    let pair;
    try {
      pair = await Promise.all([armWith(base), armWith(head)]);
    } catch (error) {
      // Half of an edit to a template or to code may not run. That costs the search, and never the verdict.
      if (!(error instanceof UserError)) throw error;
      stopped ??= `Some of the hunks make no prompt without the others. ${error.message}`;
      return () => Promise.resolve({ pairs: [], lost: [], stop: { cause: 'error', reason: error.message } });
    }
    const contrast = await lab.contrast(pair, probe.tools, { ...test, duel: duels++ });
    const runRound = roundsOn({ contrast, probe, consult: lab.consult }, random);
    return async (cases, spare) => {
      const round = await runRound(cases, spare);
      stopped ??= round.stop?.reason;
      return round;
    };
  });
  const { causes, blame: how } = describe(found, line);
  return { causes, blame: stopped === undefined ? how : `${how ?? ''} Blame was cut short. ${stopped}` };
}
