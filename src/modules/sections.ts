import { splitLines } from './hunks.js';
import { EMOJI, markdownParser, extractProse, withoutFrontmatter } from './markdown.js';

/** A heading and its own text, up to the next heading of any level. A file's first block is what precedes them all. */
export interface Block {
  title: string;
  /** The title as it is matched. */
  key: string;
  /** 0 for the first block. */
  level: number;
  parent?: Block;
  /** The first line, counted from 0. */
  start: number;
  text: string;
  /** The text without the heading. */
  body: string;
}

/** Case, spaces, emoji and punctuation do not count, so `#scoring-rules` finds "🎯 Scoring rules:". */
function normaliseTitle(title: string): string {
  const plain = title.replace(EMOJI, '').normalize('NFKC').toLowerCase();
  return plain.replace(/[^\p{L}\p{M}\p{N}+#]+/gu, '') || title.trim();
}

/** Headings inside code, quotes and lists are not sections. */
export async function parseBlocks(text: string): Promise<Block[]> {
  const tokens = (await markdownParser())(withoutFrontmatter(text));
  const headings = tokens.flatMap(({ type, level, tag, map }, index) => {
    const inline = tokens[index + 1];
    if (type !== 'heading_open' || level !== 0 || !map || !inline) return [];
    return [{ title: extractProse(inline).replace(/\s+/g, ' ').trim(), level: Number(tag.slice(1)), map }];
  });
  const lines = splitLines(text);
  const blocks: Block[] = [];
  [{ title: '', level: 0, map: [0, 0] }, ...headings].forEach(({ title, level, map: [start = 0, below] }, index) => {
    const end = headings[index]?.map[0];
    let parent = blocks.at(-1);
    while (parent && parent.level >= level) parent = parent.parent;
    const [whole, body] = [lines.slice(start, end).join(''), lines.slice(below, end).join('')];
    blocks.push({ title, key: normaliseTitle(title), level, parent, start, text: whole, body });
  });
  return blocks;
}

export function isWithin(block: Block | undefined, isTop: (block: Block) => boolean): boolean {
  return block !== undefined && (isTop(block) || isWithin(block.parent, isTop));
}

function endsWith(block: Block, keys: readonly string[]): boolean {
  if (block.level === 0 || block.key !== keys.at(-1)) return false;
  return keys.length === 1 || isWithin(block.parent, (above) => endsWith(above, keys.slice(0, -1)));
}

/** The headings that a name means: all that have that title, or with `Jobs > Scoring`, those below "Jobs". */
export function headingsNamed(blocks: readonly Block[], name: string): Block[] {
  const readings = [[name], name.split('>')].map((titles) =>
    titles.map((title) => normaliseTitle(title.replace(/^\s*#+/, ''))),
  );
  return blocks.filter((block) => readings.some((keys) => endsWith(block, keys)));
}
