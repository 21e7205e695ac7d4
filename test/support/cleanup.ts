import { AsyncLocalStorage } from 'node:async_hooks';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

type Step = () => unknown;

const shared: Step[] = [];
const own = new AsyncLocalStorage<Step[]>();
const pending = (): Step[] => own.getStore() ?? shared;

export function onCleanUp(step: Step): void {
  pending().push(step);
}

export async function cleanUp(): Promise<void> {
  for (const step of pending().splice(0).reverse()) await step();
}

/** Runs a test with a list of steps of its own, so that its clean-up leaves concurrent tests alone. */
export function withOwnCleanUp(test: () => Promise<void>): Promise<void> {
  return own.run([], () => test().finally(cleanUp));
}

export function tempFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'bleedcheck-test-')));
  onCleanUp(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
