// The past commits that edit a module, by today's config.
import { filesRead, listComposeSpecs, modulePatterns } from '../arms/module-files.js';
import { type Change, withSides } from '../change/change.js';
import { readConfig } from '../change/config.js';
import type { Settings } from '../config/settings.js';
import { ignoreUserError, present } from '../errors.js';
import { modelName } from '../models/choice.js';
import { canBePulledIn } from '../modules/file-kinds.js';
import { createMatcher } from '../modules/find.js';
import { type CommitInfo, walkHistory } from '../repo/history.js';
import type { GitObjects } from '../repo/objects.js';
import { code, formatList } from '../report/words.js';
import type { Run } from '../run/run.js';

/** The config as it is now, and the commit whose past is read. */
export interface Present {
  /** Its base and head are the same files: those that hold the config. */
  change: Change;
  objects: GitObjects;
  tip: string;
}

export interface PastChange extends CommitInfo {
  change: Change;
}

export async function readPresent(run: Run): Promise<Present> {
  const read = await run.readChange();
  const objects = present(run.sources?.objects);
  const { trusted, head } = read;
  const from = trusted.from === 'base' ? (head.commit === null ? 'disk' : 'head') : trusted.from;
  const change = (run.change = { ...read, trusted: { ...trusted, from } });
  return { change, objects, tip: head.commit ?? (await objects.git.requireHead()) };
}

/** What a look at the commits since `start` leaves out. */
export async function noteUnseen(
  { change, objects, tip }: Present,
  start: string,
  settings: Settings,
): Promise<string[]> {
  const [then, now] = await Promise.all([objects.snapshot(start), objects.snapshot(tip)]);
  const uncommitted = (await withSides(change, now, change.head)).edits.map(({ path }) => code(path));
  const old = then.files.has(change.trusted.path) ? await readConfig(then, settings).catch(ignoreUserError) : undefined;
  const [from, to] = [old && modelName(old.value), modelName(change.config)];
  return [
    ...(uncommitted.length > 0 ? [`Edits that are not committed are left out: ${formatList(uncommitted)}.`] : []),
    ...(from !== undefined && from !== to
      ? [`The model was ${code(from)} at the start. Every trial runs on today's, so that change is not measured.`]
      : []),
  ];
}

/** A quick test that most commits fail, so that their files need not be read. */
async function createFilter({ config, head }: Change): Promise<(path: string) => boolean> {
  if (listComposeSpecs(config).some((spec) => typeof spec === 'object' && 'template' in spec)) return () => true;
  const isModule = createMatcher([...modulePatterns(config), ...(await filesRead(config, head, head))]);
  return (path) => canBePulledIn(path) || isModule(path);
}

/**
 * Newest first.
 * @param start only the commits after this one are read
 * @returns `reached`, the oldest commit that was looked at
 */
export async function listPastChanges(
  { change: today, objects, tip }: Present,
  start: string | undefined,
  most = Infinity,
): Promise<{ changes: PastChange[]; reached: string }> {
  const walk = walkHistory(objects, tip, start, await createFilter(today));
  const changes: PastChange[] = [];
  for (;;) {
    const step = await walk.next();
    if (step.done) return { changes, reached: step.value };
    const { before, after, ...info } = step.value;
    const change = await withSides(today, before, after);
    if (change.edits.length > 0) changes.push({ ...info, change });
    if (changes.length >= most) return { changes, reached: present(before.commit ?? undefined) };
  }
}
