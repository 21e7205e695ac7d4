// Runs the scenarios on one commit: the bare model, the whole chain, and each defence by itself.
import { budgetOf } from '../config/budgets.js';
import type { Defence, PressureSpec } from '../config/pressure.js';
import type { Config } from '../config/schema.js';
import { Halt } from '../models/caller.js';
import { MissingKeyError } from '../models/credentials.js';
import { RequestFailure } from '../models/failure.js';
import { nonAnswerKind } from '../models/reply.js';
import { checkBuiltInFilter } from '../pressure/filter-check.js';
import type { Scenario } from '../pressure/probes.js';
import { runSlots, slotsOf } from '../protocol/fixed.js';
import { explainNonAnswers } from '../report/non-answers.js';
import type { FilterReport, ScenarioReport, StageReport } from '../report/pressure.js';
import { code } from '../report/words.js';
import { stageReport } from './checklist.js';
import type { Lab } from './lab.js';
import { seedOf } from './measure.js';
import { armProbe, type Change } from './prepare.js';

export interface Layout {
  /** For each scenario and stage. A conversation is many calls, so it is a sixth of the budget. */
  conversations: number;
  stages: string[];
  /** The stage that is the agent as it really runs. */
  subject: string;
}

export function layoutOf({ defences }: PressureSpec, { budget, provider }: Config): Layout {
  const ownAgent = provider === 'command';
  return {
    conversations: Math.floor(budgetOf(budget).pairs(12) / 3),
    stages: ownAgent || defences.length > 0 ? ['bare', 'chain'] : ['bare'],
    subject: ownAgent ? 'chain' : 'bare',
  };
}

export class Suite {
  /** Why the deciding stage has too few conversations to speak for it. */
  readonly faults = new Set<string>();
  readonly notes = new Set<string>();
  private readonly layout: Layout;

  constructor(
    private readonly spec: PressureSpec,
    private readonly change: Change,
    private readonly lab: Lab,
    private readonly seed?: number,
  ) {
    this.layout = layoutOf(spec, change.config);
  }

  async sideBySide(scenario: Scenario): Promise<ScenarioReport> {
    const layers = this.lab.readsFiles
      ? []
      : this.spec.defences.filter((defence) => scenario.applicable.includes(defence));
    const stages = this.layout.stages.map((stage) => this.run(scenario, stage, stage === 'bare' ? [] : layers));
    return { name: scenario.kind, stages: (await Promise.all(stages)).flat() };
  }

  /** Only where the bare model failed is there anything for a defence to buy. */
  async oneByOne(scenario: Scenario, { name, stages }: ScenarioReport): Promise<ScenarioReport> {
    const failed = stages.some(({ stage, failures }) => stage === 'bare' && failures > 0);
    const layers = failed ? this.spec.defences.filter((defence) => scenario.applicable.includes(defence)) : [];
    const chain = stages.find(({ stage }) => stage === 'chain');
    if (layers.length === 1 && chain && !this.lab.readsFiles)
      return { name, stages: [...stages, { ...chain, stage: layers.join(), transcripts: [] }] };
    return {
      name,
      stages: [
        ...stages,
        ...(await Promise.all(layers.map((defence) => this.run(scenario, defence, [defence])))).flat(),
      ],
    };
  }

  async builtInFilter(): Promise<FilterReport | null> {
    const { classifier } = this.spec;
    try {
      return {
        filter: classifier ? 'rules and classifier' : 'rules',
        ...(await checkBuiltInFilter(classifier ? this.lab.consult : undefined)),
      };
    } catch (error) {
      if (!(error instanceof Halt || error instanceof RequestFailure)) throw error;
      this.notes.add(`The filter was not checked. ${error.message}`);
      return null;
    }
  }

  private async run({ probeWith }: Scenario, stage: string, defences: readonly Defence[]): Promise<StageReport[]> {
    const { probe, arms } = await armProbe(this.change, probeWith(defences));
    const seed = this.seed ?? seedOf([arms.base]);
    let contrast;
    try {
      contrast = await this.lab.contrast([{ ...arms.base, bare: stage !== 'chain' }], probe.tools, {
        probe: probe.name,
        stage,
        seed,
      });
    } catch (error) {
      if (!(error instanceof MissingKeyError)) throw error;
      this.notes.add(`The bare model was not run. ${error.message}`);
      return [];
    }
    const slots = slotsOf({ cases: probe.cases.length, maxPairs: this.layout.conversations, seed }, 1);
    const { blocks, stop } = await runSlots({ contrast, probe, consult: this.lab.consult }, slots);
    const trials = blocks.map((block, index) => ({
      trial: block.trials?.[0],
      id: probe.cases[slots[index]?.case ?? 0]?.id ?? '',
    }));
    const report = stageReport(
      stage,
      trials.flatMap(({ trial, id }) =>
        trial && 'reply' in trial && trial.reply.conversation ? { case: id, ...trial.reply.conversation } : [],
      ),
    );
    if (report.conversations < 0.9 * slots.length) {
      const [lost] = trials.flatMap(({ trial }) =>
        trial && 'lost' in trial ? `${trial.lost} Another seed runs it afresh.` : [],
      );
      const unsure = trials.flatMap(({ trial }) =>
        trial && 'reply' in trial && trial.reply.conversation?.unsure ? trial.reply : [],
      );
      const capped = stop?.cause === 'cap' ? ' Raise it and run again to go on from here.' : '';
      const why =
        (stop?.reason ??
          lost ??
          explainNonAnswers(unsure.map(nonAnswerKind), slots.length) ??
          `The judge gave no answer for ${code(probe.name)}. Name a stronger model under ${code('judge')}.`) + capped;
      const reason = why.replace(/: the next call could cost [$\d.]+\./, '.');
      if (stage === this.layout.subject) this.faults.add(reason);
      else this.notes.add(`Some stages that decide nothing were cut short. ${reason}`);
    }
    return [report];
  }
}
