// Parts a change into what a probe holds at base, and what it tests.
import { splitModuleName } from '../config/values.js';
import { type Edit, createEdit } from '../modules/edits.js';
import { type Module, moduleAt } from '../modules/find.js';
import { holdSections } from '../modules/section-hold.js';
import { parseBlocks, headingsNamed } from '../modules/sections.js';
import { overlay, type Snapshot, textBlob } from '../repo/snapshot.js';
import { type FileChange, reverting } from './revert.js';

export interface Comparison {
  base: Snapshot;
  head: Snapshot;
  edits: readonly Edit[];
}

export interface Parted {
  /** Head, with the focal modules as they were at base. */
  held: Snapshot;
  /** Where the focal modules are kept, at base and in `held`. */
  focalPaths: string[];
  /** True when base has none of them. */
  focalIsNew: boolean;
  /** Edits to the focal modules: intended, so held back. */
  focalEdits: Edit[];
  /** The rest. For a file with a focal section, that is the edit to its other sections. */
  others: Edit[];
}

/** What is left of an edit once its focal sections are put back. Its hunks still count the lines of head. */
async function outsideSections(edit: Edit, headings: readonly string[]): Promise<{ text: string; rest?: Edit }> {
  const { path, before, after } = edit;
  const [base = '', head = ''] = await Promise.all([before?.blob.text(), after?.blob.text()]);
  const { text, headLine } = await holdSections(base, head, headings);
  const module = after ?? before;
  const rest = module && (await createEdit(path, before, { ...module, blob: textBlob(text, module.blob) }));
  return {
    text,
    rest: rest && { ...rest, hunks: rest.hunks.map((hunk) => ({ ...hunk, headStart: headLine(hunk.headStart) })) },
  };
}

/** @param follows true for a renamed module that the agent finds under its new path, and so has to stay there */
export async function partEdits(
  { base, head, edits }: Comparison,
  names: readonly string[],
  follows: (renamed: Module) => boolean,
): Promise<Parted> {
  const focal = await Promise.all(
    names.map(splitModuleName).map(async ({ path, heading }) => {
      const module = await moduleAt(base, path);
      const blocks = module && heading !== undefined ? await parseBlocks(await module.blob.text()) : undefined;
      const isNew = !module || (blocks !== undefined && headingsNamed(blocks, heading ?? '').length === 0);
      return { name: path, path: module?.path, heading, isNew };
    }),
  );
  const changes: FileChange[] = [];
  const focalPaths = focal.flatMap(({ path }) => path ?? []);
  const [focalEdits, others]: [Edit[], Edit[]] = [[], []];

  for (const edit of edits) {
    const { before, after } = edit;
    const own = focal.filter(({ name, path }) => (before ? before.path === path : after?.names.includes(name)));
    const headings = own.flatMap(({ heading }) => heading ?? []);
    const stays = before && after && before.path !== after.path && follows(after);
    if (own.length === 0) {
      others.push(edit);
    } else if (headings.length < own.length) {
      focalEdits.push(edit);
      changes.push(...(stays ? [[after.path, before.blob] as const] : reverting(edit, base)));
      if (stays) focalPaths.push(after.path);
    } else {
      const { text, rest } = await outsideSections(edit, headings);
      if (text !== (await after?.blob.text())) focalEdits.push(edit);
      if (rest) others.push(rest);
      changes.push(...(after ? [] : reverting(edit, base)), [edit.path, textBlob(text, (after ?? before)?.blob)]);
      focalPaths.push(edit.path);
    }
  }
  const focalIsNew = focal.length > 0 && focal.every(({ isNew }) => isNew);
  return { held: overlay(head, changes), focalPaths, focalIsNew, focalEdits, others };
}
