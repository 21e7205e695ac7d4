// A result that stands in for a measurement, because someone with write access said so.
import { digestOf } from '../models/digest.js';
import type { Edit } from '../modules/edits.js';
import { diffExactLines, linesOf } from '../modules/hunks.js';
import { changedPaths } from '../repo/snapshot.js';
import { failingNotices } from '../report/notices.js';
import type { ProbeReport, Report } from '../report/report.js';
import type { Job } from './job.js';
import type { ArmedProbe, Change } from './prepare.js';

/** Line numbers are left out, since a rebase moves them. The line before a hunk tells where it is: git would not rebase over a change to that. */
async function contentOf({ path, status, before, after, hunks }: Edit): Promise<string> {
  const [base = '', head = ''] = await Promise.all([before?.blob.text(), after?.blob.text()]);
  const lines = linesOf(base);
  // Comments store the digest, so it rests on the exact diff. `hunks` differs from that only at a missing final newline.
  const exact = [base, head].every((text) => text === '' || text.endsWith('\n')) ? hunks : diffExactLines(base, head);
  const links = hunks.length === 0 ? after?.names : undefined;
  return JSON.stringify([
    path,
    status,
    before?.path,
    links,
    exact.map(({ baseStart, removed, added }) => [lines[baseStart - 1], removed, added]),
  ]);
}

/** A name for all that a result speaks of. It changes with any non-focal edit, and not with a rebase or a focal edit. */
export async function editsDigest(
  { base, head, config }: Change,
  probes: readonly ArmedProbe[],
  report: Report,
): Promise<string> {
  const edits = await Promise.all(probes.flatMap(({ arms }) => [...arms.testedEdits, ...arms.leftOut]).map(contentOf));
  // A command may read any file.
  const runsCode =
    config.provider === 'command' ||
    config.pressure?.filter !== undefined ||
    probes.some(({ arms: { recipe } }) => typeof recipe.compose === 'object' && 'command' in recipe.compose);
  const others = runsCode
    ? changedPaths(base, head).filter((path) => !report.edits.some((edit) => edit.path === path))
    : [];
  const notices = failingNotices(report).map(({ path, kind }) => [path, kind]);
  return digestOf([[...new Set(edits)].sort(), others.sort().map((path) => [path, head.files.get(path)?.id]), notices]);
}

/** Puts an earlier result into the report, if one holds. A measurement holds only if it had every probe that is now open. */
export async function applyRuling({ recall }: Job, report: Report): Promise<boolean> {
  const open = report.probes.filter(({ verdict }) => verdict !== 'skipped');
  if (report.digest === null || report.edits.length + failingNotices(report).length === 0) return false;
  const recalled = await recall?.(report.digest);
  if (!recalled) return false;
  const { ruling, verdict, reason, probes } = recalled;
  const earlier = ({ name }: ProbeReport): (typeof probes)[number] | undefined =>
    probes.find((probe) => probe.name === name);
  if (ruling.kind === 'measured' && !open.every(earlier)) return false;
  for (const probe of open)
    Object.assign(probe, earlier(probe) ?? { verdict: 'skipped' }, { reason: 'It was not measured again.' });
  Object.assign(report, { ruling, verdict, reason });
  return true;
}
