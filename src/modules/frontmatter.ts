import { parseDocument } from 'yaml';

export interface Frontmatter {
  /** Every scalar is text. */
  fields: Readonly<Record<string, unknown>>;
  /** The text after the frontmatter. */
  body: string;
  /** Why there are no fields. It follows "Its frontmatter". */
  fault?: string;
  /** False when the file does not start with `---`. */
  present: boolean;
  /** True when more than a one-line description needed quotes, which not every agent forgives. */
  sloppy: boolean;
}

/** Far more than any real frontmatter. YAML is slow to parse, and a file can start with a rule that is never closed. */
const MAX_CHARACTERS = 64 * 1024;
const OPENING = /^---[^\S\r\n]*(?:\r\n?|\n)/;
const CLOSING = /(?:^|\r\n?|\n)---[^\S\r\n]*(?:\r\n?|\n|$)/;

export function splitFrontmatter(text: string): { yaml?: string; body: string } {
  const rest = text.slice(OPENING.exec(text)?.[0].length ?? text.length);
  const closing = CLOSING.exec(rest);
  if (!closing) return { body: text };
  const yaml = rest.slice(0, closing.index).replace(/\r\n?/g, '\n');
  return { yaml, body: rest.slice(closing.index + closing[0].length) };
}

/** The fields, or what is wrong with them. */
function parseFields(yaml: string): Record<string, unknown> | string {
  const document = parseDocument(yaml, { schema: 'failsafe', prettyErrors: false });
  const [error] = document.errors;
  if (error) {
    const line = yaml.slice(0, error.pos[0]).split('\n').length + 1;
    return error.code === 'DUPLICATE_KEY' ? `repeats a key on line ${line}` : `is not valid YAML on line ${line}`;
  }
  try {
    const fields: unknown = document.toJS();
    return typeof fields === 'object' && !Array.isArray(fields) ? { ...fields } : 'is not "key: value" lines';
  } catch {
    return 'has a value that starts with "*" and has no quotes';
  }
}

/** Agents accept `description: Use for: x`, which strict YAML does not. */
const DESCRIPTION = /^(description):[ \t]+([^\s|>].*)/gm;
/** Some accept any value without quotes, on any number of lines. */
const ANY_VALUE = /^([\w-]+):[ \t]+([^\s|>].*(?:\n[ \t]+\S.*)*)/gm;

function quoted(yaml: string, entries: RegExp): string {
  return yaml.replace(entries, (_, key: string, value: string) => {
    const words = value.replace(/\s+/g, ' ').trim();
    return `${key}: ${JSON.stringify(words.replace(/^(["'])(.*)\1$/, '$2'))}`;
  });
}

/** Reads frontmatter as leniently as agents do. */
export function readFrontmatter(text: string): Frontmatter {
  const { yaml, body } = splitFrontmatter(text);
  const nothing = { fields: {}, body, present: OPENING.test(text), sloppy: false };
  if (yaml === undefined) return { ...nothing, fault: nothing.present ? 'has no closing "---"' : 'is missing' };
  if (yaml.length > MAX_CHARACTERS) return { ...nothing, fault: `is over ${MAX_CHARACTERS / 1024} KiB` };

  const strict = parseFields(yaml);
  if (typeof strict !== 'string') return { ...nothing, fields: strict };
  const mended = parseFields(quoted(yaml, DESCRIPTION));
  if (typeof mended !== 'string') return { ...nothing, fields: mended };
  const fields = parseFields(quoted(yaml, ANY_VALUE));
  return typeof fields === 'string'
    ? { ...nothing, fault: fields.startsWith('repeats') ? fields : strict }
    : { ...nothing, fields, sloppy: true };
}
