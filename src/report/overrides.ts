// The comment's lines about `/bleedcheck accept` and `/bleedcheck run`.
import { type Block, line } from './blocks.js';
import type { Override } from './report.js';
import { code } from './words.js';

export function overrideLine({ kind, by, reason, commit }: Override): Block {
  return kind === 'accepted'
    ? line(reason ?? '', `✅ Accepted by ${code(by)}:`)
    : line(`Measured at commit ${code(commit.slice(0, 7))}, as ${code(by)} asked.`);
}

export function voidedLine(by: string): Block {
  return line(`The acceptance by ${code(by)} no longer holds, since the edits have changed.`);
}
