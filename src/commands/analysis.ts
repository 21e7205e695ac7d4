// From an audit's trials to its findings. It needs nothing but the report, so shards give what one machine would.
import type { BudgetName } from '../config/choices.js';
import { present, UserError } from '../errors.js';
import { nonAnswerIn } from '../models/reply.js';
import { designOf } from '../protocol/design.js';
import { failingArm, type Round } from '../protocol/experiment.js';
import { judgeOnce } from '../protocol/fixed.js';
import type { Pair } from '../protocol/measures.js';
import {
  type AuditedProbe,
  type AuditReport,
  type AuditTrial,
  type ConditionReport,
  pairsOf,
} from '../report/audit.js';
import { auditConclusion } from '../report/audit-text.js';
import { explainNonAnswers } from '../report/non-answers.js';
import { worstFirst } from '../report/reasons.js';
import type { Usage } from '../report/report.js';
import { code, listOf } from '../report/words.js';
import { sumOf } from '../stats/sums.js';
import { metricReports } from './metric-report.js';

function roundOf(probe: AuditedProbe, condition: ConditionReport): Round<Pair> {
  const indexes = new Map(probe.caseIds.map((id, index) => [id, index]));
  const valuesOf = ({ values }: AuditTrial): Pair['base'] => probe.rules.map(({ name }) => values[name] ?? null);
  const round: Round<Pair> = { pairs: [], lost: [], stop: probe.stop ?? undefined };
  for (const [base, head] of pairsOf(probe, condition)) {
    const reason = base.lost ?? head.lost;
    if (reason === undefined)
      round.pairs.push({ case: indexes.get(base.case) ?? 0, base: valuesOf(base), head: valuesOf(head) });
    else
      round.lost.push({ reason, arm: base.lost === undefined ? 'head' : head.lost === undefined ? 'base' : undefined });
  }
  return round;
}

function whyUnmeasured(
  { stop, lost, pairs }: Round<Pair>,
  metrics: ConditionReport['metrics'],
  trials: readonly AuditTrial[],
): string {
  const unread = metrics.filter(({ verdict }) => verdict === 'unmeasured').map(({ name }) => code(name));
  const blank = trials.filter(({ values }) => Object.values(values).includes(null));
  const cause = explainNonAnswers(blank.map(nonAnswerIn), trials.length);
  if (unread.length > 0)
    return `${listOf(unread)} could not be read in most pairs. ${cause ?? 'The trials of the JSON report have the replies.'}`;
  if (stop?.cause === 'error' || !lost[0]) return stop?.reason ?? 'It has no trials.';
  const side = { base: ', all under the unchanged prompt', head: ', all under the condition', none: '' }[
    failingArm(lost) ?? 'none'
  ];
  return `${lost.length} of ${lost.length + pairs.length} pairs were lost to failed requests${side}. ${lost[0].reason} Another seed runs them afresh.`;
}

/** Every condition of every probe gets an equal part of one false-alarm allowance. */
export async function analysed(report: AuditReport, budget: BudgetName | number): Promise<AuditReport> {
  const runIn = ({ conditions, rules }: AuditedProbe): number =>
    conditions.filter(({ verdict }) => verdict !== 'skipped' && rules.length > 0).length;
  const [tests, comparisons] = [
    sumOf(report.probes, runIn),
    sumOf(report.probes, (probe) => runIn(probe) * probe.rules.length),
  ];
  const probes: AuditedProbe[] = [];
  for (const probe of report.probes) {
    const { caseIds, rules, seed } = probe;
    const conditions: ConditionReport[] = [];
    for (const condition of probe.conditions) {
      if (condition.verdict === 'skipped' || rules.length === 0) {
        conditions.push(condition);
        continue;
      }
      const outcome = await judgeOnce(
        designOf({ cases: caseIds.length, metrics: rules, budget, probes: tests, seed }),
        roundOf(probe, condition),
      );
      const metrics = metricReports(outcome.judgements, { caseIds, seed, comparisons });
      conditions.push({
        ...condition,
        verdict: outcome.verdict,
        metrics,
        reason:
          outcome.verdict === 'unmeasured' ? whyUnmeasured(outcome, metrics, pairsOf(probe, condition).flat()) : '',
      });
    }
    probes.push({ ...probe, conditions, verdict: worstFirst(conditions)[0]?.verdict ?? 'skipped' });
  }
  const conclusion = auditConclusion(probes);
  const failOn = report.setup?.failOn ?? 'never';
  const blocks = probes.some(({ conditions }) =>
    conditions.some(({ metrics }) => metrics.some((metric) => metric.blocks)),
  );
  const blocked =
    probes.some(({ verdict }) => verdict === 'unmeasured') ||
    (failOn !== 'never' && blocks) ||
    (failOn === 'inconclusive' && conclusion.verdict === 'inconclusive');
  return { ...report, ...conclusion, blocked, shard: null, probes };
}

function totalUsage(all: readonly Usage[]): Usage {
  const sum = (key: Exclude<keyof Usage, 'costUsd'>): number => sumOf(all, (usage) => usage[key]);
  const known = all.every(({ costUsd }) => costUsd !== null);
  return {
    ...{ calls: sum('calls'), reusedCalls: sum('reusedCalls') },
    costUsd: known ? Number(sumOf(all, ({ costUsd }) => costUsd ?? 0).toFixed(6)) : null,
    ...{
      inputTokens: sum('inputTokens'),
      cacheReadTokens: sum('cacheReadTokens'),
      cacheWriteTokens: sum('cacheWriteTokens'),
      outputTokens: sum('outputTokens'),
    },
    seconds: Math.max(...all.map(({ seconds }) => seconds)),
  };
}

/** @param files each with the shard that it holds */
export function mergeShards(files: readonly (readonly [name: string, report: AuditReport])[]): Promise<AuditReport> {
  const [firstName, first] = present(files[0]);
  const { of } = present(first.shard ?? undefined);
  const found = new Map<number, string>();
  for (const [name, { shard, design, verdict, reason }] of files) {
    if (verdict === 'unmeasured') throw new UserError(`${name}: This shard did not finish. ${reason}`);
    if (design !== first.design || shard?.of !== of)
      throw new UserError(
        `${name} and ${firstName} are from different audits. Run every shard on one commit, with the same options and the same N.`,
      );
    const twin = found.get(shard.index);
    if (twin !== undefined)
      throw new UserError(`${name} and ${twin} are both shard ${shard.index}/${of}. Give each once.`);
    found.set(shard.index, name);
  }
  const missing = Array.from({ length: of }, (_, index) => index + 1).filter((index) => !found.has(index));
  if (missing.length > 0)
    throw new UserError(
      `Of ${of} shards, these are missing: ${listOf(missing.map(String), 10)}. Run them, and give their reports too.`,
    );

  const shards = files
    .map(([, report]) => report)
    .sort((one, other) => (one.shard?.index ?? 0) - (other.shard?.index ?? 0));
  const probes = first.probes.map((probe, index) => {
    const own = shards.flatMap((shard) => shard.probes[index] ?? []);
    return {
      ...probe,
      stop: own.find(({ stop }) => stop)?.stop ?? null,
      trials: own.flatMap(({ trials }) => trials).sort((one, other) => one.pair - other.pair),
    };
  });
  return analysed(
    { ...first, probes, usage: totalUsage(shards.map(({ usage }) => usage)) },
    first.setup?.budget ?? 'standard',
  );
}
