// Puts rewordings into a file's text, a snapshot or the work tree.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage, present, UserError } from '../errors.js';
import { splitLines } from '../modules/hunks.js';
import { overlay, type Snapshot, textBlob } from '../repo/snapshot.js';
import type { Rewording } from '../report/report.js';

/** The new lines get the line endings of those that they replace. */
function replaceLines(content: string, changes: readonly Rewording[]): string {
  const lines = splitLines(content);
  const newline = content.includes('\r\n') ? '\r\n' : '\n';
  for (const {
    lines: [first, last],
    text,
  } of changes.toSorted((one, other) => other.lines[0] - one.lines[0])) {
    const ending = /\r?\n$/.exec(lines[last - 1] ?? '')?.[0] ?? '';
    lines.splice(first - 1, last - first + 1, text.replaceAll('\n', ending || newline) + ending);
  }
  return lines.join('');
}

function groupByPath(changes: readonly Rewording[]): [string, Rewording[]][] {
  const paths = new Set(changes.map(({ path }) => path));
  return [...paths].map((path) => [path, changes.filter((change) => change.path === path)]);
}

export async function applyToSnapshot(head: Snapshot, changes: readonly Rewording[]): Promise<Snapshot> {
  const files = groupByPath(changes).map(async ([path, own]) => {
    const blob = present(head.files.get(path));
    return [path, textBlob(replaceLines(await blob.text(), own), blob)] as const;
  });
  return overlay(head, await Promise.all(files));
}

/** @param head the work tree as it was measured. Nothing is written if a file has changed since */
export async function applyToWorkTree(root: string, head: Snapshot, changes: readonly Rewording[]): Promise<void> {
  const files = groupByPath(changes).map(async ([path, own]) => {
    const content = readFileSync(join(root, path), 'utf8');
    const [, bom = '', text = ''] = /^(\uFEFF?)([^]*)$/.exec(content) ?? [];
    const measured = await present(head.files.get(path)).text();
    if (text.replaceAll('\r', '') !== measured.replaceAll('\r', ''))
      throw new UserError(`${path} changed while the fix was measured, so it was not written. Run this again.`);
    if (text.includes('\uFFFD'))
      throw new UserError(`${path} is not UTF-8, so the fix was not written. Save it as UTF-8.`);
    return { path, content: bom + replaceLines(text, own) };
  });
  for (const { path, content } of await Promise.all(files)) {
    try {
      writeFileSync(join(root, path), content);
    } catch (error) {
      throw new UserError(`Could not write ${path} (${errorMessage(error)}).`);
    }
  }
}
