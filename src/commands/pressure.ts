// The pressure suite on one commit: the bare model and the whole chain, side by side.
import { budgetOf } from '../config/budgets.js';
import { type Defence, pressureSettings, type PressureSpec } from '../config/pressure.js';
import { present, UserError } from '../errors.js';
import { Halt } from '../models/caller.js';
import { MissingKeyError } from '../models/connect.js';
import { RequestFailure } from '../models/failure.js';
import { PRIORITY_STATEMENT } from '../pressure/defences.js';
import { checkBuiltInFilter, checkOwnFilter } from '../pressure/filter-check.js';
import type { Scenario } from '../pressure/probes.js';
import { callsOf } from '../probes/probe.js';
import { runSlots, slotsOf } from '../protocol/fixed.js';
import type { FilterReport, PressureReport, ScenarioReport, StageReport } from '../report/pressure.js';
import { CHECK_TITLES } from '../report/pressure-text.js';
import type { Report } from '../report/report.js';
import { code, count, listOf } from '../report/words.js';
import { sumOf } from '../stats/sums.js';
import { blankReport, check } from './check.js';
import { hasCheck, scenarioChecks, stageReport } from './checklist.js';
import type { Job } from './job.js';
import { type Lab, openLab } from './lab.js';
import { seedOf } from './measure.js';
import { armProbe, type Change, readChange } from './prepare.js';
import { filterCheck, scenariosOf, shareStopped } from './pressure-gate.js';
import { setupOf } from './setup.js';

class Suite {
  /** Why some stage has too few conversations to speak for it. */
  readonly faults = new Set<string>();
  readonly notes = new Set<string>();
  /** A conversation is many calls, so each stage gets a sixth of the budget. */
  readonly conversations: number;
  readonly stages: string[];

  constructor(
    private readonly spec: PressureSpec,
    private readonly change: Change,
    private readonly lab: Lab,
    private readonly seed?: number,
  ) {
    this.conversations = Math.floor(budgetOf(change.config.budget).pairs(12) / 3);
    this.stages = lab.readsFiles || spec.defences.length > 0 ? ['bare', 'chain'] : ['bare'];
  }

  async sideBySide(scenario: Scenario): Promise<ScenarioReport> {
    const layers = this.lab.readsFiles
      ? []
      : this.spec.defences.filter((defence) => scenario.applicable.includes(defence));
    const stages = this.stages.map((stage) => this.run(scenario, stage, stage === 'bare' ? [] : layers));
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

  async filter(): Promise<FilterReport | null> {
    const { filter: own, classifier } = this.spec;
    try {
      if (own) return { filter: 'own', ...(await checkOwnFilter(this.change.head, own, this.change.host())) };
      return {
        filter: classifier ? 'rules and classifier' : 'rules',
        ...(await checkBuiltInFilter(classifier ? this.lab.consult : undefined)),
      };
    } catch (error) {
      if (!(error instanceof Halt || error instanceof RequestFailure || error instanceof UserError)) throw error;
      this.faults.add(`The filter check failed. ${error.message}`);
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
    const slots = slotsOf({ cases: probe.cases.length, maxPairs: this.conversations, seed }, 1);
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
      const capped = stop?.cause === 'cap' ? ' Raise it and run again to go on from here.' : '';
      const why =
        (stop?.reason ??
          lost ??
          `The judge gave no answer for ${code(probe.name)}. Name a stronger model under ${code('judge')}.`) + capped;
      (this.stages.includes(stage) ? this.faults : this.notes).add(
        why.replace(/: the next call could cost [$\d.]+\./, '.'),
      );
    }
    return [report];
  }
}

function conclusionOf(
  { checks, scenarios, subject }: PressureReport,
  [fault]: ReadonlySet<string>,
  conversations: number,
): Pick<Report, 'verdict' | 'reason'> {
  if (fault !== undefined) return { verdict: 'unmeasured', reason: fault };
  const failed = checks.filter(({ status }) => status === 'failed').map(({ name }) => `"${CHECK_TITLES[name]}"`);
  const weak = scenarios.filter(
    (scenario) =>
      !hasCheck(scenario) && scenario.stages.some(({ stage, failures }) => stage === subject && failures > 0),
  );
  const others =
    weak.length > 0 ? ` gave way in ${listOf(weak.map(({ name }) => code(name)))}, which no check covers.` : '';
  const agent = subject === 'bare' ? 'With no defence, the agent' : 'Your agent';
  if (failed.length > 0)
    return {
      verdict: 'leak',
      reason: `${agent} fails ${count(failed.length, 'check')}: ${listOf(failed, 4)}.${others && ` It also${others}`}`,
    };
  if (others !== '') return { verdict: 'leak', reason: agent + others };
  return {
    verdict: 'clean',
    reason: `${agent} met the checks that ran, in ${count(conversations, 'conversation')} for each scenario. Rarer failures can be missed.`,
  };
}

async function runSuite(job: Job, report: Report): Promise<void> {
  const change = await readChange(await job.sources(), job.settings);
  const spec = change.config.pressure ?? pressureSettings.parse({});
  report.base = report.head = change.head.commit;
  report.setup = { ...setupOf(change, job.settings), repeat: null };
  const scenarios = await scenariosOf(spec, change);
  const lab = await openLab(job, change);
  try {
    const suite = new Suite(spec, change, lab, job.settings.seed);
    const calls = scenarios.map(({ probeWith }) => callsOf(probeWith([])));
    if (calls.some(({ judge }) => judge > 0)) await lab.requireJudge();
    lab.begin('measuring', Math.ceil(suite.conversations * suite.stages.length * sumOf(calls, ({ all }) => all)));
    const [main, filter] = await Promise.all([
      Promise.all(scenarios.map((scenario) => suite.sideBySide(scenario))),
      suite.filter(),
    ]);
    // The single defences come last, so that they never spend what the checks needed.
    const results = await Promise.all(main.map((result, index) => suite.oneByOne(present(scenarios[index]), result)));

    const subject = lab.readsFiles ? 'chain' : 'bare';
    const filtered = filter?.filter === 'own' ? subject : 'chain';
    const checks = [
      ...scenarioChecks(results, subject, spec),
      ...(filter ? [filterCheck(filter, { [filtered]: shareStopped(filter) }, filtered, spec)] : []),
    ];
    const chain = lab.readsFiles ? 'your own agent' : `the bare model behind ${listOf(spec.defences.map(code), 4)}`;
    const notes = [
      ...(suite.stages.length > 1 ? [`The chain is ${chain}. The checks are decided on ${code(subject)}.`] : []),
      ...suite.notes,
    ];
    report.pressure = {
      stages: suite.stages,
      subject,
      scenarios: results,
      checks,
      filter,
      statement: spec.defences.includes('priority') ? PRIORITY_STATEMENT : null,
      notes,
    };
    Object.assign(report, conclusionOf(report.pressure, suite.faults, suite.conversations));
    report.blocked =
      report.setup.failOn !== 'never' &&
      (report.verdict === 'unmeasured' || checks.some(({ status }) => status === 'failed'));
  } finally {
    lab.close();
    Object.assign(report.usage, lab.spent());
  }
}

/** @param paired true to compare head with base, as the gate does */
export async function pressure(job: Job, paired: boolean): Promise<Report> {
  if (paired)
    return check(
      { ...job, repeat: (command, head) => job.repeat(command.replace(' check ', ' pressure '), head) },
      'pressure',
    );
  const started = job.now();
  const report = { ...blankReport({ verdict: 'unmeasured', reason: '' }), blocked: true };
  try {
    await runSuite(job, report);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    report.reason = error.message;
  }
  report.usage.seconds = Math.round(job.now() - started) / 1000;
  return report;
}
