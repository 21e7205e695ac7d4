// CSV and TSV, as spreadsheets save them. With `__expected` columns, they are promptfoo's.
import { CsvError, type Options, parse } from 'csv-parse/sync';
import { MAX_CASES } from '../../config/cases.js';
import { UserError } from '../../errors.js';
import type { FoundCase, Reading } from '../case.js';
import { inputNames, inputRule, keyOf } from '../case-input.js';
import { checksOfCell, defaultChecks } from './promptfoo.js';

/** With the first, each line is one cell: a lone column needs no quotes around its commas. */
const DELIMITERS = ['\0', ',', ';', '\t', '|'];
/** A title and a few notes may stand above the header. */
const MAX_HEADER_ROW = 20;
const MAX_COLUMNS = 1000;
const EXPECTED = /^__expected\d*$/;

interface Row {
  line: number;
  cells: string[];
}

/** The rows that are not empty, up to `most`. */
function rowsOf(text: string, delimiter: string, most: number): { rows: Row[]; brokenAt?: number; full?: boolean } {
  const rows: Row[] = [];
  let line = 1;
  const options: Options = {
    delimiter,
    record_delimiter: '\n',
    relax_quotes: true,
    relax_column_count: true,
    skip_empty_lines: true,
    ltrim: delimiter !== '\t',
    to: most,
    on_record: (record, { lines }) => {
      const cells = record.map((cell) => cell.trim());
      const isEmpty = cells.every((cell) => cell === '');
      if (!isEmpty) rows.push({ line: lines - record.join('').split('\n').length + 1, cells });
      line = lines + 1;
      return record;
    },
  };
  try {
    const { length } = parse(text, options);
    return { rows, full: length === most };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return { rows, brokenAt: line };
  }
}

/** The delimiter under which some row names an input, and has the most cells. */
function headerOf(text: string, wanted: string | undefined): { delimiter: string; header?: Row } {
  const names = inputNames(wanted);
  const isHeader = ({ cells }: Row): boolean =>
    cells.map(keyOf).some((key) => names.includes(key) || EXPECTED.test(key));
  const widest = (rows: readonly Row[]): Row | undefined =>
    rows.toSorted((one, other) => other.cells.length - one.cells.length)[0];
  const tries = DELIMITERS.map((delimiter) => {
    const { rows } = rowsOf(text, delimiter, MAX_HEADER_ROW);
    const named = rows.find(isHeader);
    const header = named ?? widest(rows.slice(0, 3));
    return { delimiter, header, rank: (named ? MAX_COLUMNS : 0) + (header?.cells.length ?? 0) };
  });
  return tries.reduce((best, one) => (one.rank > best.rank ? one : best));
}

export function casesInTable(file: string, content: string, reading: Reading): FoundCase[] {
  // Excel's line of settings and a pasted code fence are blanked, so that the lines are still counted right.
  const text = content
    .replace(/\r\n?/g, '\n')
    .replace(/^"?sep=.*/i, '')
    .replace(/^```.*(\n[^]*\n)```\s*$/, '$1');
  const { delimiter, header } = headerOf(text, reading.input);
  if (!header) return [];
  const place = `${file}:${header.line}`;
  if (header.cells.length > MAX_COLUMNS)
    throw new UserError(`${place}: A table may have ${MAX_COLUMNS} columns at most.`);
  const keys = header.cells.map(keyOf);
  const fields = header.cells.filter((name) => name !== '' && !name.startsWith('__'));
  const anyName = keys.some((key) => EXPECTED.test(key));
  const names = anyName && reading.input === undefined ? fields.filter((name) => keyOf(name) !== 'id') : fields;
  const { used, inputOf } = inputRule({ names, noun: 'column', place, anyName }, reading.input);
  const repeated = ['id', ...used].find((key) => keys.indexOf(key) !== keys.lastIndexOf(key));
  if (repeated !== undefined) throw new UserError(`${place}: Two columns are named "${repeated}". Rename one.`);
  for (const name of header.cells) {
    if (!['', 'id', '__description', ...used].includes(keyOf(name)) && !EXPECTED.test(keyOf(name)))
      reading.skip(`the column "${name}"`);
  }

  const { rows, brokenAt, full } = rowsOf(text, delimiter, 2 * MAX_CASES);
  if (brokenAt !== undefined)
    throw new UserError(`${file}:${brokenAt}: A quote opens here and never closes. Close it, or double it.`);
  if (full)
    throw new UserError(
      `${file}: A probe may have ${MAX_CASES} cases at most, and a table twice as many rows. Split it.`,
    );
  return rows
    .filter(({ line, cells }) => line > header.line && cells.map(keyOf).join() !== keys.join())
    .map(({ line, cells }) => {
      const here = `${file}:${line}`;
      if (cells.slice(keys.findLastIndex(Boolean) + 1).some(Boolean))
        throw new UserError(
          `${here}: This row has more cells than the header. Put quotes around text that holds "${delimiter}".`,
        );
      const valueOf = (key: string): string => cells[keys.indexOf(key)] ?? '';
      const checks = cells.flatMap((cell, column) =>
        cell !== '' && EXPECTED.test(keys[column] ?? '') ? checksOfCell(cell, here, reading) : [],
      );
      return {
        place: here,
        id: valueOf('id') || undefined,
        input: inputOf(valueOf),
        checks: [...defaultChecks(here, reading), ...checks],
      };
    });
}
