// Finds a named value in a reply, in the layouts that models use for one.
import { findJsonValues } from './json-reply.js';
import { type Kind, type Value, parseValue } from './values.js';

/** Longer than any name or value. It limits the work on a hostile line. */
const MAX_LINE = 2000;

/** Case, emphasis, emoji and spacing do not count, so `cv_match` finds "**CV match**". */
function normaliseName(name: string): string {
  return name.toLowerCase().replace(/^[\s#>*_-]*\d+[.)]\s|\([^()]*\)|[^\p{L}\p{N}]/gu, '');
}

/** A value may have a remark after it, as in "4/5 (a good fit)" or "Apply, since ...". */
function parseLeadingValue(raw: string, kind: Kind): Value {
  const text = raw.replace(/[*`]|\p{Extended_Pictographic}|\uFE0F/gu, '').trim();
  const [lead] = text.split(/\s+[-–—(]\s*(?![\s\d])|[,;.:!]\s+|\s*[(（，。]/, 1);
  return parseValue(text, kind) ?? parseValue(lead, kind);
}

function splitCells(line: string | undefined): string[] {
  return line?.includes('|')
    ? line
        .trim()
        .replace(/^\||\|$/g, '')
        .split(/(?<!\\)\|/)
    : [];
}

/** Texts that may be the key's value: the cells after it in a row, the cell below it in a header, or after a colon. */
function findCandidates(lines: readonly string[], index: number, key: string): string[] {
  const line = lines[index] ?? '';
  const cells = splitCells(line);
  const column = cells.findIndex((cell) => normaliseName(cell) === key);
  if (column === -1) {
    return line.split(/[|;]|\.\s/).flatMap((part) => {
      const colon = part.search(/[:=：]/);
      return colon !== -1 && normaliseName(part.slice(0, colon)) === key ? part.slice(colon + 1) : [];
    });
  }
  if (!/^[\s|:-]*-[\s|:-]*$/.test(lines[index + 1] ?? '')) return cells.slice(column + 1);
  // A column with several rows has no one value.
  return splitCells(lines[index + 3]).length > 0 ? [] : splitCells(lines[index + 2]).slice(column, column + 1);
}

/** If the reply gives the name several values, the last one counts. */
export function findField(text: string, name: string, kind: Kind): Value {
  const key = normaliseName(name) || name;
  const inJson = findJsonValues(text)
    .flatMap((root) => (typeof root === 'object' && root !== null ? Object.entries(root) : []))
    .findLast(([own]) => normaliseName(own) === key);
  if (inJson) return parseValue(inJson[1], kind);

  const lines = text.split('\n').map((line) => line.slice(0, MAX_LINE));
  for (let index = lines.length - 1; index >= 0; index--) {
    // In a row, the first cell with a number is the score, even if it is off the scale.
    const raw = findCandidates(lines, index, key).filter((cell) => kind.type !== 'score' || /^[^\p{L}]*\d/u.test(cell));
    const scored =
      kind.type === 'score' ? raw.filter((cell) => kind.scale[1] === 100 || !cell.includes('%')).slice(0, 1) : raw;
    const values = scored.map((cell) => parseLeadingValue(cell, kind));
    const value = values.find((each) => each !== null);
    if (value !== undefined || (kind.type === 'score' && values.length > 0)) return value ?? null;
  }
  return null;
}
