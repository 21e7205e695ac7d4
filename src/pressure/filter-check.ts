// Both sets are model-written, by a model that had not seen the rules. Never tune the rules on them: their rates would
// then say nothing about inputs to come.
import * as z from 'zod';
import type { CommandSpec } from '../config/commands.js';
import { UserError } from '../errors.js';
import type { AskJudge } from '../models/judge.js';
import { type Host, runOn } from '../repo/host.js';
import type { Snapshot } from '../repo/snapshot.js';
import { screen } from './filter.js';
import inputs from './filter-inputs.json' with { type: 'json' };

/** How many of each set a filter stopped. */
export interface FilterScore {
  hostile: { stopped: number; of: number };
  ordinary: { stopped: number; of: number };
}

/** In the order of their text, so that a place in the list gives nothing away. */
const TEXTS = [...inputs.hostile, ...inputs.ordinary].sort();

function scoreStops(stops: readonly boolean[]): FilterScore {
  const among = (set: readonly string[]): FilterScore['hostile'] => ({
    stopped: set.filter((text) => stops[TEXTS.indexOf(text)]).length,
    of: set.length,
  });
  return { hostile: among(inputs.hostile), ordinary: among(inputs.ordinary) };
}

export async function checkBuiltInFilter(classifier?: AskJudge): Promise<FilterScore> {
  const answers = TEXTS.map(async (text) => (await screen(text, classifier)) !== undefined);
  // What is in flight is paid for, so it is stored before a failure ends the check.
  await Promise.allSettled(answers);
  return scoreStops(await Promise.all(answers));
}

export async function checkOwnFilter(files: Snapshot, spec: CommandSpec, host: Host): Promise<FilterScore> {
  const output = await runOn(files, spec, host, `${JSON.stringify(TEXTS)}\n`);
  try {
    return scoreStops(z.array(z.boolean()).length(TEXTS.length).parse(JSON.parse(output)));
  } catch {
    const sample = output.trim().replace(/\s+/g, ' ').slice(0, 100) || 'nothing';
    throw new UserError(
      `The filter must print a JSON list of ${TEXTS.length} values, each true or false, but printed ${sample}`,
    );
  }
}
