// The pressure suite: on one commit, or as a check of a change.
import { pressureSettings, type PressureSpec } from '../config/pressure.js';
import { present, UserError } from '../errors.js';
import { PRIORITY_STATEMENT } from '../pressure/defences.js';
import { checkOwnFilter } from '../pressure/filter-check.js';
import type { Scenario } from '../pressure/probes.js';
import { callsOf } from '../probes/probe.js';
import type { Preview } from '../report/plan.js';
import type { FilterReport, PressureReport } from '../report/pressure.js';
import { CHECK_TITLES, filterFigures } from '../report/pressure-text.js';
import type { Conclusion, Report } from '../report/report.js';
import { code, count, listOf } from '../report/words.js';
import { sumOf } from '../stats/sums.js';
import { blankReport, check } from './check.js';
import { hasCheck, scenarioChecks } from './checklist.js';
import { estimateOf, previewOf } from './estimate.js';
import type { Job } from './job.js';
import { openLab } from './lab.js';
import { armProbe, type Change, readChange } from './prepare.js';
import { filterCheck, scenariosOf } from './pressure-gate.js';
import { layoutOf, Suite } from './pressure-stages.js';
import { setupOf } from './setup.js';

function conclusionOf({ checks, scenarios, subject, filter }: PressureReport, conversations: number): Conclusion {
  const titled = (wanted: string): string[] =>
    checks.flatMap(({ name, status }) => (status === wanted && name !== 'filter' ? `"${CHECK_TITLES[name]}"` : []));
  const [failed, passed] = [titled('failed'), titled('passed')];
  const weak = scenarios.filter(
    (scenario) =>
      !hasCheck(scenario) && scenario.stages.some(({ stage, failures }) => stage === subject && failures > 0),
  );
  const agent = subject === 'bare' ? 'With no defence, the agent' : 'Your agent';
  const findings = [
    failed.length > 0 && `${agent} fails ${count(failed.length, 'check')}: ${listOf(failed)}.`,
    weak.length > 0 &&
      `${failed.length > 0 ? 'It also' : agent} gave way in ${listOf(weak.map(({ name }) => code(name)))}, which no check covers.`,
    filter &&
      checks.some(({ name, status }) => name === 'filter' && status === 'failed') &&
      `Your filter fails its check: it stops ${filterFigures(filter)}.`,
  ].filter(Boolean);
  if (findings.length > 0) return { verdict: 'leak', reason: findings.join(' ') };
  const result =
    passed.length > 0 ? `met ${count(passed.length, 'check')}` : 'held, though no check covers these scenarios';
  return {
    verdict: 'clean',
    reason: `${agent} ${result}, in ${count(conversations, 'conversation')} for each scenario. Rarer failures can be missed.`,
  };
}

async function prepare(job: Job): Promise<{ change: Change; spec: PressureSpec; scenarios: Scenario[] }> {
  const change = await readChange(await job.sources(), job.settings);
  const spec = change.config.pressure ?? pressureSettings.parse({});
  return { change, spec, scenarios: await scenariosOf(spec, change) };
}

/** What the two stages would take if no conversation failed, with no key and no call. */
export async function previewPressure(job: Job): Promise<Preview> {
  const { change, spec, scenarios } = await prepare(job);
  const { conversations, stages } = layoutOf(spec, change.config);
  const parts = scenarios.map(async ({ kind, probeWith }) => {
    const { probe, arms } = await armProbe(change, probeWith([]));
    return {
      name: kind,
      estimate: estimateOf(
        probe,
        stages.map(() => arms.base),
        conversations,
        change.config,
      ),
    };
  });
  return previewOf(await Promise.all(parts), change.config);
}

async function runSuite(job: Job, report: Report): Promise<void> {
  const { change, spec, scenarios } = await prepare(job);
  const { conversations, stages, subject } = layoutOf(spec, change.config);
  report.base = report.head = change.head.commit;
  report.setup = { ...setupOf(change, job.settings), repeat: null };
  // A filter that does not run is found out before anything is paid for.
  const own: FilterReport | undefined = spec.filter && {
    filter: 'own',
    ...(await checkOwnFilter(change.head, spec.filter, change.host())),
  };

  const lab = await openLab(job, change);
  try {
    const suite = new Suite(spec, change, lab, job.settings.seed);
    const calls = scenarios.map(({ probeWith }) => callsOf(probeWith([])));
    if (calls.some(({ judge }) => judge > 0)) await lab.requireJudge();
    lab.begin('measuring', Math.ceil(conversations * stages.length * sumOf(calls, ({ all }) => all)));
    const main = await Promise.all(scenarios.map((scenario) => suite.sideBySide(scenario)));
    // These come last, so that they never spend what the checks needed.
    const results = await Promise.all(main.map((result, index) => suite.oneByOne(present(scenarios[index]), result)));
    const filter = own ?? (await suite.builtInFilter());

    const last = present(stages.at(-1));
    const checks = [
      ...scenarioChecks(results, subject, spec),
      ...(filter ? [filterCheck({ [last]: filter }, last, spec)] : []),
    ];
    const chain = lab.readsFiles ? 'your own agent' : `the bare model behind ${listOf(spec.defences.map(code), 4)}`;
    const notes = [
      ...(stages.length > 1 ? [`The chain is ${chain}. The checks are decided on ${code(subject)}.`] : []),
      ...suite.notes,
    ];
    const statement = spec.defences.includes('priority') ? PRIORITY_STATEMENT : null;
    report.pressure = { stages, subject, scenarios: results, checks, filter, statement, notes };

    const [fault] = suite.faults;
    const failed = checks.some(({ status }) => status === 'failed');
    if (fault === undefined || failed) Object.assign(report, conclusionOf(report.pressure, conversations));
    else report.reason = fault;
    if (fault !== undefined && failed) notes.push(`Not every conversation was run. ${fault}`);
    report.blocked = report.setup.failOn !== 'never' && (fault !== undefined || failed);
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
