import { createHash } from 'node:crypto';

/** The first 128 bits of the SHA-256 of the data as JSON. Stored keys depend on it. */
export function hash(data: unknown): string {
  return createHash('sha256').update(JSON.stringify(data)).digest('hex').slice(0, 32);
}
