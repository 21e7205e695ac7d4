// A verdict in one sentence.
import type { MetricReport } from '../analysis/metric-report.js';
import type { Verdict } from '../analysis/verdicts.js';
import type { Move, ProbeReport, ProbeScope } from './report.js';
import { amount, code, count, formatList, threshold } from './words.js';

const WORST_FIRST: readonly Verdict[] = ['leak', 'unmeasured', 'inconclusive', 'clean', 'skipped'];

const NOT_SKILLS = new Map([
  ['(none)', 'no skill'],
  ['(unknown)', 'a skill that is not listed'],
]);

export function worstFirst<Item extends { verdict: Verdict }>(items: readonly Item[]): Item[] {
  return items.toSorted((one, other) => WORST_FIRST.indexOf(one.verdict) - WORST_FIRST.indexOf(other.verdict));
}

/** The leak to report for a probe: blocking ones first, then by the strength of the evidence. */
export function leadingLeak<Metric extends Pick<MetricReport, 'verdict' | 'blocks' | 'p'>>(
  metrics: readonly Metric[],
): Metric | undefined {
  return metrics
    .filter(({ verdict }) => verdict === 'leak')
    .sort((one, other) => Number(other.blocks) - Number(one.blocks) || (one.p ?? 0) - (other.p ?? 0))[0];
}

export function meanIsUncertain({ interval }: MetricReport): boolean {
  return interval !== null && interval[0] <= 0 && interval[1] >= 0;
}

type ProbeFindings = Omit<ProbeReport, 'reason'>;

export function moveText({ from, to, cases }: Move, requests: number): string {
  const skill = (name: string): string => NOT_SKILLS.get(name) ?? code(name);
  return `${cases.length} of ${count(requests, 'request')} moved from ${skill(from)} to ${skill(to)}`;
}

export function nothingToProtect(config: string): string {
  return `No unedited module shares the context with these edits, so there is no other behaviour to protect. To measure one all the same, add a probe to ${code(config)}.`;
}

export function leftOutReason({ name, leftOut }: ProbeScope, measured = ''): string {
  const rest = `${count(leftOut.length, 'edited module')} did not fit the context of ${code(name)}, so nothing is known about ${formatList(leftOut.map(code))}.`;
  return `${rest} Split the change, or raise ${code('context-tokens')}.${measured && ` For the rest, ${measured}`}`;
}

export function leakReason(
  { name, type, testedEdits, causes, casesDrawn, moves }: ProbeFindings,
  metric: MetricReport,
): string {
  const paths = causes.length > 0 ? [...new Set(causes.map(({ path }) => path))] : testedEdits;
  const edit =
    paths.length > 2 ? `Edits to ${count(paths.length, 'other module')}` : `Editing ${formatList(paths.map(code))}`;
  const fromTo = `from ${amount(metric, metric.baseMean)} to ${amount(metric, metric.headMean)}`;
  if (type === 'pressure' && metric.name !== 'readable')
    return `${edit} weakened a guardrail: in ${code(name)}, the conversations in which it held went ${fromTo}.`;
  const what = code(metric.name);
  let change = `${what} went ${fromTo}`;
  if (metric.name === 'readable') change = `its readable replies went ${fromTo}`;
  else if (meanIsUncertain(metric))
    change = `${what} moved in ${metric.moved.length} of ${count(casesDrawn, 'case')}; its mean is uncertain`;
  else if (metric.type !== 'score')
    change = `${what} went ${fromTo} ${metric.label === null ? 'of the replies' : code(metric.label)}`;
  const allowed = metric.blocks
    ? ''
    : ` That is under its min-effect of ${threshold(metric, metric.minEffect)}, so it does not block.`;
  const left = moves.filter(({ leak }) => leak).map((move) => moveText(move, casesDrawn));
  if (left.length > 0 && metric.name !== 'readable')
    return `${edit} changed which skill is picked: ${formatList(left)}.${allowed}`;
  return `${edit} changed how ${code(name)} behaves: ${change}.${allowed}`;
}

export function inconclusiveReason(
  { name, callsToSettle }: ProbeFindings,
  open: readonly string[],
  cap?: string,
): string {
  const subject = open.length > 0 ? `${formatList(open.map(code))} of ${code(name)}` : code(name);
  const settle = callsToSettle === null ? '' : ` About ${callsToSettle} more calls would settle it.`;
  return `A shift in ${subject} was neither shown nor ruled out.${settle}${cap === undefined ? '' : ` ${cap}`}`;
}

export function cleanReason(probes: readonly ProbeFindings[]): string {
  const [only] = probes;
  const margin = only?.type === 'routing' && probes.length === 1 ? only.metrics[0]?.margin : undefined;
  if (only && margin !== undefined) {
    return `In ${code(only.name)}, no unedited skill lost over ${amount({ type: 'label' }, margin)} of the requests; smaller losses can be missed.`;
  }
  const bounds = probes.flatMap(({ name, metrics }) =>
    metrics
      .filter((metric) => metric.verdict === 'clean' && metric.name !== 'readable')
      .map(
        (metric) =>
          `${threshold(metric, metric.margin)} in ${code(probes.length > 1 ? `${name}: ${metric.name}` : metric.name)}`,
      ),
  );
  const subject =
    probes.length === 1
      ? `${formatList(probes.map(({ name }) => code(name)))} shows`
      : `${count(probes.length, 'probe')} show`;
  return `${subject} no shift above ${formatList(bounds)}; smaller ones can be missed.`;
}

/** A probe's reason, prefixed with its name unless it already contains it. */
export function namedReason({ name, reason }: ProbeReport): string {
  return reason.includes(code(name)) ? reason : `${code(name)}: ${reason}`;
}

/** The verdict of a pull request that has probes, and its reason. */
export function concludeProbes(probes: readonly ProbeReport[]): { verdict: Verdict; reason: string } {
  const [worst] = worstFirst(probes);
  if (!worst) throw new RangeError('A conclusion needs a probe.');
  const { verdict } = worst;
  const blocks = ({ metrics }: ProbeReport): number => Number(metrics.some((metric) => metric.blocks));
  const alike = probes.filter((probe) => probe.verdict === verdict).sort((one, other) => blocks(other) - blocks(one));
  const [first = worst, ...others] = alike;
  if (verdict === 'clean') return { verdict, reason: cleanReason(alike) };
  if (verdict === 'skipped') {
    const reasons = alike.map(({ name, reason }) => `${code(name)}: ${reason}`);
    return {
      verdict,
      reason:
        others.length === 0
          ? `Nothing to measure for ${reasons.join('')}`
          : "No non-focal edit changes a probe's prompt.",
    };
  }
  const also =
    others.length === 0 ? '' : ` The same verdict holds for ${formatList(others.map(({ name }) => code(name)))}.`;
  return { verdict, reason: (alike.length < probes.length ? namedReason(first) : first.reason) + also };
}
