import { pressureSettings } from '../config/pressure.js';
import { isDrafting } from '../config/schema.js';
import { UserError } from '../errors.js';
import { MissingKeyError } from '../models/credentials.js';
import { digestOf } from '../models/digest.js';
import { editReport } from '../report/edits.js';
import { failingNotices } from '../report/notices.js';
import { conclusionOf, nothingToProtect } from '../report/reasons.js';
import type { Conclusion, ProbeReport, Report } from '../report/report.js';
import { draftInto, markIntent, sketchProbes } from './drafts.js';
import { failedProbeReport, pendingProbe } from './findings.js';
import type { Job } from './job.js';
import { NOTHING_SPENT, openLab } from './lab.js';
import { measure } from './measure.js';
import { armOrFail, type FailedProbe, isArmed, notMeasured, prepareProbes, readChange } from './prepare.js';
import { applyRuling, editsDigest } from './ruling.js';
import { setupOf } from './setup.js';
import { UntrustedError } from './trust.js';

/** Which probes are run: the config's, or only the pressure suite's. */
type Scope = 'all' | 'pressure';

/** A report of a run that has found nothing out yet. */
export function blankReport(conclusion: Conclusion): Report {
  const nothing = { edits: [], notMeasured: [], probes: [], notices: [], usage: { ...NOTHING_SPENT, seconds: 0 } };
  return {
    version: 1,
    ...conclusion,
    blocked: false,
    base: null,
    head: null,
    ...nothing,
    digest: null,
    ruling: null,
    drafts: null,
    pressure: null,
    setup: null,
  };
}

/** snapshots -> edits -> arms -> trials -> findings. Each step goes into the report at once, so an error loses none. */
async function gate(job: Job, report: Report, scope: Scope, excused: Set<string>): Promise<Conclusion> {
  const sources = await job.sources();
  report.base = sources.base.commit;
  report.head = sources.head.commit;

  const change = await readChange(sources, job.settings);
  const { config, edits, rules } = change;
  const setup = setupOf(change, job.settings);
  report.setup = {
    ...setup,
    recorded: job.recording !== undefined,
    repeat: setup.repeat && job.repeat(setup.repeat, report.head),
  };
  report.edits = edits.map(editReport);
  report.notices = change.notices;
  change.warnings.forEach(job.warn);

  const ordinary = edits.length > 0 && scope === 'all';
  const spec = config.pressure ?? (scope === 'pressure' ? pressureSettings.parse({}) : undefined);
  const suite = spec && edits.length > 0 && { spec, ...(await import('./pressure-gate.js')) };
  const drafting = ordinary && !suite && isDrafting(config) ? await sketchProbes(change) : undefined;
  const prepared = [
    ...(ordinary ? await prepareProbes(change) : []),
    ...(await Promise.all((drafting?.sketches ?? []).map(({ probe }) => armOrFail(change, probe)))),
    ...(suite ? await suite.armScenarios(suite.spec, change, ordinary) : []),
  ];
  const probes = prepared.filter(isArmed);
  const reportFailure = (failed: FailedProbe, known?: ProbeReport): ProbeReport => {
    if (isExcused(failed.error, job)) excused.add(failed.name);
    const own = failedProbeReport(failed, known);
    if (own.verdict === 'skipped') job.warn(own.notes.join(' '));
    return isKeyWithheld(failed.error, job) ? { ...own, reason: NO_SECRETS } : own;
  };
  report.notMeasured = notMeasured(edits, probes);
  report.probes = prepared.map((each) => (isArmed(each) ? pendingProbe(each, config) : reportFailure(each)));
  report.digest = await editsDigest(change, probes, report);
  // Any edit could matter to a probe that has no arms.
  if (probes.length < prepared.length)
    report.digest = digestOf([report.digest, edits.map(({ path, after }) => [path, after?.blob.id])]);
  if (await applyRuling(job, report)) return { verdict: report.verdict, reason: report.reason };
  if (edits.length === 0) return { verdict: 'skipped', reason: 'No prompt module was edited.' };
  if (prepared.length === 0) return { verdict: 'skipped', reason: nothingToProtect(rules.path) };

  if (probes.some(({ arms }) => arms.skip === undefined)) {
    const lab = await openLab(job, change);
    try {
      const ready = drafting ? await draftInto(report, drafting, change, lab) : probes;
      const runnable = ready.filter(isArmed).filter(({ arms }) => arms.skip === undefined);
      const results = [
        ...ready.filter((each) => 'error' in each),
        ...(await measure(runnable, config, lab, job.settings.seed)),
      ];
      const [first] = results;
      if (first && 'error' in first && results.every((each) => 'error' in each)) throw first.error;
      report.probes = report.probes.map((probe) => {
        const result = results.find(({ name }) => name === probe.name) ?? probe;
        return 'error' in result ? reportFailure(result, probe) : result;
      });
      await markIntent(report.probes, drafting?.sketches ?? [], lab.consult);
    } finally {
      lab.close();
      Object.assign(report.usage, lab.spent());
    }
  }
  const conclusion = conclusionOf(report.probes);
  if (!suite) return conclusion;
  return suite.withChecklist(report, conclusion, suite.spec, change).catch((error: unknown) => {
    if (!report.probes.some(({ trials }) => trials.length > 0)) throw error;
    report.probes.push(
      reportFailure({ name: 'pressure: filter', type: 'pressure', origin: 'config', focal: [], error }),
    );
    return conclusionOf(report.probes);
  });
}

const NO_SECRETS = 'GitHub gives no secrets to a pull request from a fork or from Dependabot, so there is no API key.';

function isKeyWithheld(error: unknown, job: Job): boolean {
  return error instanceof MissingKeyError && job.secretsWithheld === true;
}

/** True when nothing could be measured through nobody's fault. */
function isExcused(error: unknown, job: Job): boolean {
  return isKeyWithheld(error, job) || error instanceof UntrustedError;
}

/** @param excused the names of the probes that are excused, or true for the whole run */
function isBlocked(report: Report, job: Job, excused: ReadonlySet<string> | true): boolean {
  const { verdict, probes, setup, ruling } = report;
  const failOn = setup?.failOn ?? job.settings.overrides['fail-on'] ?? 'leak';
  if (ruling?.kind === 'accepted') return false;
  if (failingNotices(report).length > 0) return true;
  if (failOn === 'never') return false;
  if (excused === true) return failOn === 'inconclusive';
  if (probes.some((probe) => probe.blocks || (probe.verdict === 'unmeasured' && !excused.has(probe.name)))) return true;
  // Such as a filter that got weaker, or a run that failed before it had probes.
  if (['leak', 'unmeasured'].includes(verdict) && !probes.some((probe) => probe.verdict === verdict)) return true;
  return (
    failOn === 'inconclusive' &&
    (excused.size > 0 || [report, ...probes].some((each) => each.verdict === 'inconclusive'))
  );
}

/** The gate. Whatever the user can mend comes back as an `unmeasured` report, and not as an error. */
export async function check(job: Job, scope: Scope = 'all'): Promise<Report> {
  const started = job.now();
  const report = blankReport({ verdict: 'unmeasured', reason: '' });
  let excused: Set<string> | true = new Set<string>();
  try {
    Object.assign(report, await gate(job, report, scope, excused));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const keyWithheld = isKeyWithheld(error, job);
    if (isExcused(error, job)) excused = true;
    if (report.setup) report.setup.keyWithheld = keyWithheld;
    report.reason = keyWithheld ? NO_SECRETS : error.message;
    for (const probe of report.probes) probe.reason ||= report.reason;
  }
  report.blocked = isBlocked(report, job, excused);
  report.usage.seconds = Math.round(job.now() - started) / 1000;
  return report;
}
