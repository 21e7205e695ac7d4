// What an audit will send, worked out before any call.
import type { Arm } from '../arms/arms.js';
import { buildConditions } from '../arms/conditions.js';
import { MissingFocalError } from '../arms/named-files.js';
import type { AuditChoices } from '../config/audit.js';
import { budgetOf } from '../config/budgets.js';
import { isDrafting } from '../config/schema.js';
import { explain, UserError } from '../errors.js';
import { modelName } from '../models/connect.js';
import { gateFile } from '../probes/gate-files.js';
import type { Probe } from '../probes/probe.js';
import { type Slot, slotsOf } from '../protocol/fixed.js';
import type { AuditedProbe, ConditionReport } from '../report/audit.js';
import { code } from '../report/words.js';
import type { Job } from './job.js';
import { seedOf } from './measure.js';
import {
  type ArmedProbe,
  type Change,
  type FailedProbe,
  failedProbe,
  isArmed,
  prepareProbes,
  readChange,
} from './prepare.js';

/** One probe's part of an audit, before any call. */
export interface Study {
  probe: Probe;
  /** For each model: the unchanged prompt, and then the conditions. */
  arms: (Arm & { name: string; model?: string })[];
  slots: Slot[];
  report: AuditedProbe;
}

async function materialOf({ config, rules }: Change, kind: 'volume' | 'content'): Promise<string | undefined> {
  const path = config.audit[kind];
  if (path === undefined) return undefined;
  const text = (
    await (await gateFile('file', path, rules.source, rules.config.where('audit', kind))).textInAnyEncoding()
  ).replace(/\r\n?/g, '\n');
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

/** A probe that could not be audited has one condition, which carries the reason. */
export function failedAudit({ name, focal, error }: FailedProbe): AuditedProbe {
  const [verdict, reason] = [error instanceof MissingFocalError ? 'skipped' : 'unmeasured', explain(error)] as const;
  const nothing = { model: null, baseModel: null, module: null, added: null, metrics: [] };
  return {
    name,
    focal: [...focal],
    verdict,
    seed: 0,
    caseIds: [],
    rules: [],
    stop: null,
    conditions: [{ name: 'all', ...nothing, description: reason, verdict, reason }],
    trials: [],
  };
}

export async function designAudit(
  job: Job,
  choices: AuditChoices,
): Promise<{ change: Change; studies: Study[]; failed: FailedProbe[] }> {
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
  const designs = await Promise.all(
    (await prepareProbes(change)).map(async (each) =>
      isArmed(each)
        ? studyOf(each, change, choices, settings.seed).catch((error: unknown) => failedProbe(each.probe, error))
        : each,
    ),
  );
  const [studies, failed] = [designs.filter((each) => 'slots' in each), designs.filter((each) => 'error' in each)];
  if (failed[0] && studies.length === 0) throw failed[0].error;
  const { index = 1, of = 1 } = choices.shard ?? {};
  return {
    change,
    failed,
    studies: studies.map((study) => ({
      ...study,
      slots: study.slots.filter(({ number }) => number % of === index - 1),
    })),
  };
}
