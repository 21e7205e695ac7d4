import { splitLines } from './hunks.js';
import { matchBlocks } from './section-match.js';
import { type Block, parseBlocks, headingsNamed, isWithin } from './sections.js';

/** A file at head, with some of its sections as they were at base. */
export interface Held {
  text: string;
  /** The line at head that a line of `text` comes from. Both count from 0. */
  headLine: (line: number) => number;
}

/** A block of the held text, and what it is at each commit. */
interface Piece {
  block: Block;
  focal: boolean;
  base?: Block;
  head?: Block;
}

/** A block's text, and the blank lines that part it from the next. */
function parted({ text }: Block): [content: string, gap: string] {
  const lineEnd = /\r?\n|$/g;
  lineEnd.lastIndex = text.trimEnd().length;
  const end = lineEnd.exec(text)?.index;
  return [text.slice(0, end), text.slice(end)];
}

/** The gap is no section's own: it changes when a neighbour comes or goes. Beside a focal block, base's is kept. */
function gapAfter(piece: Piece, next: Piece | undefined, following: ReadonlyMap<Block, Block | undefined>): string {
  const meets = (side: 'base' | 'head'): boolean => {
    const block = piece[side];
    return block !== undefined && following.get(block) === next?.[side] && (!next || next[side] !== undefined);
  };
  const sides = piece.focal || next?.focal || !meets('head') ? (['base', 'head'] as const) : (['head'] as const);
  const block = sides.filter(meets).map((side) => piece[side])[0];
  if (block) return parted(block)[1];
  const newline = piece.block.text.includes('\r\n') ? '\r\n' : '\n';
  return next ? newline + newline : newline;
}

/**
 * Puts the named sections back as they were at base, subsections included. Each stays where head has it, since the
 * order of sections is part of the rest of the file. One that head lacks goes back after what it followed.
 */
export async function holdSections(baseText: string, headText: string, names: readonly string[]): Promise<Held> {
  const [base, head] = await Promise.all([parseBlocks(baseText), parseBlocks(headText)]);
  const became = matchBlocks(base, head);
  const was = new Map([...became].map(([from, to]) => [to, from]));
  const tops = new Set(names.flatMap((name) => headingsNamed(base, name)));
  const newTops = new Set(
    names.flatMap((name) => (headingsNamed(base, name).length > 0 ? [] : headingsNamed(head, name))),
  );
  const topOf = (block?: Block): Block | undefined =>
    block && (topOf(block.parent) ?? (tops.has(block) ? block : undefined));
  const isFocalAtHead = (block: Block): boolean =>
    was.has(block)
      ? topOf(was.get(block)) !== undefined
      : isWithin(block, (above) => newTops.has(above) || topOf(was.get(above)) !== undefined);

  // Each focal section hangs on the head block that it became, or else on the one before it.
  const hung = new Map<Block | undefined, Piece[]>();
  let hook: Block | undefined;
  for (const block of base) {
    const top = topOf(block);
    if (!top || top === block) hook = became.get(block) ?? hook;
    const pieces = hung.get(hook) ?? [];
    if (top) pieces.push({ block, focal: true, base: block, head: became.get(block) });
    hung.set(hook, pieces);
  }
  const pieces = head
    .flatMap((block): Piece[] => [
      ...(isFocalAtHead(block) ? [] : [{ block, focal: false, base: was.get(block), head: block }]),
      ...(hung.get(block) ?? []),
    ])
    .filter(({ block }) => block.text !== '');

  const following = new Map([base, head].flatMap((all) => all.map((block, at) => [block, all[at + 1]] as const)));
  const texts = pieces.map((piece, at) => parted(piece.block)[0] + gapAfter(piece, pieces[at + 1], following));
  let last = 0;
  const origins = pieces.flatMap((piece, at) =>
    splitLines(texts[at] ?? '').map((_, line) => (last = piece.head ? piece.head.start + line : last)),
  );
  const lastLine = Math.max(0, splitLines(headText).length - 1);
  return { text: texts.join(''), headLine: (line) => Math.min(lastLine, origins[line] ?? last) };
}
