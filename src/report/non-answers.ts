import type { NonAnswer } from '../models/reply.js';
import { code, count } from './words.js';

const CAUSES: Record<NonAnswer, string> = {
  'out-of-tokens': `it used up ${code('max-tokens')} first, usually on thinking. Raise ${code('max-tokens')}, or have it think less through ${code('params')}. A full context has the same effect.`,
  refused: `the provider marked them as refusals. Reword the cases, or measure refusals with a metric that has ${code('refusal: true')}.`,
  empty: `they were empty. Check the model and its chat template, and then give another ${code('seed')} to ask again.`,
};

/**
 * The cause and the fix, if most unreadable replies were non-answers.
 * @param unread for each unreadable reply, its kind of non-answer, if it is one
 */
export function explainNonAnswers(unread: readonly (NonAnswer | undefined)[], replies: number): string | undefined {
  const kinds = unread.filter((kind) => kind !== undefined);
  const times = (kind: NonAnswer): number => kinds.filter((each) => each === kind).length;
  const [commonest] = [...new Set(kinds)].sort((one, other) => times(other) - times(one));
  if (commonest === undefined || kinds.length < unread.length / 2) return undefined;
  return `The model gave no answer in ${kinds.length} of ${count(replies, 'trial')}: ${CAUSES[commonest]}`;
}
