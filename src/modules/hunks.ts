import { diffArrays } from 'diff';

/** A run of lines that an edit replaces. The starts count from 0; each line keeps its line ending. */
export interface Hunk {
  baseStart: number;
  headStart: number;
  removed: readonly string[];
  added: readonly string[];
}

/** Myers' diff is quadratic in the changed lines. Past this many, the changed stretch is one hunk. */
const MAX_CHANGED_LINES = 2000;

export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function oneHunk(base: readonly string[], head: readonly string[]): Hunk {
  const shorter = Math.min(base.length, head.length);
  let start = 0;
  let end = 0;
  while (start < shorter && base[start] === head[start]) start++;
  while (start + end < shorter && base.at(-1 - end) === head.at(-1 - end)) end++;
  const removed = base.slice(start, base.length - end);
  return { baseStart: start, headStart: start, removed, added: head.slice(start, head.length - end) };
}

export function hunksOf(baseText: string, headText: string): Hunk[] {
  const [base, head] = [linesOf(baseText), linesOf(headText)];
  const runs = diffArrays(base, head, { maxEditLength: MAX_CHANGED_LINES });
  if (!runs) return [oneHunk(base, head)];

  const hunks: Hunk[] = [];
  let [baseStart, headStart] = [0, 0];
  let open: Hunk | undefined;
  for (const { added, removed, value, count } of runs) {
    if (added || removed) {
      if (!open) hunks.push((open = { baseStart, headStart, removed: [], added: [] }));
      open[added ? 'added' : 'removed'] = value;
    } else {
      open = undefined;
    }
    if (!added) baseStart += count;
    if (!removed) headStart += count;
  }
  return hunks;
}

/** The base text with some of its hunks applied, given in order. */
export function applyHunks(baseText: string, hunks: readonly Hunk[]): string {
  const base = linesOf(baseText);
  let text = '';
  let next = 0;
  for (const { baseStart, removed, added } of hunks) {
    text += base.slice(next, baseStart).join('') + added.join('');
    next = baseStart + removed.length;
  }
  return text + base.slice(next).join('');
}
