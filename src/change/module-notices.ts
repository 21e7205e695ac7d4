import type { SnapshotChange } from '../arms/focal.js';
import { findAgents } from '../arms/module-files.js';
import { findBrokenLinks, compareLosses, type Loss } from '../arms/notices.js';
import type { Config } from '../config/schema.js';
import { byText } from '../modules/find.js';
import { guardrailNotices } from '../pressure/notices.js';
import { resolveLinks } from '../repo/links.js';
import type { Notice } from '../report/report.js';

const MAX_WARNINGS = 5;

/** Warnings for faults in the files. A full catalog is not one: it gets a notice only when a change makes it worse. */
export function listWarnings(losses: readonly Loss[]): string[] {
  const faults = losses
    .filter(({ kind }) => kind === 'unloadable' || kind === 'broken-link')
    .map(({ path, message }) => `${path}: ${message}`)
    .sort(byText);
  const rest = faults.length > MAX_WARNINGS ? [`${faults.length - MAX_WARNINGS} more modules have such faults.`] : [];
  return [...faults.slice(0, MAX_WARNINGS), ...rest];
}

/** Notices for what the change made worse under any of the repository's agents, and warnings for older faults. */
export async function moduleNotices(
  change: SnapshotChange,
  config: Config,
): Promise<{ notices: Notice[]; warnings: string[] }> {
  const { base, head, edits } = change;
  const nothing = { notices: [], warnings: [] };
  if (edits.length === 0 && (await resolveLinks(head)).broken.length === 0) return nothing;
  const agents = await findAgents(config, [head]);
  if (edits.length === 0) {
    // A new symlink that leads nowhere edits no module, and is still worth a notice.
    const [before, after] = await Promise.all([
      findBrokenLinks(base, config, agents),
      findBrokenLinks(head, config, agents),
    ]);
    if (after.every(({ path }) => before.some((old) => old.path === path))) return nothing;
  }
  const { worse, preexisting } = await compareLosses(change, config, agents);
  const notices = [...worse, ...(await guardrailNotices(edits))].map(({ path, kind, message }) => ({
    path,
    kind,
    message,
  }));
  return { notices: notices.sort((one, other) => byText(one.path, other.path)), warnings: listWarnings(preexisting) };
}
