import { createHash } from 'node:crypto';

/** A name for some JSON data that changes whenever the data does. */
export function hash(data: unknown): string {
  return createHash('sha256').update(JSON.stringify(data)).digest('hex').slice(0, 32);
}
