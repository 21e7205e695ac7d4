import type { Notice, Report } from './report.js';
import { code, count, formatList } from './words.js';

/** What stops a module from loading comes before what trims it. */
const GRAVEST_FIRST: readonly Notice['kind'][] = [
  'config',
  'guardrail',
  'unloadable',
  'shadowed',
  'evicted',
  'cut',
  'broken-link',
  'shortened',
];

/** One line for each message, since a new skill can shorten a hundred others in the same way. */
export function noticeLines(notices: readonly Notice[]): string[] {
  const paths = new Map<string, string[]>();
  const ordered = notices.toSorted((one, other) => GRAVEST_FIRST.indexOf(one.kind) - GRAVEST_FIRST.indexOf(other.kind));
  for (const { path, message } of ordered) if (!paths.get(message)?.push(path)) paths.set(message, [path]);
  return [...paths].map(
    ([message, own]) => `${own.length > 1 ? 'Each of ' : ''}${formatList(own.map(code))}: ${message}`,
  );
}

export function failingNotices({ notices, setup }: Pick<Report, 'notices' | 'setup'>): Notice[] {
  return setup?.failOnNotice ? notices.filter(({ kind }) => kind !== 'config') : [];
}

/** Says so when notices fail the job, since the verdict alone would not explain it. */
export function noticeBlock(report: Pick<Report, 'notices' | 'setup'>): string {
  const failing = failingNotices(report).length;
  return failing > 0 ? `This fails with ${count(failing, 'notice')}, since ${code('fail-on-notice')} is set.` : '';
}
