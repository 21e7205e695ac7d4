import { isDrafting } from '../config/schema.js';
import { present, UserError } from '../errors.js';
import { MissingKeyError } from '../models/connect.js';
import { editReport } from '../report/edits.js';
import { conclusionOf, nothingToProtect } from '../report/reasons.js';
import type { ProbeReport, Report } from '../report/report.js';
import { configOf, markIntent, sketchProbes, writeProbes } from './drafts.js';
import { pendingProbe } from './findings.js';
import type { Job } from './job.js';
import { NOTHING_SPENT, openLab } from './lab.js';
import { measure } from './measure.js';
import { armProbe, armProbes, notMeasured, readChange } from './prepare.js';
import { setupOf } from './setup.js';
import { UntrustedError } from './trust.js';

type Conclusion = Pick<Report, 'verdict' | 'reason'>;

/** A report of a run that has found nothing out yet. */
export function blankReport(conclusion: Conclusion): Report {
  const nothing = { edits: [], notMeasured: [], probes: [], notices: [], usage: { ...NOTHING_SPENT, seconds: 0 } };
  return { version: 1, ...conclusion, blocked: false, base: null, head: null, ...nothing, drafts: null, setup: null };
}

/** snapshots -> edits -> arms -> trials -> findings. Each step goes into the report at once, so an error loses none. */
async function gate(job: Job, report: Report): Promise<Conclusion> {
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
  if (edits.length === 0) return { verdict: 'skipped', reason: 'No prompt module was edited.' };

  const { sketches, unprotected } = isDrafting(config) ? await sketchProbes(change) : { sketches: [], unprotected: [] };
  let probes = await armProbes(change, sketches);
  report.notMeasured = notMeasured(edits, probes);
  if (probes.length === 0) return { verdict: 'skipped', reason: nothingToProtect(rules.path) };
  report.probes = probes.map((armed) => pendingProbe(armed, config));
  if (probes.every(({ arms }) => arms.skip !== undefined)) return conclusionOf(report.probes);

  const lab = await openLab(job, change);
  const record = (found: readonly ProbeReport[]): void => {
    report.probes = report.probes.map((probe) => found.find(({ name }) => name === probe.name) ?? probe);
  };
  try {
    if (sketches.length > 0) {
      lab.begin('drafting', sketches.length);
      const drafts = await writeProbes(sketches, change, lab.consult);
      report.drafts = { config: configOf(drafts), unprotected };
      for (const [index, draft] of drafts.entries())
        if ('failure' in draft) present(report.probes[index]).reason = draft.failure;
      probes = await Promise.all(drafts.flatMap((draft) => ('probe' in draft ? armProbe(change, draft.probe) : [])));
    }
    record(
      await measure(
        probes.filter(({ arms }) => arms.skip === undefined),
        config,
        lab,
        job.settings.seed,
      ),
    );
    await markIntent(report.probes, sketches, lab.consult);
  } finally {
    lab.close();
    Object.assign(report.usage, lab.spent());
  }
  return conclusionOf(report.probes);
}

/** @param excused true when the run could not measure through nobody's fault */
function isBlocked({ verdict, probes, setup, notices }: Report, job: Job, excused: boolean): boolean {
  if (setup?.failOnNotice && notices.some(({ kind }) => kind !== 'config')) return true;
  const failOn = setup?.failOn ?? job.settings.overrides['fail-on'] ?? 'leak';
  const verdicts = [verdict, ...probes.flatMap((probe) => [probe, ...probe.metrics]).map((each) => each.verdict)];
  if (failOn === 'never') return false;
  if (excused) return failOn === 'inconclusive';
  if (verdicts.includes('unmeasured') || probes.some(({ metrics }) => metrics.some(({ blocks }) => blocks)))
    return true;
  return failOn === 'inconclusive' && probes.some((probe) => probe.verdict === 'inconclusive');
}

const NO_SECRETS =
  'GitHub gives no secrets to a pull request from a fork or from Dependabot, so there is no API key. ' +
  'To measure it, someone with a key can run the command below.';

/** The gate. Whatever the user can mend comes back as an `unmeasured` report, and not as an error. */
export async function check(job: Job): Promise<Report> {
  const started = job.now();
  const report = blankReport({ verdict: 'unmeasured', reason: '' });
  let excused = false;
  try {
    Object.assign(report, await gate(job, report));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const keyWithheld = error instanceof MissingKeyError && job.secretsWithheld === true;
    excused = keyWithheld || error instanceof UntrustedError;
    report.reason = keyWithheld ? NO_SECRETS : error.message;
    for (const probe of report.probes) probe.reason ||= report.reason;
  }
  report.blocked = isBlocked(report, job, excused);
  report.usage.seconds = Math.round(job.now() - started) / 1000;
  return report;
}
