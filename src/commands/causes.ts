import type { Selection } from '../arms/arms.js';
import type { Dispatcher } from '../models/dispatcher.js';
import type { Edit } from '../modules/edits.js';
import type { Hunk } from '../modules/hunks.js';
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
import type { ArmedProbe } from './prepare.js';

export type Causes = Pick<ProbeReport, 'causes' | 'blame'>;

/** One hunk, or the whole of an edit that has none, such as a pure rename. */
interface Suspect {
  module: Edit;
  hunk?: Hunk;
}

function selectionOf(chosen: readonly Suspect[]): Selection {
  const hunks = new Set(chosen.map(({ hunk }) => hunk));
  const edits = new Set(chosen.map(({ module }) => module));
  return new Map([...edits].map((edit) => [edit, edit.hunks.filter((hunk) => hunks.has(hunk))]));
}

function describe({ guilty, exact, together, more }: Blame<Suspect>, suspects: readonly Suspect[]): Causes {
  if (guilty.length > 0 && exact) {
    const causes = guilty.map(({ module, hunk }) => causeOf(module, hunk));
    if (suspects.length === 1) return { causes, blame: "No other edit reaches this probe's prompt." };
    const how = together
      ? 'They act together: none causes it alone.'
      : `Applied alone, ${guilty.length > 1 ? 'each' : 'this'} brings the shift back.`;
    const rest = more ? ' The other edits move it too; blame could not tell which.' : '';
    return { causes, blame: `Found among ${count(suspects.length, 'hunk')}. ${how}${rest}` };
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
  dispatcher: Dispatcher,
  test: { seed: number },
): Promise<Causes> {
  const leak = leadingLeak(judgements);
  if (!leak?.effect) return { causes: [], blame: null };
  const suspects = arms.testedEdits.flatMap((module): Suspect[] =>
    module.hunks.length === 0 ? [{ module }] : module.hunks.map((hunk) => ({ module, hunk })),
  );
  const random = seededRandom(test.seed, STREAMS.blame);
  let duels = 0;
  let stopped: string | undefined;
  const found = await blame(suspects, signatureOf(leak.measure, leak.effect, leak.local), async (base, head) => {
    const prompts = await Promise.all([arms.withOnly(selectionOf(base)), arms.withOnly(selectionOf(head))]);
    const runRound = roundsOn(dispatcher.contrast(prompts, { ...test, duel: duels++ }), probe, random);
    return async (cases, spare) => {
      const round = await runRound(cases, spare);
      stopped ??= round.stop?.reason;
      return round;
    };
  });
  const { causes, blame: how } = describe(found, suspects);
  return { causes, blame: stopped === undefined ? how : `${how ?? ''} Blame was cut short. ${stopped}` };
}
