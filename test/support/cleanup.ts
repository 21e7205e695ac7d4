import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const pending: (() => unknown)[] = [];

export function onCleanUp(step: () => unknown): void {
  pending.push(step);
}

export async function cleanUp(): Promise<void> {
  for (const step of pending.splice(0).reverse()) await step();
}

export function tempFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'bleedcheck-test-')));
  onCleanUp(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
