// Local servers pass a model's thinking on inside its text, between marks that the chat template chooses.

/** Marks that mean thinking wherever they stand. */
const MARKS = [
  ['<think>', '</think>'],
  ['<thinking>', '</thinking>'],
  ['<seed:think>', '</seed:think>'],
  ['<mm:think>', '</mm:think>'],
  ['[THINK]', '[/THINK]'],
  ['◁think▷', '◁/think▷'],
  ['<|START_THINKING|>', '<|END_THINKING|>'],
  ['<|begin_of_thought|>', '<|end_of_thought|>'],
  ['<|channel>thought', '<channel|>'],
  ['<|channel|>analysis', '<|channel|>final<|message|>'],
] as const;

/** Marks that an answer may also use for a part of itself. They mean thinking only at the start of a reply. */
const LEADING_MARKS = [
  ['<thought>', '</thought>'],
  ['<reasoning>', '</reasoning>'],
] as const;

function anyOf(texts: readonly string[]): string {
  return texts.map((text) => text.replace(/[|[\]]/g, '\\$&')).join('|');
}

const CLOSING_MARKS = new Map(
  [...MARKS, ...LEADING_MARKS].map(([open, close]) => [open.toLowerCase(), new RegExp(anyOf([close]), 'gi')]),
);
const ANY_MARK = new RegExp(anyOf([...MARKS, ...LEADING_MARKS].flat()), 'gi');

function isAmong(marks: readonly (readonly string[])[], mark: string): boolean {
  return marks.flat().some((each) => each.toLowerCase() === mark);
}

/** An answer can speak of a mark: in code, in quotes, or as a word of a sentence. */
function isMentioned(before: string, after: string): boolean {
  const inFence = (before.match(/^ {0,3}```/gm)?.length ?? 0) % 2 === 1;
  const quoted = /[`"']$/.test(before.slice(-1)) && after.startsWith(before.slice(-1));
  const inSentence = /\p{L} $/u.test(before.slice(-2)) && /^(?: \p{Ll}|[.,;:])/u.test(after);
  return inFence || quoted || inSentence;
}

/**
 * The answer in a reply's text. Thinking that never closes runs to the end. A closing mark alone ends thinking that
 * began in the prompt, where some templates put the opening mark.
 */
export function withoutThinking(text: string): string {
  let answer = '';
  let from = 0;
  for (const { 0: found, index } of text.matchAll(ANY_MARK)) {
    if (index < from) continue;
    const [mark, end] = [found.toLowerCase(), index + found.length];
    const before = answer + text.slice(from, index);
    const closing = CLOSING_MARKS.get(mark);
    const leads = closing !== undefined && before.trim() === '';
    if (!leads && (isAmong(LEADING_MARKS, mark) || isMentioned(before, text.slice(end, end + 2)))) continue;
    if (closing) closing.lastIndex = end;
    answer = closing ? before : '';
    from = closing ? (closing.test(text) ? closing.lastIndex : text.length) : end;
  }
  return from === 0 ? text : (answer + text.slice(from)).trim();
}
