// Which of the non-focal edits make the arms differ.
import type { Composition } from '../compose/composition.js';
import type { Edit } from '../modules/edits.js';

type Prompted = Pick<Composition, 'prompt'>;

/** A builder is run once more for each edit, to see which ones it loads, up to this many. */
const MAX_EDITS_TRACED = 6;

export function samePrompt(one: Prompted, other: Prompted): boolean {
  return JSON.stringify(one.prompt) === JSON.stringify(other.prompt);
}

/** @param places for a module that is composed under its old path, that path */
export function editsShown(
  edits: readonly Edit[],
  [before, after]: readonly Composition[],
  places: ReadonlyMap<string, string>,
): Edit[] {
  const shown = edits.filter(
    ({ path, before: old }) => before?.parts?.get(old?.path ?? path) !== after?.parts?.get(places.get(path) ?? path),
  );
  // With no module's text changed, it is their order or their place that differs.
  return shown.length > 0 ? shown : edits.filter(({ hunks, status }) => status === 'renamed' || hunks.length === 0);
}

/** For a prompt that is built in code, where only leaving an edit out can tell. */
export async function editsNeeded(
  edits: readonly Edit[],
  head: Prompted,
  without: (edit: Edit) => Promise<Prompted>,
): Promise<Edit[]> {
  if (edits.length > MAX_EDITS_TRACED) return [...edits];
  const needed = [];
  for (const edit of edits) {
    // A builder that fails without an edit needs it.
    const rest = await without(edit).catch(() => undefined);
    if (!rest || !samePrompt(rest, head)) needed.push(edit);
  }
  return needed;
}
