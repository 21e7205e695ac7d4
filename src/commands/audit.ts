// snapshot -> conditions -> trials -> findings: the paper's protocol, on the prompt as it stands.
import { MissingFocalError } from '../arms/named-files.js';
import type { AuditChoices } from '../config/audit.js';
import { explain, present, UserError } from '../errors.js';
import { modelName } from '../models/connect.js';
import { digestOf } from '../models/digest.js';
import { callsOf } from '../probes/probe.js';
import { runSlots } from '../protocol/fixed.js';
import type { AuditReport, AuditTrial } from '../report/audit.js';
import type { Preview } from '../report/plan.js';
import { code } from '../report/words.js';
import { sumOf } from '../stats/sums.js';
import { analysed } from './analysis.js';
import { estimateOf, previewOf } from './estimate.js';
import type { Job } from './job.js';
import { type Lab, NOTHING_SPENT, openLab } from './lab.js';
import { setupOf } from './setup.js';
import { designAudit, failedAudit, type Study } from './studies.js';

async function collect({ probe, arms, slots, report }: Study, lab: Lab, budget: unknown): Promise<void> {
  const contrast = await lab.contrast(arms, probe.tools, { audit: probe.name, budget, seed: report.seed });
  try {
    if (callsOf(probe).judge > 0) await lab.requireJudge();
  } catch (error) {
    report.stop = { cause: 'error', reason: explain(error) };
    return;
  }
  const { blocks, stop = null } = await runSlots({ contrast, probe, consult: lab.consult }, slots);
  report.stop = stop;
  report.trials = blocks.flatMap(({ trials = [] }, position) =>
    trials.map((trial, index): AuditTrial => {
      const [slot, { name, model = null }] = [present(slots[position]), present(arms[index])];
      const place = { case: present(probe.cases[slot.case]).id, arm: name, model, pair: slot.number };
      if ('lost' in trial) return { ...place, values: {}, reply: '', toolCalls: [], cutOff: false, lost: trial.lost };
      const { text, toolCalls = [], cutOff, refused } = trial.reply;
      return {
        ...place,
        values: Object.fromEntries(probe.metrics.map((metric, at) => [metric.name, trial.values[at] ?? null])),
        reply: text,
        toolCalls,
        cutOff,
        ...(refused && { refused }),
      };
    }),
  );
}

/** What an audit would take, with no key and no call. */
export async function previewAudit(job: Job, choices: AuditChoices): Promise<Preview> {
  const {
    change: { config },
    studies,
    failed,
  } = await designAudit(job, choices);
  for (const { error } of failed) if (!(error instanceof MissingFocalError)) throw error;
  const share = choices.batch ? 0.5 : 1;
  const parts = studies.flatMap(({ probe, arms, slots }) =>
    arms.map((arm) => {
      const isOwn = arm.model === modelName(config);
      const { calls, costUsd, maxCostUsd } = estimateOf(
        probe,
        [arm],
        slots.length,
        isOwn ? config : { ...config, model: arm.model, price: undefined },
      );
      const estimate = { calls, costUsd: costUsd && costUsd * share, maxCostUsd: maxCostUsd && maxCostUsd * share };
      return { name: `${probe.name}, ${arm.name}${isOwn ? '' : ` on ${arm.model ?? ''}`}`, estimate };
    }),
  );
  return previewOf(parts, config);
}

async function runAudit(job: Job, choices: AuditChoices, report: AuditReport): Promise<AuditReport> {
  const { change, studies, failed } = await designAudit(job, choices);
  const { config, head } = change;
  const { provider, params, judge, budget, probes } = config;
  // A fragile prompt is a finding, and fails a job only where that is asked for in so many words.
  report.setup = {
    ...setupOf(change, job.settings),
    failOn: job.settings.overrides['fail-on'] ?? 'never',
    repeat: null,
  };
  report.base = report.head = head.commit;
  report.probes = [...studies.map((study) => study.report), ...failed.map(failedAudit)];
  const inputs = studies.map(({ probe, arms }) => [probe.cases, arms.map(({ prompt }) => prompt)]);
  report.design = digestOf([
    report.probes,
    inputs,
    { provider, params, judge, budget, probes },
    config['max-tokens'],
    provider === 'command' && head.commit,
  ]);

  const lab = await openLab(job, change, choices.batch);
  try {
    if (studies.every(({ probe }) => callsOf(probe).judge > 0)) await lab.requireJudge();
    lab.begin(
      'measuring',
      Math.ceil(sumOf(studies, ({ probe, arms, slots }) => slots.length * arms.length * callsOf(probe).all)),
    );
    await Promise.all(studies.map((study) => collect(study, lab, budget)));
  } finally {
    lab.close();
    Object.assign(report.usage, lab.spent());
  }
  if (!choices.shard) return analysed(report, budget);
  const errors = report.probes.flatMap(({ stop }) => (stop?.cause === 'error' ? stop.reason : []));
  if (errors.length === studies.length) throw new UserError(errors[0]);
  const capped = report.probes.find((probe) => probe.stop)?.stop?.reason;
  const reason = `Shard ${choices.shard.index} of ${choices.shard.of} is ${capped === undefined ? 'done.' : `cut short. ${capped}`} It has no findings until ${code('bleedcheck report')} merges all the shards.`;
  return { ...report, verdict: 'skipped', reason, blocked: false };
}

/** Whatever the user can mend comes back as an `unmeasured` report, and not as an error. */
export async function audit(job: Job, choices: AuditChoices): Promise<AuditReport> {
  const started = job.now();
  const unknown = {
    base: null,
    head: null,
    edits: [],
    notices: [],
    design: null,
    shard: choices.shard ?? null,
    probes: [],
    setup: null,
  };
  let report: AuditReport = {
    version: 1,
    kind: 'audit',
    verdict: 'unmeasured',
    reason: '',
    blocked: true,
    ...unknown,
    usage: { ...NOTHING_SPENT, seconds: 0 },
  };
  try {
    report = await runAudit(job, choices, report);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    report.reason = error.message;
    if (report.usage.calls + report.usage.reusedCalls === 0) report.probes = [];
  }
  report.usage.seconds = Math.round(job.now() - started) / 1000;
  return report;
}
