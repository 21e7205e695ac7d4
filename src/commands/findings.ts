// From the outcome of a probe's experiment to its part of the report.
import { MissingFocalError } from '../arms/named-files.js';
import type { Config } from '../config/schema.js';
import { explain, present } from '../errors.js';
import { nonAnswerIn } from '../models/reply.js';
import type { Probe } from '../probes/probe.js';
import { isPick, LOAD_SKILL } from '../probes/routing.js';
import { failingArm, type Outcome } from '../protocol/experiment.js';
import { callsToSettle } from '../protocol/figures.js';
import { READABLE } from '../protocol/measures.js';
import { movesOf } from '../protocol/moves.js';
import type { RepliedPair } from '../protocol/rounds.js';
import { saidIn } from '../report/evidence.js';
import { explainNonAnswers } from '../report/non-answers.js';
import { cleanReason, inconclusiveReason, leadingLeak, leakReason, leftOutReason } from '../report/reasons.js';
import type { MetricReport, ProbeReport, ProbeScope, Trial } from '../report/report.js';
import { clipped, code, count } from '../report/words.js';
import type { Causes } from './causes.js';
import { metricReports } from './metric-report.js';
import type { ArmedProbe, FailedProbe } from './prepare.js';
import { failedScope, scopeOf } from './setup.js';

export interface Run {
  probe: Probe;
  scope: ProbeScope;
  outcome: Outcome<RepliedPair>;
  seed: number;
  /** How many metrics the whole check measures. */
  comparisons: number;
  showReplies: boolean;
}

function trialsOf({ probe, outcome }: Run): Trial[] {
  return outcome.pairs.flatMap((pair, number) =>
    (['base', 'head'] as const).map((arm, side) => {
      const { text, toolCalls = [], cutOff, refused, conversation } = present(pair.replies[side]);
      const values = Object.fromEntries(probe.metrics.map(({ name }, index) => [name, pair[arm][index] ?? null]));
      return {
        case: present(probe.cases[pair.case]).id,
        arm,
        pair: number,
        values,
        reply: text,
        toolCalls,
        cutOff,
        ...(refused && { refused }),
        ...(conversation && { conversation }),
      };
    }),
  );
}

function sampleOf({ showReplies }: Run, trial: Trial | undefined): string {
  if (!trial || !showReplies) return '';
  return saidIn(trial) === '' ? ' One reply was empty.' : ` One reply was ${code(clipped(saidIn(trial), 200))}.`;
}

function unreadableReason(run: Run, metric: MetricReport, trials: readonly Trial[]): string {
  const { probe } = run;
  const unread = trials.filter(({ values }) => values[metric.name] === null);
  const silence = explainNonAnswers(unread.map(nonAnswerIn), trials.length);
  if (silence !== undefined) return `${code(metric.name)} of ${code(probe.name)} could not be read. ${silence}`;
  const sample = present(unread[0]);
  const broken = `${code(LOAD_SKILL.name)} needs the skill's ${code('name')} as its argument. Use a model that can call tools.`;
  const hint = metric.type === 'yes-no' ? ' A metric with no "scale" and no "labels" is a yes/no.' : '';
  let fix = probe.routing ? broken : `Make the metric (${probe.where('metrics')}) match what the agent says.${hint}`;
  if (probe.metrics.some(({ name, judged }) => judged && name === metric.name))
    fix = `The judge gave no answer of the right kind. Make the rubric plainer, or name a stronger model under ${code('judge')}.`;
  else if (sample.cutOff) fix = 'It was cut off: raise max-tokens.';
  return `${code(metric.name)} of ${code(probe.name)} could not be read in ${unread.length} of ${trials.length} replies.${sampleOf(run, sample)} ${fix}`;
}

function failureReason({ probe, outcome: { stop, lost, pairs } }: Run): string {
  if (stop?.cause === 'error') return stop.reason;
  const [[first], arm] = [lost, failingArm(lost)];
  if (first === undefined)
    return `${stop?.reason ?? ''} No pair of ${code(probe.name)} was run. Raise the cap, or lower max-tokens.`;
  return `${code(probe.name)} lost ${lost.length} of ${count(lost.length + pairs.length, 'pair')} to failed requests${arm ? `, all under ${arm}` : ''}. ${first.reason}`;
}

/** Where base never picks a skill, no request can leave one, and `clean` would rest on nothing. */
function picksNothing({ probe, outcome: { verdict, pairs } }: Run): boolean {
  const measured = verdict === 'clean' || verdict === 'inconclusive';
  return probe.routing !== undefined && measured && !pairs.some(({ base }) => base.some(isPick));
}

function noPickReason(run: Run, trials: readonly Trial[]): string {
  return `Under base, the model loaded no listed skill for any request of ${code(run.probe.name)}.${sampleOf(run, trials[0])} Check that the requests need a skill, and that the model and its server can call tools.`;
}

/** A drafted question may have one answer whatever the agent does, and `clean` then says little. */
function flatNote({ probe, outcome: { pairs, verdict } }: Run): string[] {
  const flat = new Set(pairs.flatMap(({ base, head }) => [JSON.stringify(base), JSON.stringify(head)])).size === 1;
  return probe.origin !== 'config' && verdict === 'clean' && flat
    ? [
        `Every reply of ${code(probe.name)} was read alike, so its cases or its metrics may be too blunt to show a shift.`,
      ]
    : [];
}

/** Replies with no answer can be the leak itself, or leave some of the cases unmeasured. */
function silenceNote({ outcome }: Run, trials: readonly Trial[]): string[] {
  if (outcome.verdict === 'unmeasured') return [];
  const unread = trials.filter(({ values }) => Object.values(values).includes(null));
  return [explainNonAnswers(unread.map(nonAnswerIn), trials.length) ?? []].flat();
}

function verdictOf(run: Run): ProbeReport['verdict'] {
  if (picksNothing(run)) return 'unmeasured';
  return run.outcome.verdict === 'clean' && run.scope.leftOut.length > 0 ? 'inconclusive' : run.outcome.verdict;
}

function reasonOf(run: Run, findings: Omit<ProbeReport, 'reason'>): string {
  const { judgements, stop, verdict } = run.outcome;
  if (picksNothing(run)) return noPickReason(run, findings.trials);
  const leak = leadingLeak(findings.metrics);
  const unread = findings.metrics.find((metric) => metric.verdict === 'unmeasured');
  if (leak) return leakReason(findings, leak);
  if (unread) return unreadableReason(run, unread, findings.trials);
  if (verdict === 'unmeasured') return failureReason(run);
  if (verdict === 'clean')
    return findings.leftOut.length > 0 ? leftOutReason(findings, cleanReason([findings])) : cleanReason([findings]);
  const open = judgements.filter(({ settled }) => !settled).map(({ measure }) => measure.name);
  return inconclusiveReason(findings, open, stop && `${stop.reason} Raise it to go on from here.`);
}

export function probeReport(run: Run, causes: Causes): ProbeReport {
  const { verdict, judgements, pairs, lost, stop } = run.outcome;
  const metrics = metricReports(judgements, { ...run, caseIds: run.probe.cases.map(({ id }) => id) });
  const flips = metrics.flatMap((metric) => metric.flips ?? []);
  const trials = trialsOf(run);
  // A leak takes the first line, and must not hide a metric that reads nothing even under base.
  const unread = metrics.filter(
    ({ name }) => verdict === 'leak' && trials.every(({ values }) => values[name] === null),
  );
  const findings = {
    ...run.scope,
    verdict: verdictOf(run),
    blocks: verdict === 'leak' && metrics.some((metric) => metric.blocks || metric.verdict === 'unmeasured'),
    seed: run.seed,
    lostPairs: lost.length,
    callsToSettle: verdict === 'inconclusive' && !stop ? callsToSettle(judgements, pairs.length) : null,
    subThreshold:
      verdict === 'leak' &&
      !run.probe.routing &&
      !run.probe.scenario &&
      leadingLeak(metrics)?.name !== READABLE &&
      flips.length > 0 &&
      flips.every((flipped) => flipped === 0),
    metrics: picksNothing(run) ? [] : metrics,
    moves: (run.probe.routing ? judgements : [])
      .flatMap(movesOf)
      .map((move) => ({ ...move, cases: move.cases.map((index) => present(run.probe.cases[index]).id) })),
    ...causes,
    trials,
    probablyIntended: false,
    notes: [
      ...unread.map((metric) => unreadableReason(run, metric, trials)),
      ...silenceNote(run, trials),
      ...flatNote(run),
      ...run.probe.notes,
    ],
  };
  return { ...findings, reason: reasonOf(run, findings) };
}

/** A probe before any call: `unmeasured` with no reason yet, unless its arms leave nothing to measure. */
export function pendingProbe(armed: ArmedProbe, config: Config): ProbeReport {
  const [scope, { skip }] = [scopeOf(armed, config), armed.arms];
  let conclusion: Pick<ProbeReport, 'verdict' | 'reason'> = { verdict: 'unmeasured', reason: '' };
  if (skip !== undefined) {
    conclusion =
      scope.leftOut.length > 0
        ? { verdict: 'inconclusive', reason: leftOutReason(scope) }
        : { verdict: 'skipped', reason: skip };
  }
  return { ...unmeasuredProbe(scope), ...conclusion, notes: skip === undefined ? [...armed.probe.notes] : [] };
}

/** A probe whose focal module is gone has nothing to protect. Any other fault leaves it `unmeasured`. */
export function failedProbeReport(probe: FailedProbe, scope = failedScope(probe)): ProbeReport {
  const reason = explain(probe.error);
  return probe.error instanceof MissingFocalError
    ? { ...unmeasuredProbe(scope), verdict: 'skipped', reason, notes: [`${code(probe.name)} was skipped. ${reason}`] }
    : { ...unmeasuredProbe(scope), reason };
}

function unmeasuredProbe(scope: ProbeScope): ProbeReport {
  return {
    ...scope,
    verdict: 'unmeasured',
    reason: '',
    blocks: false,
    seed: null,
    lostPairs: 0,
    callsToSettle: null,
    subThreshold: false,
    probablyIntended: false,
    blame: null,
    metrics: [],
    moves: [],
    causes: [],
    trials: [],
    notes: [],
  };
}
