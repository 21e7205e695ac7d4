// The probes of a repository that has none of its own.
import { stringify } from 'yaml';
import { buildArms } from '../arms/arms.js';
import { editedEntries } from '../arms/routes.js';
import { probeSchema, type WrittenProbe } from '../config/probes.js';
import { DRAFTED_CASES, draftProbe, draftRequests } from '../drafting/draft.js';
import { seemsIntended } from '../drafting/intent.js';
import { rivalsOf } from '../drafting/rivals.js';
import { findTargets, type Target } from '../drafting/targets.js';
import { UserError } from '../errors.js';
import { Halt } from '../models/caller.js';
import type { Consult } from '../models/consultant.js';
import { MissingKeyError } from '../models/credentials.js';
import { bareProbe, loadProbe, type Probe } from '../probes/probe.js';
import type { ProbeReport, Report } from '../report/report.js';
import { code } from '../report/words.js';
import type { Lab } from './lab.js';
import { armOrFail, type Change, type PreparedProbe } from './prepare.js';

export const MAX_DRAFTED = 3;
/** Composing a target's arms takes time, and one that the edits do not reach is as a rule followed by more. */
const MAX_TRIED = 12;
/** Stands for the cases in a plan: they run to about this length. */
const PLACEHOLDER = 'word '.repeat(50);

/** A probe that is still to be written. */
export interface Sketch {
  /** With placeholder cases, unless a skill's evals supply them. */
  probe: Probe;
  /** What it is to protect, in base's words. */
  behaviour: string;
  write: (consult: Consult) => Promise<WrittenProbe>;
}

function load(written: WrittenProbe, { config, base, rules }: Change): Promise<Probe> {
  return loadProbe(probeSchema.parse(written), config, base, () => rules.path);
}

function placeholder(change: Change, given: Partial<Probe>): Probe {
  const cases = Array.from({ length: DRAFTED_CASES }, (_, index) => ({
    id: String(index),
    turns: [{ role: 'user', content: PLACEHOLDER } as const],
  }));
  return bareProbe({
    compose: change.config.compose,
    where: () => change.rules.path,
    origin: 'drafted',
    cases,
    ...given,
  });
}

/** A skill's own evals come first. Those that cannot be used are a reason to draft, and not to stop. */
export async function sketchOf(target: Target, change: Change): Promise<Sketch> {
  const { name, focal, cwd, evals, text: behaviour } = target;
  const notes = [];
  if (evals !== undefined) {
    const written = { name, focal, ...(cwd !== '' && { cwd }), cases: evals };
    try {
      return {
        probe: { ...(await load(written, change)), origin: 'evals' },
        behaviour,
        write: () => Promise.resolve(written),
      };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const why = error.message.startsWith(change.rules.path) ? 'It has nothing to check.' : error.message;
      notes.push(`${code(evals)} could not be used, so cases were drafted. ${why}`);
    }
  }
  const probe = placeholder(change, { name, focal: [focal], cwd: cwd || undefined, notes });
  return { probe, behaviour, write: (consult) => draftProbe(target, consult) };
}

async function routingSketch(change: Change, cwd: string): Promise<Sketch[]> {
  if (typeof change.config.compose === 'object' || (await editedEntries(change.edits)).length === 0) return [];
  const name = 'skill-routing';
  const probe = placeholder(change, { name, cwd: cwd || undefined, routing: { margin: 0, minEffect: 0 } });
  const { base, skip } = await buildArms(change, probe, change);
  const rivals = skip === undefined ? await rivalsOf(change, base.listed) : [];
  if (rivals.length === 0) return [];
  const behaviour = rivals.map((skill) => `${skill.name}: ${skill.description}`).join('\n');
  return [
    {
      probe,
      behaviour,
      write: async (consult) => ({
        name,
        type: 'routing',
        ...(cwd !== '' && { cwd }),
        cases: await draftRequests(rivals, consult),
      }),
    },
  ];
}

export function withOwnNames(targets: readonly Target[]): Target[] {
  const uses = new Map([['skill-routing', 1]]);
  return targets.map((target) => {
    const use = (uses.get(target.name) ?? 0) + 1;
    uses.set(target.name, use);
    return use === 1 ? target : { ...target, name: `${target.name}_${use}` };
  });
}

interface Sketches {
  sketches: Sketch[];
  /** The modules that share the context and get no probe. */
  unprotected: string[];
}

/** Decides with no call what would be drafted. */
export async function sketchProbes(change: Change): Promise<Sketches> {
  const targets = withOwnNames(await findTargets(change, change.config));
  const sketches: Sketch[] = [];
  let tried = 0;
  for (const target of targets.slice(0, MAX_TRIED)) {
    if (sketches.length === MAX_DRAFTED) break;
    const sketch = await sketchOf(target, change);
    if ((await buildArms(change, sketch.probe, change)).skip === undefined) sketches.push(sketch);
    tried++;
  }
  const routing = await routingSketch(change, targets[0]?.cwd ?? '');
  return { sketches: [...sketches, ...routing], unprotected: targets.slice(tried).map(({ focal }) => focal) };
}

export type Drafted = { sketch: Sketch } & ({ probe: Probe; written: WrittenProbe } | { failure: string });

export async function writeProbes(sketches: readonly Sketch[], change: Change, consult: Consult): Promise<Drafted[]> {
  const drafts = sketches.map(async (sketch): Promise<Drafted> => {
    try {
      const written = await sketch.write(consult);
      const { origin, notes } = sketch.probe;
      return {
        sketch,
        written,
        probe: origin === 'evals' ? sketch.probe : { ...(await load(written, change)), origin, notes },
      };
    } catch (error) {
      if (error instanceof MissingKeyError || !(error instanceof UserError || error instanceof Halt)) throw error;
      return { sketch, failure: `${code(sketch.probe.name)} could not be drafted. ${error.message}` };
    }
  });
  return Promise.all(drafts);
}

/** Writes a check's probes. The report gets them as a config to keep, and the reason for any that failed. */
export async function draftInto(
  report: Report,
  { sketches, unprotected }: Sketches,
  change: Change,
  lab: Lab,
): Promise<PreparedProbe[]> {
  lab.begin('drafting', sketches.length);
  const drafts = await writeProbes(sketches, change, lab.consult);
  for (const probe of report.probes) {
    const draft = drafts.find(({ sketch }) => sketch.probe.name === probe.name);
    if (draft && 'failure' in draft) probe.reason = draft.failure;
  }
  const done = drafts.filter((draft) => 'written' in draft);
  const config = stringify(
    { probes: done.map(({ written }) => written) },
    { lineWidth: 0, aliasDuplicateObjects: false },
  );
  report.drafts = done.length === 0 ? null : { config, unprotected };
  return Promise.all(done.map(({ probe }) => armOrFail(change, probe)));
}

/** Marks the leaks whose lines speak of the behaviour that moved. It has no say in the verdict. */
export async function markIntent(
  reports: readonly ProbeReport[],
  sketches: readonly Sketch[],
  consult: Consult,
): Promise<void> {
  const marks = reports.map(async (report) => {
    const editedLines = report.causes.flatMap(({ diff }) => diff);
    const sketch = sketches.find(({ probe }) => probe.name === report.name);
    if (!sketch || editedLines.length === 0) return;
    report.probablyIntended = await seemsIntended(
      { editedLines, behaviour: sketch.behaviour, shift: report.reason },
      consult,
    );
  });
  await Promise.all(marks);
}
