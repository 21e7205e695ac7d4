// Whether a check's result fails the job.
import { UntrustedError } from '../change/trust.js';
import type { FailOn } from '../config/choices.js';
import { MissingKeyError } from '../models/failure.js';
import { failingNotices } from '../report/notices.js';
import type { Report } from '../report/report.js';
import type { Job } from '../run/job.js';

export const NO_SECRETS =
  'GitHub gives no secrets to a pull request from a fork or from Dependabot, so there is no API key.';

export function isKeyWithheld(error: unknown, job: Job): boolean {
  return error instanceof MissingKeyError && job.secretsWithheld === true;
}

/** True when the error comes from GitHub's limits on forks, and not from a mistake. */
export function isExcused(error: unknown, job: Job): boolean {
  return isKeyWithheld(error, job) || error instanceof UntrustedError;
}

/** @param excused the names of the probes that are excused, or `all` for the whole run */
export function decideBlocking(report: Report, job: Job, excused: readonly string[] | 'all' = []): Report {
  return {
    ...report,
    blocked: isBlocked(report, report.setup?.failOn ?? job.settings.overrides['fail-on'] ?? 'leak', excused),
  };
}

function isBlocked(report: Report, failOn: FailOn, excused: readonly string[] | 'all'): boolean {
  const { verdict, probes, ruling } = report;
  if (ruling?.kind === 'accepted') return false;
  if (failingNotices(report).length > 0) return true;
  if (failOn === 'never') return false;
  if (excused === 'all') return failOn === 'inconclusive';
  if (probes.some((probe) => probe.blocks || (probe.verdict === 'unmeasured' && !excused.includes(probe.name))))
    return true;
  // Such as a filter that got weaker, or a run that failed before it had probes.
  if (['leak', 'unmeasured'].includes(verdict) && !probes.some((probe) => probe.verdict === verdict)) return true;
  const isOpen = excused.length > 0 || [report, ...probes].some((each) => each.verdict === 'inconclusive');
  return failOn === 'inconclusive' && isOpen;
}

/** Whether a required check would fail, even under `fail-on: never`. A probe that was not measured does not count. */
export function wouldBlock(report: Report): boolean {
  const unmeasured = report.probes.flatMap(({ name, verdict }) => (verdict === 'unmeasured' ? name : []));
  const failOn = report.setup?.failOn === 'inconclusive' && unmeasured.length === 0 ? 'inconclusive' : 'leak';
  return isBlocked(report, failOn, unmeasured);
}
