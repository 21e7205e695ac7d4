// One experiment's file of JSON lines. Processes can share it: it only grows, and each line is appended in one write.
import { appendFileSync, closeSync, mkdirSync, openSync, readSync, statSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { attempt } from '../../data.js';
import { type Entry, entrySchema, LIFETIME_MS, STORE_VERSION } from './entry.js';

const lineSchema = z.union([entrySchema, z.object({ version: z.literal(STORE_VERSION), created: z.iso.datetime() })]);
const NEWLINE = 0x0a;

function parseLine(text: string): z.output<typeof lineSchema> | undefined {
  return attempt(() => lineSchema.parse(JSON.parse(text), { jitless: true }));
}

function withFile(path: string, flags: string, use: (descriptor: number) => unknown): void {
  const descriptor = openSync(path, flags);
  try {
    use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export class JsonLinesFile {
  readonly entries = new Map<string, Entry>();
  /** The bytes that have been parsed. */
  private offset = 0;
  /** Entries count only after a header that has not expired. */
  private hasHeader = false;
  private endsWithNewline = true;

  constructor(
    private readonly path: string,
    private readonly now: () => number,
    private readonly onDamage: () => void,
  ) {}

  /** Reads what any process has appended since the last time. */
  refresh(): void {
    const size = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
    if (size < this.offset) [this.offset, this.hasHeader] = [0, false];
    if (size === this.offset) return;
    const bytes = Buffer.alloc(size - this.offset);
    withFile(this.path, 'r', (descriptor) => readSync(descriptor, bytes, { position: this.offset }));
    this.endsWithNewline = bytes.at(-1) === NEWLINE;
    for (let start = 0; start < bytes.length;) {
      const end = bytes.indexOf(NEWLINE, start);
      const line = bytes.subarray(start, end === -1 ? undefined : end + 1);
      if (!this.readLine(line.toString())) {
        // Another process may still be writing the last line.
        if (end === -1) return;
        this.erase(line.length - 1);
      }
      start += line.length;
      this.offset += line.length;
    }
  }

  append(entry: Entry): void {
    this.refresh();
    const header = { version: STORE_VERSION, created: new Date(this.now()).toISOString() };
    const lines = [...(this.hasHeader ? [] : [header]), entry].map((line) => `${JSON.stringify(line)}\n`);
    mkdirSync(dirname(this.path), { recursive: true });
    appendFileSync(this.path, (this.endsWithNewline ? '' : '\n') + lines.join(''));
    this.refresh();
  }

  /** The first checked entry for a key wins, so that processes that ran the same block go on with the same replies. */
  remember(entry: Entry): void {
    if (!this.entries.get(entry.key)?.checked) this.entries.set(entry.key, entry);
  }

  /** @returns false for a damaged line */
  private readLine(text: string): boolean {
    if (text.trim() === '') return true;
    const line = parseLine(text);
    if (line && 'created' in line) this.hasHeader = this.now() - Date.parse(line.created) <= LIFETIME_MS;
    else if (line && this.hasHeader) this.remember(line);
    return line !== undefined;
  }

  /** Overwrites a damaged line with spaces, so that it is reported once and no other line moves. */
  private erase(length: number): void {
    this.onDamage();
    withFile(this.path, 'r+', (descriptor) => writeSync(descriptor, ' '.repeat(length), this.offset));
  }
}
