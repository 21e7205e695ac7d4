// Keeps track of which keys of an eval are read, so that the others can be named.
import type { ReadOptions } from '../case.js';

const MAX_NAMED = 24;

export function isText(value: unknown): value is string {
  return typeof value === 'string' && value.trim() !== '';
}

export function isEmpty(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.keys(value).length === 0;
  return value === null || value === undefined || (typeof value === 'string' && !isText(value));
}

/** `expectedBehaviour`, `Expected-Behavior` and `expected_behavior` are one key. */
export function normalizeKey(name: string): string {
  return name
    .trim()
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[\s-]+/g, '_')
    .replace('behaviour', 'behavior');
}

export interface Field<Value = unknown> {
  /** Normalized. */
  key: string;
  /** As it was typed, after the names of the mappings around it. */
  name: string;
  value: Value;
}

/** The fields of a mapping that have a value and are not yet read. */
export class Fields {
  private readonly unread = new Set<Field>();

  constructor(record: Record<string, unknown>) {
    this.add(record, '');
  }

  get rest(): Field[] {
    return [...this.unread];
  }

  /** The first of these keys whose value fits. */
  find<Value>(keys: readonly string[], fits: (value: unknown) => value is Value): Field<Value> | undefined {
    return this.rest
      .filter((field): field is Field<Value> => keys.includes(field.key) && fits(field.value))
      .sort((one, other) => keys.indexOf(one.key) - keys.indexOf(other.key))[0];
  }

  take<Value>(keys: readonly string[], fits: (value: unknown) => value is Value): Field<Value> | undefined {
    const field = this.find(keys, fits);
    if (field) this.markRead(field);
    return field;
  }

  markRead(field: Field): void {
    this.unread.delete(field);
  }

  /** Puts the fields of a nested mapping in its place. */
  flatten(field: Field<Record<string, unknown>>): void {
    this.markRead(field);
    this.add(field.value, `${field.name}.`);
  }

  private add(record: Record<string, unknown>, prefix: string): void {
    for (const [name, value] of Object.entries(record)) {
      if (!isEmpty(value)) this.unread.add({ key: normalizeKey(name), name: prefix + name, value });
    }
  }
}

/** What a reader of one eval is given. */
export interface EvalReading extends ReadOptions {
  /** `file:line` of the eval. */
  place: string;
  skipField: (name: string) => void;
}

/** Names all unused fields as one item, since a report shows only the first few items. */
export function skipFields(names: ReadonlySet<string>, { skip }: ReadOptions): void {
  const listed = [...names].slice(0, MAX_NAMED).map((name) => `"${name}"`);
  const more = names.size > MAX_NAMED ? ` and ${names.size - MAX_NAMED} more` : '';
  if (names.size > 0) skip(`the field${names.size > 1 ? 's' : ''} ${listed.join(', ')}${more}`);
}
