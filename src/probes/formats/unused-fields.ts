import type { ReadOptions } from '../case.js';

const MAX_NAMED = 24;

/** Reports all unused fields in one note, since a report shows only the first few notes. */
export function skipFields(names: ReadonlySet<string>, { skip }: ReadOptions): void {
  const listed = [...names].slice(0, MAX_NAMED).map((name) => `"${name}"`);
  const more = names.size > MAX_NAMED ? ` and ${names.size - MAX_NAMED} more` : '';
  if (names.size > 0) skip(`the field${names.size > 1 ? 's' : ''} ${listed.join(', ')}${more}`);
}
