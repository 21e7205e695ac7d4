// Small functions on text, and on parsed data of unknown shape.

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isText(value: unknown): value is string {
  return typeof value === 'string' && value.trim() !== '';
}

export function isEmpty(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.keys(value).length === 0;
  return value === null || value === undefined || (typeof value === 'string' && !isText(value));
}

export function toText(value: unknown): string {
  return typeof value === 'string' ? value : value === null || value === undefined ? '' : JSON.stringify(value);
}

/** Ignores inherited properties, so that a template cannot reach a function. */
export function readProperty(target: unknown, key: unknown): unknown {
  const holder = Object(target) as Record<string, unknown>;
  return Object.hasOwn(holder, String(key)) ? holder[String(key)] : undefined;
}

export function normaliseNewlines(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

/** Undefined if `read` throws. */
export function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function parseJson(text: string): unknown {
  return attempt((): unknown => JSON.parse(text));
}
