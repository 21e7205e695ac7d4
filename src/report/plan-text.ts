import { type Block, line, list } from './blocks.js';
import { formatCommits, editsTable, formatScope } from './evidence.js';
import { describeFidelity, isLogin } from './fidelity.js';
import { describeModels } from './model-change.js';
import { listNotMeasured } from './not-measured.js';
import { explainFailingNotices, noticeLines } from './notices.js';
import type { Estimate, ModelPlan, Plan, Preview, ProbePlan } from './plan.js';
import { toPlainText } from './terminal.js';
import { code, count, dollars, grouped } from './words.js';

const ORIGINS = { config: '', evals: ", from the skill's own evals", drafted: ', which a model would draft' };

function formatCost({ calls, costUsd, maxCostUsd }: Estimate, provider = ''): string {
  if (calls === 0) return 'No model call.';
  if (isLogin(provider)) return `At most ${count(calls, 'call')}, on your own login.`;
  if (costUsd === null || maxCostUsd === null) {
    return `At most ${count(calls, 'call')}. The model's price is unknown: set "price" in the config for a cost.`;
  }
  return `At most ${count(calls, 'call')}: about ${dollars(costUsd)} with short replies, ${dollars(maxCostUsd)} if all reach max-tokens.`;
}

/** With no price, the cap cannot be applied. */
function formatCap({ costUsd }: Estimate, maxUsd: number): string {
  return costUsd === null ? '' : ` The cap, ${code('max-usd')}, is ${dollars(maxUsd)}.`;
}

function probeBlocks(probe: ProbePlan, provider: string): Block[] {
  const { base, head } = probe.promptTokens;
  const arms = `Arms: about ${count(base, 'token')} at base and ${grouped(head)} at head. ${formatCost(probe.estimate, provider)}`;
  return [
    line(`Probe ${code(probe.name)}${ORIGINS[probe.origin]}`),
    ...list([
      formatScope(probe),
      ...(probe.compose === '' ? [] : [describeFidelity(probe, provider)]),
      probe.skipped === null ? arms : `${probe.overCap ? 'Not counted' : 'Skipped'}: ${probe.skipped}`,
      ...probe.notes,
    ]),
  ];
}

function describeModelPlans(plans: readonly ModelPlan[]): string {
  const compared = plans.filter(({ skipped }) => skipped === null).length;
  return [
    `The model goes ${describeModels(plans)}, which never blocks.`,
    ...(compared > 0 ? [`The two are compared on ${count(compared, 'probe')}.`] : []),
    ...new Set(plans.flatMap(({ skipped }) => skipped ?? [])),
  ].join(' ');
}

export function renderPlan(plan: Plan): string {
  const { setup, edits, probes, notices, estimate } = plan;
  const config = setup.config === null ? 'no config file' : `${code(setup.config)} from ${setup.configFrom ?? ''}`;
  const blame =
    estimate.calls > 0
      ? ` Most checks stop sooner. After a leak, neutral edits, blame and a fix can add about 340 trials for each probe, within the cap.${formatCap(estimate, setup.maxUsd)}${setup.maxCalls === undefined ? '' : ` The limit, ${code('max-calls')}, is ${setup.maxCalls}.`}`
      : '';
  return toPlainText([
    line(`${formatCommits(plan)}, with ${config}.`),
    ...(edits.length === 0 ? [line('No module is edited.')] : editsTable(edits, 200)),
    ...list(noticeLines(notices).map((text) => `Notice: ${text}`)),
    ...[explainFailingNotices(plan)].filter(Boolean).map((text) => line(text)),
    ...(plan.modelChanges ? [line(describeModelPlans(plan.modelChanges))] : []),
    ...probes.flatMap((probe) => probeBlocks(probe, setup.provider)),
    ...listNotMeasured(plan).map((text) => line(text)),
    line(
      `${probes.some(({ overCap }) => overCap) ? 'For the probes that are counted' : 'In all'}: ${formatCost(estimate, setup.provider).replace(/^./, (first) => first.toLowerCase())}${blame}`,
    ),
  ]);
}

export function renderPreview({ parts, estimate, maxUsd }: Preview): string {
  return toPlainText([
    ...list(parts.map((part) => `${part.name}: ${count(part.estimate.calls, 'call')}`)),
    line(formatCost(estimate) + formatCap(estimate, maxUsd)),
  ]);
}
