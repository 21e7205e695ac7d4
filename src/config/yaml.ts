import { type Document, isMap, isNode, isPair, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type * as z from 'zod';
import { messageOf, UserError } from '../errors.js';
import { validate } from './issues.js';

export interface Located<T> {
  value: T;
  /** `file:line` of the value at this path, for later messages. */
  where: (...path: PropertyKey[]) => string;
}

const SYNTAX_FIXES: Record<string, string> = {
  DUPLICATE_KEY: 'Remove one of the two.',
  TAB_AS_INDENT: 'Indent with spaces.',
  BAD_DQ_ESCAPE: 'Use single quotes around text with backslashes.',
  MULTIPLE_DOCS: 'Remove the "---" line.',
};

/** What copying from a web page or a chat leaves behind, and an editor does not show. */
function pasteFix(text: string, line: number): string | undefined {
  if (/^```/m.test(text)) return 'Remove the ``` lines.';
  return text.split('\n')[line - 1]?.includes('\u00A0')
    ? 'This line has a non-breaking space: type it again.'
    : undefined;
}

/** Keys whose values are names or prose: `id: 007` and `input: 1.50` mean what was typed, not a number. */
const TEXT_KEYS = new Set(['id', 'input', 'name', 'text']);

function keepTextAsTyped(document: Document): void {
  visit(document, {
    Pair(_, { key, value }, ancestors) {
      const holdsNumbers = ancestors.some(
        (node) => isPair(node) && ['params', 'price', 'vars'].includes(String(node.key)),
      );
      if (holdsNumbers || !TEXT_KEYS.has(String(key))) return;
      if (isScalar(value) && value.value !== null) value.value = value.source;
    },
  });
}

function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair ? pair.key : node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
  }
  return offset;
}

function keyName(path: readonly PropertyKey[]): string {
  const name = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`)).join('');
  if (name === '') return 'The file';
  return name.startsWith('.') ? name.slice(1) : `Item ${name}`;
}

/** Reads YAML (and so JSON) against a schema. Every fault is reported with its file and line. */
export function readYaml<Schema extends z.ZodType>(
  file: string,
  text: string,
  schema: Schema,
): Located<z.output<Schema>> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  const where = (...path: PropertyKey[]): string => at(offsetOf(document, path));

  const [syntax] = document.errors;
  if (syntax) {
    const fix =
      pasteFix(text, lineCounter.linePos(syntax.pos[0]).line) ??
      SYNTAX_FIXES[syntax.code] ??
      'Check the indentation, and put quotes around text that holds ": " or "#".';
    throw new UserError(`${at(syntax.pos[0])}: This is not valid YAML (${syntax.message}). ${fix}`);
  }
  let data: unknown;
  try {
    keepTextAsTyped(document);
    data = document.toJS();
  } catch (error) {
    throw new UserError(`${file}: This is not valid YAML (${messageOf(error)}). Quote text that starts with "*".`);
  }
  const value = validate(schema, data, ({ path, key, message }) => {
    const place = key === undefined ? where(...path) : where(...path, key);
    return new UserError(`${place}: ${keyName(path)} ${message}`);
  });
  return { value, where };
}
