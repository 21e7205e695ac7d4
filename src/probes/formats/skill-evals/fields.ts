// Tracks which fields of an eval have been read, so that the rest can be reported as unused.
import { isEmpty, isRecord } from '../../../data.js';
import type { ReadOptions } from '../../case.js';

/** `expectedBehaviour`, `Expected-Behavior` and `expected_behavior` are one key. */
export function toSnakeCase(name: string): string {
  return name
    .trim()
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[\s-]+/g, '_')
    .replace('behaviour', 'behavior');
}

export function listKeys(item: unknown): string[] {
  return isRecord(item) ? Object.keys(item).map(toSnakeCase) : [];
}

export interface Field<Value = unknown> {
  /** In snake case. */
  key: string;
  /** As written, prefixed with the names of its parent mappings. */
  name: string;
  value: Value;
}

/** The non-empty fields of a mapping. `take` returns one and marks it as read. */
export class Fields {
  private readonly remaining = new Set<Field>();

  constructor(record: Record<string, unknown>) {
    this.add(record, '');
  }

  get unread(): Field[] {
    return [...this.remaining];
  }

  /** The field with the earliest of these keys whose value passes `fits`. */
  find<Value>(keys: readonly string[], fits: (value: unknown) => value is Value): Field<Value> | undefined {
    return this.unread
      .filter((field): field is Field<Value> => keys.includes(field.key) && fits(field.value))
      .sort((one, other) => keys.indexOf(one.key) - keys.indexOf(other.key))[0];
  }

  take<Value>(keys: readonly string[], fits: (value: unknown) => value is Value): Field<Value> | undefined {
    const field = this.find(keys, fits);
    if (field) this.markRead(field);
    return field;
  }

  markRead(field: Field): void {
    this.remaining.delete(field);
  }

  /** Replaces a nested mapping by its fields. */
  flatten(field: Field<Record<string, unknown>>): void {
    this.markRead(field);
    this.add(field.value, `${field.name}.`);
  }

  private add(record: Record<string, unknown>, prefix: string): void {
    for (const [name, value] of Object.entries(record)) {
      if (!isEmpty(value)) this.remaining.add({ key: toSnakeCase(name), name: prefix + name, value });
    }
  }
}

export interface EvalContext extends ReadOptions {
  /** `file:line` of the eval. */
  place: string;
  skipField: (name: string) => void;
}
