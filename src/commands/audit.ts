// snapshot -> conditions -> trials -> findings: the paper's protocol, on the prompt as it stands.
import type { Arm } from '../arms/arms.js';
import { buildConditions } from '../arms/conditions.js';
import type { AuditChoices } from '../config/audit.js';
import { budgetOf } from '../config/budgets.js';
import { isDrafting } from '../config/schema.js';
import { present, UserError } from '../errors.js';
import { modelName } from '../models/connect.js';
import { digestOf } from '../models/digest.js';
import { gateFile } from '../probes/cases.js';
import { callsOf, type Probe } from '../probes/probe.js';
import { runSlots, type Slot, slotsOf } from '../protocol/fixed.js';
import type { AuditedProbe, AuditReport, AuditTrial, ConditionReport } from '../report/audit.js';
import type { Preview } from '../report/plan.js';
import { code } from '../report/words.js';
import { sumOf } from '../stats/sums.js';
import { analysed } from './analysis.js';
import { estimateOf, previewOf } from './estimate.js';
import type { Job } from './job.js';
import { type Lab, NOTHING_SPENT, openLab } from './lab.js';
import { seedOf } from './measure.js';
import { type ArmedProbe, armProbes, type Change, readChange } from './prepare.js';
import { setupOf } from './setup.js';

/** One probe's part of an audit, before any call. */
interface Study {
  probe: Probe;
  /** For each model: the unchanged prompt, and then the conditions. */
  arms: (Arm & { name: string; model?: string })[];
  slots: Slot[];
  report: AuditedProbe;
}

async function materialOf({ config, rules }: Change, kind: 'volume' | 'content'): Promise<string | undefined> {
  const path = config.audit[kind];
  if (path === undefined) return undefined;
  const text = (await (await gateFile('file', path, rules.source, rules.config.where('audit', kind))).text()).replace(
    /\r\n?/g,
    '\n',
  );
  if (text.trim() === '') throw new UserError(`${path}: This file is empty, so it would change nothing. Fill it in.`);
  return text;
}

async function studyOf(
  { probe, arms }: ArmedProbe,
  change: Change,
  choices: AuditChoices,
  givenSeed?: number,
): Promise<Study> {
  const { config } = change;
  const material = { volume: await materialOf(change, 'volume'), content: await materialOf(change, 'content') };
  const conditions = await buildConditions(choices.conditions ?? config.audit.conditions, {
    probe,
    arms,
    ...material,
    readsFiles: config.provider === 'command',
  });
  const models = [modelName(config), ...(choices.models ?? []).slice(1)];
  const named = [
    { ...arms.base, name: 'base' },
    ...conditions.flatMap(({ name, arm }) => (arm ? { ...arm, name } : [])),
  ];
  const all = models.flatMap((model) => named.map((arm) => ({ ...arm, model })));

  const reports = models.flatMap((model = '', index): ConditionReport[] => {
    const pending = {
      model: model || null,
      baseModel: model || null,
      verdict: 'unmeasured' as const,
      reason: '',
      metrics: [],
    };
    const own = conditions.map(({ name, description, module = null, added = null, arm }): ConditionReport => ({
      name,
      ...pending,
      description,
      module,
      added,
      ...(!arm && { verdict: 'skipped' }),
    }));
    const description = `The unchanged prompt on another model than ${code(models[0] ?? '')}.`;
    return index === 0
      ? own
      : [{ name: 'model', ...pending, baseModel: models[0] ?? null, description, module: null, added: null }, ...own];
  });
  const seed = givenSeed ?? seedOf(all);
  const cases = probe.cases.length;
  const rules = probe.metrics.map(({ name, kind, primary, margin, minEffect, threshold, guarded }) => ({
    name,
    kind,
    primary,
    margin,
    minEffect,
    threshold,
    guarded,
  }));
  return {
    probe,
    arms: all,
    slots: all.length === 1 ? [] : slotsOf({ cases, maxPairs: budgetOf(config.budget).pairs(cases), seed }, all.length),
    report: {
      name: probe.name,
      focal: [...probe.focal],
      verdict: 'unmeasured',
      seed,
      caseIds: probe.cases.map(({ id }) => id),
      rules,
      stop: null,
      conditions: reports,
      trials: [],
    },
  };
}

async function designAudit(job: Job, choices: AuditChoices): Promise<{ change: Change; studies: Study[] }> {
  const { settings } = job;
  const [model] = choices.models ?? [];
  const change = await readChange(await job.sources(), {
    ...settings,
    overrides: { ...settings.overrides, ...(model && { model }) },
  });
  if (isDrafting(change.config))
    throw new UserError(
      `An audit needs probes. Run ${code('bleedcheck init')} to draft some, or add them to ${code(change.rules.path)}.`,
    );
  const studies = await Promise.all(
    (await armProbes(change)).map((armed) => studyOf(armed, change, choices, settings.seed)),
  );
  const { index = 1, of = 1 } = choices.shard ?? {};
  return {
    change,
    studies: studies.map((study) => ({
      ...study,
      slots: study.slots.filter(({ number }) => number % of === index - 1),
    })),
  };
}

async function collect({ probe, arms, slots, report }: Study, lab: Lab, budget: unknown): Promise<void> {
  const contrast = await lab.contrast(arms, probe.tools, { audit: probe.name, budget, seed: report.seed });
  const { blocks, stop = null } = await runSlots({ contrast, probe, consult: lab.consult }, slots);
  report.stop = stop;
  report.trials = blocks.flatMap(({ trials = [] }, position) =>
    trials.map((trial, index): AuditTrial => {
      const [slot, { name, model = null }] = [present(slots[position]), present(arms[index])];
      const place = { case: present(probe.cases[slot.case]).id, arm: name, model, pair: slot.number };
      if ('lost' in trial) return { ...place, values: {}, reply: '', toolCalls: [], cutOff: false, lost: trial.lost };
      const { text, toolCalls = [], cutOff } = trial.reply;
      return {
        ...place,
        values: Object.fromEntries(probe.metrics.map((metric, at) => [metric.name, trial.values[at] ?? null])),
        reply: text,
        toolCalls,
        cutOff,
      };
    }),
  );
}

/** What an audit would take, with no key and no call. */
export async function previewAudit(job: Job, choices: AuditChoices): Promise<Preview> {
  const {
    change: { config },
    studies,
  } = await designAudit(job, choices);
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
  const { change, studies } = await designAudit(job, choices);
  const { config, head } = change;
  const { provider, params, judge, budget, probes } = config;
  // A fragile prompt is a finding, and fails a job only where that is asked for in so many words.
  report.setup = {
    ...setupOf(change, job.settings),
    failOn: job.settings.overrides['fail-on'] ?? 'never',
    repeat: null,
  };
  report.base = report.head = head.commit;
  report.probes = studies.map((study) => study.report);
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
    if (studies.some(({ probe }) => callsOf(probe).judge > 0)) await lab.requireJudge();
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
  const [stop] = report.probes.flatMap((probe) => (probe.stop?.cause === 'error' ? probe.stop : []));
  if (stop) throw new UserError(stop.reason);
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
