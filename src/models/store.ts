import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { codeOf, messageOf } from '../errors.js';
import type { Reply } from './model.js';

export const STORE_VERSION = 1;

/** Models change behind their names, so old replies stop speaking for them. */
const LIFETIME_MS = 30 * 24 * 3600_000;

const header = z.object({ version: z.literal(STORE_VERSION), created: z.iso.datetime() });
const toolCalls = z.array(z.object({ name: z.string(), input: z.unknown() })).optional();
const conversation = z.object({
  transcript: z.array(
    z.object({ turn: z.number(), role: z.enum(['user', 'assistant', 'tool', 'defence']), content: z.string() }),
  ),
  failure: z.object({ turn: z.number(), how: z.string() }).nullable(),
  unsure: z.boolean(),
});
const reply = z.object({
  text: z.string(),
  toolCalls,
  conversation: conversation.optional(),
  cutOff: z.boolean(),
  refused: z.literal(true).optional(),
});
const loss = z.object({ lost: z.string() });
const batch = z.object({ id: z.string(), requests: z.array(z.string()) });
const entry = z
  .object({ key: z.string(), replies: z.array(z.union([reply, loss])), batch: batch.optional() })
  .refine((found) => found.replies.length > 0 || found.batch);

/** Why a trial has no reply. */
export type Loss = z.output<typeof loss>;

/** One reply for each arm, the one answer to a question, or a batch that was sent off. */
export type Entry = z.output<typeof entry>;

export function isLoss(result: Reply | Loss): result is Loss {
  return 'lost' in result;
}

/** The part of a reply that is stored. A fresh reply is cut down to it too, so that a re-run reads the same. */
export function kept({ text, toolCalls, cutOff, refused, conversation }: Reply): Reply {
  return {
    text,
    ...(toolCalls && { toolCalls }),
    cutOff,
    ...(refused && { refused }),
    ...(conversation && { conversation }),
  };
}

/** The stored pairs of one experiment. */
export interface Shelf {
  get: (key: string) => Entry | undefined;
  add: (entry: Entry) => void;
}

export interface TrialStore {
  shelf: (experiment: string) => Shelf;
}

export const NO_STORE: TrialStore = { shelf: () => ({ get: () => undefined, add: () => undefined }) };

function parsed<Schema extends z.ZodType>(schema: Schema, line: string): z.output<Schema> | undefined {
  try {
    return schema.parse(JSON.parse(line), { jitless: true });
  } catch {
    return undefined;
  }
}

/**
 * Keeps each experiment in a file of JSON lines: a header, then one line for each pair as soon as it is whole.
 * A fault in the store never fails a run. It costs calls, and says so once.
 */
export class FolderStore implements TrialStore {
  private readonly folder: string;
  private readonly warned = new Set<string>();

  constructor(
    root: string,
    private readonly now: () => number,
    private readonly warn: (message: string) => void,
  ) {
    this.folder = join(root, `trials-v${STORE_VERSION}`);
    this.attempt('cleaned', () => {
      for (const name of readdirSync(this.folder).filter((file) => file.endsWith('.jsonl'))) {
        if (now() - statSync(join(this.folder, name)).mtimeMs > LIFETIME_MS) rmSync(join(this.folder, name));
      }
    });
  }

  shelf(experiment: string): Shelf {
    const file = join(this.folder, `${experiment}.jsonl`);
    const stored = this.attempt('read', () => this.read(file));
    const entries = new Map(stored?.map((found) => [found.key, found]));
    let started = stored !== undefined;
    const append = (added: Entry): void => {
      if (!started) {
        mkdirSync(this.folder, { recursive: true });
        writeFileSync(file, JSON.stringify({ version: STORE_VERSION, created: new Date(this.now()).toISOString() }));
        started = true;
      }
      // The newline comes first, so that a line that a kill cut short cannot swallow the next one.
      appendFileSync(file, `\n${JSON.stringify(added)}`);
    };
    return {
      get: (key) => entries.get(key),
      add: (added) => {
        entries.set(added.key, added);
        this.attempt('written', () => append(added));
      },
    };
  }

  /** Undefined when the file must be started afresh. */
  private read(file: string): Entry[] | undefined {
    const [first = '', ...lines] = readFileSync(file, 'utf8').trimEnd().split('\n');
    const created = parsed(header, first)?.created;
    if (created !== undefined && this.now() - Date.parse(created) > LIFETIME_MS) return undefined;
    const entries = lines.map((line) => parsed(entry, line)).filter((found) => found !== undefined);
    if (created !== undefined && entries.length === lines.length) return entries;

    this.warnOnce('corrupt', `The trial store is corrupt (${file}). What cannot be read is dropped, and is run again.`);
    if (created === undefined) return undefined;
    writeFileSync(file, [first, ...entries.map((found) => JSON.stringify(found))].join('\n'));
    return entries;
  }

  private attempt<Result>(action: string, work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (action === 'written' || codeOf(error) !== 'ENOENT') {
        this.warnOnce(
          'access',
          `The trial store could not be ${action} (${messageOf(error)}). The run goes on without it.`,
        );
      }
      return undefined;
    }
  }

  private warnOnce(kind: string, message: string): void {
    if (!this.warned.has(kind)) this.warn(message);
    this.warned.add(kind);
  }
}
