// Release 1.0 stored whatever came with status 200. Its entries are the ones without `checked`.
import type { Reply } from '../model.js';
import { nonAnswerKind } from '../reply.js';
import { withoutThinking } from '../thinking.js';
import { type Entry, isLoss } from './entry.js';

/** An error in a 200 was stored as an empty reply. A conversation was judged while it ran, thinking included. */
function mayBeWrong(reply: Reply): boolean {
  const transcript = reply.conversation?.transcript;
  // A filter can stop every message, so that the model is never asked.
  if (transcript?.every(({ role }) => role !== 'assistant' && role !== 'defence')) return true;
  if (transcript)
    return transcript.some(({ role, content }) => role === 'assistant' && withoutThinking(content) !== content);
  return reply.text === '' && nonAnswerKind(reply) === 'empty';
}

/**
 * A stored entry as this release would have written it, or undefined if its trials have to be run again.
 * @param mayBeTruncated whether the server could have cut the request, which an unchecked entry does not show
 */
export function migrateEntry(entry: Entry | undefined, mayBeTruncated: () => boolean): Entry | undefined {
  if (!entry || entry.checked) return entry;
  if (mayBeTruncated() || entry.replies.some((reply) => !isLoss(reply) && mayBeWrong(reply))) return undefined;
  const replies = entry.replies.map((reply) =>
    isLoss(reply) ? reply : { ...reply, text: withoutThinking(reply.text) },
  );
  return { ...entry, replies };
}
