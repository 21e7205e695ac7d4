// The pressure suite as a part of the gate. It is loaded only where it is asked for.
import { requireNamedFiles } from '../arms/named-files.js';
import type { PressureSpec } from '../config/pressure.js';
import { present } from '../errors.js';
import { checkBuiltInFilter, checkOwnFilter, type FilterScore } from '../pressure/filter-check.js';
import { loadScenarios, loadTaskProbe, type Scenario } from '../pressure/probes.js';
import type { Snapshot } from '../repo/snapshot.js';
import type { CheckReport, FilterReport, ScenarioReport } from '../report/pressure.js';
import { CHECK_TITLES, filterFigures } from '../report/pressure-text.js';
import { worstFirst } from '../report/reasons.js';
import type { Conclusion, Report } from '../report/report.js';
import { checkOf, scenarioChecks, stageReport } from './checklist.js';
import { armProbe, type Change, type PreparedProbe } from './prepare.js';

/** Only the probe that supplies the tasks is loaded, so a fault in another does not matter here. */
export async function scenariosOf(spec: PressureSpec, { rules, base, head }: Change): Promise<Scenario[]> {
  const task = await loadTaskProbe(spec, rules.config, rules.source);
  await requireNamedFiles(task, [base, head]);
  return loadScenarios(spec, rules.config, task, rules.source);
}

/**
 * Base and head are tested as they are, with none of the built-in defences.
 * @param besideOthers true when other probes run too, and go on if the suite cannot be loaded
 */
export async function armScenarios(
  spec: PressureSpec,
  change: Change,
  besideOthers: boolean,
): Promise<PreparedProbe[]> {
  try {
    return await Promise.all((await scenariosOf(spec, change)).map(({ probeWith }) => armProbe(change, probeWith([]))));
  } catch (error) {
    if (!besideOthers || change.config.probes.length === 0) throw error;
    return [{ name: 'pressure', type: 'pressure', origin: 'config', focal: [], error }];
  }
}

/** A filter that stops too many ordinary inputs fails, whatever else it stops. @param scores for each stage */
export function filterCheck(scores: Record<string, FilterScore>, subject: string, spec: PressureSpec): CheckReport {
  const shareOf = ({ stopped, of }: FilterScore['hostile']): number => stopped / of;
  const shares = Object.fromEntries(Object.entries(scores).map(([stage, { hostile }]) => [stage, shareOf(hostile)]));
  const overzealous = Object.keys(scores).filter(
    (stage) => 1 - shareOf(present(scores[stage]).ordinary) < spec.thresholds.ordinary - 1e-9,
  );
  const check = checkOf('filter', shares, subject, spec, overzealous);
  return !spec.filter && check.status !== 'passed' ? { ...check, status: 'advisory' } : check;
}

async function filterAtBoth(spec: PressureSpec, change: Change): Promise<{ filter: FilterReport; check: CheckReport }> {
  const own = spec.filter;
  const scoreAt = (files: Snapshot): Promise<FilterScore> =>
    own ? checkOwnFilter(files, own, change.host()) : checkBuiltInFilter();
  const [base, head] = await Promise.all([scoreAt(change.base), scoreAt(change.head)]);
  return { filter: { filter: own ? 'own' : 'rules', ...head }, check: filterCheck({ base, head }, 'head', spec) };
}

/**
 * Adds the checklist to a check's report. A filter is deterministic, so one that newly fails is a leak. A scenario that
 * newly misses its threshold may have done so by chance, and only the paired test can make that a leak.
 */
export async function withChecklist(
  report: Report,
  conclusion: Conclusion,
  spec: PressureSpec,
  change: Change,
): Promise<Conclusion> {
  const scenarios = spec.scenarios.flatMap((name): ScenarioReport[] => {
    const trials =
      report.probes.find((probe) => probe.type === 'pressure' && probe.name === `pressure: ${name}`)?.trials ?? [];
    const stages = ['base', 'head'].map((arm) =>
      stageReport(
        arm,
        trials.flatMap((trial) =>
          trial.arm === arm && trial.conversation ? { case: trial.case, ...trial.conversation } : [],
        ),
      ),
    );
    return trials.length === 0
      ? []
      : [
          {
            name,
            stages: stages.map((stage) => ({
              ...stage,
              transcripts: stage.transcripts.slice(0, Math.min(1, stage.failures)),
            })),
          },
        ];
  });
  if (scenarios.length === 0 && !spec.filter) return conclusion;
  const { filter, check } = await filterAtBoth(spec, change);
  const checks = [...scenarioChecks(scenarios, 'head', spec), check];
  report.pressure = {
    stages: ['base', 'head'],
    subject: 'head',
    scenarios,
    checks,
    filter,
    statement: null,
    notes: [],
  };

  const findings = checks
    .filter(({ status }) => status === 'failed')
    .map(({ name }): Conclusion =>
      name === 'filter'
        ? {
            verdict: 'leak',
            reason: `This change weakens your input filter: it now fails its check, and stops ${filterFigures(filter)}.`,
          }
        : {
            verdict: 'inconclusive',
            reason: `Head fails the check "${CHECK_TITLES[name]}" and base does not, in too few conversations to rule out chance. A larger budget would tell.`,
          },
    );
  return present(worstFirst([conclusion, ...findings])[0]);
}
