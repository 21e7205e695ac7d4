// Real payloads, as GitHub sent them, from @octokit/webhooks-examples.
import { createRequire } from 'node:module';

export type Payload = Record<string, unknown> & { action?: string };

const events = createRequire(import.meta.url)('@octokit/webhooks-examples') as { name: string; examples: Payload[] }[];

const originalsOf = (event: string): Payload[] => events.find(({ name }) => name === event)?.examples ?? [];

export function examplesOf(event: string): Payload[] {
  return structuredClone(originalsOf(event));
}

/** Sets fields at any depth, and keeps the others. */
export function merged<Base extends object>(base: Base, changes: object): Base {
  const isObject = (value: unknown): value is object =>
    typeof value === 'object' && value !== null && !Array.isArray(value);
  const entries = Object.entries(changes).map(([key, value]: [string, unknown]) => {
    const old: unknown = Reflect.get(base, key);
    return [key, isObject(old) && isObject(value) ? merged(old, value) : value];
  });
  return { ...base, ...(Object.fromEntries(entries) as object) };
}

export function payloadOf(event: string, changes: object = {}): Payload {
  return merged(structuredClone(originalsOf(event)[0] ?? {}), changes);
}
