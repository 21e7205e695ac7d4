import { pressureSettings } from '../config/pressure.js';
import { isDrafting } from '../config/schema.js';
import { UserError } from '../errors.js';
import { MissingKeyError } from '../models/connect.js';
import { editReport } from '../report/edits.js';
import { failingNotices } from '../report/notices.js';
import { conclusionOf, nothingToProtect } from '../report/reasons.js';
import type { Conclusion, Report } from '../report/report.js';
import { draftInto, markIntent, sketchProbes } from './drafts.js';
import { pendingProbe } from './findings.js';
import type { Job } from './job.js';
import { NOTHING_SPENT, openLab } from './lab.js';
import { measure } from './measure.js';
import { armProbes, notMeasured, readChange } from './prepare.js';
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
async function gate(job: Job, report: Report, scope: Scope): Promise<Conclusion> {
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
  const probes = [
    ...(ordinary ? await armProbes(change, drafting?.sketches) : []),
    ...(suite ? await suite.armScenarios(suite.spec, change) : []),
  ];
  report.notMeasured = notMeasured(edits, probes);
  report.probes = probes.map((armed) => pendingProbe(armed, config));
  report.digest = await editsDigest(change, probes, report);
  if (await applyRuling(job, report)) return { verdict: report.verdict, reason: report.reason };
  if (edits.length === 0) return { verdict: 'skipped', reason: 'No prompt module was edited.' };
  if (probes.length === 0) return { verdict: 'skipped', reason: nothingToProtect(rules.path) };

  if (probes.some(({ arms }) => arms.skip === undefined)) {
    const lab = await openLab(job, change);
    try {
      const ready = drafting ? await draftInto(report, drafting, change, lab) : probes;
      const measured = await measure(
        ready.filter(({ arms }) => arms.skip === undefined),
        config,
        lab,
        job.settings.seed,
      );
      report.probes = report.probes.map((probe) => measured.find(({ name }) => name === probe.name) ?? probe);
      await markIntent(report.probes, drafting?.sketches ?? [], lab.consult);
    } finally {
      lab.close();
      Object.assign(report.usage, lab.spent());
    }
  }
  const conclusion = conclusionOf(report.probes);
  return suite ? suite.withChecklist(report, conclusion, suite.spec, change) : conclusion;
}

/** @param excused true when the run could not measure through nobody's fault */
function isBlocked(report: Report, job: Job, excused: boolean): boolean {
  const { verdict, probes, setup, ruling } = report;
  const failOn = setup?.failOn ?? job.settings.overrides['fail-on'] ?? 'leak';
  if (ruling?.kind === 'accepted') return false;
  if (failingNotices(report).length > 0) return true;
  if (failOn === 'never') return false;
  if (excused) return failOn === 'inconclusive';
  if (verdict === 'unmeasured' || probes.some((probe) => probe.blocks || probe.verdict === 'unmeasured')) return true;
  // A filter that got weaker is a leak of no probe.
  if (verdict === 'leak' && !probes.some((probe) => probe.verdict === 'leak')) return true;
  return failOn === 'inconclusive' && [report, ...probes].some((each) => each.verdict === 'inconclusive');
}

const NO_SECRETS = 'GitHub gives no secrets to a pull request from a fork or from Dependabot, so there is no API key.';

/** The gate. Whatever the user can mend comes back as an `unmeasured` report, and not as an error. */
export async function check(job: Job, scope: Scope = 'all'): Promise<Report> {
  const started = job.now();
  const report = blankReport({ verdict: 'unmeasured', reason: '' });
  let excused = false;
  try {
    Object.assign(report, await gate(job, report, scope));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const keyWithheld = error instanceof MissingKeyError && job.secretsWithheld === true;
    excused = keyWithheld || error instanceof UntrustedError;
    if (report.setup) report.setup.keyWithheld = keyWithheld;
    report.reason = keyWithheld ? NO_SECRETS : error.message;
    for (const probe of report.probes) probe.reason ||= report.reason;
  }
  report.blocked = isBlocked(report, job, excused);
  report.usage.seconds = Math.round(job.now() - started) / 1000;
  return report;
}
