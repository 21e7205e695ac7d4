// What bleedcheck keeps inside its comment, from one run to the next.
import * as z from 'zod';

const verdict = z.enum(['leak', 'unmeasured', 'inconclusive', 'clean', 'skipped']);
const ordered = z.object({ by: z.string(), commentId: z.number() });

const finding = z.object({
  /** Of the edits that were tested. The result and the commands below hold for these edits alone. */
  digest: z.string(),
  /** When they were first reported, by GitHub's clock. Until a later write fills it in, it is the comment's own time. */
  since: z.string().optional(),
  /** The head of the pull request that was measured. */
  commit: z.string(),
  verdict,
  reason: z.string(),
  blocked: z.boolean(),
  probes: z.array(z.object({ name: z.string(), verdict, blocks: z.boolean() })),
  accepted: ordered.extend({ reason: z.string() }).optional(),
  measured: ordered.optional(),
});

const record = z.object({
  version: z.literal(1),
  /** When the run that wrote the comment began, in milliseconds. */
  started: z.number(),
  finding: finding.optional(),
  /** True when the comment shows a later run, which failed before it knew the edits. */
  hidden: z.boolean().optional(),
});

export type RecordedResult = z.output<typeof finding>;
export type CommentRecord = z.output<typeof record>;

/** Base64 cannot close the HTML comment, whatever the record holds. */
export function recordLine(data: CommentRecord): string {
  return `<!-- record:${Buffer.from(JSON.stringify(data)).toString('base64')} -->`;
}

export function recordIn(line: string): CommentRecord | undefined {
  try {
    const [, encoded = ''] = /^<!-- record:([\w+/=]+) -->$/.exec(line) ?? [];
    return record.parse(JSON.parse(Buffer.from(encoded, 'base64').toString()), { jitless: true });
  } catch {
    return undefined;
  }
}

/** A new finding takes over the acceptance of the old one only if it is about the same edits. */
export function replaceResult(old: RecordedResult | undefined, found: RecordedResult): RecordedResult {
  return old?.digest === found.digest ? { ...found, since: old.since, accepted: old.accepted } : found;
}
