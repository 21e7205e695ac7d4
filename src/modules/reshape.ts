// Changes to a Markdown module that leave its focal sections alone, byte for byte.
import { EMOJI } from './markdown.js';
import { type Block, parseBlocks, headingsNamed, isWithin } from './sections.js';

const MARKS = ['📌', '🔹', '🧭', '📎'];

export interface Outline {
  blocks: Block[];
  isFocal: (block: Block) => boolean;
  /** True for a focal section, and for one that has a focal section below it. */
  holdsFocal: (block: Block) => boolean;
}

/** @param headings those of the focal sections */
export async function parseOutline(text: string, headings: readonly string[]): Promise<Outline> {
  const blocks = await parseBlocks(text);
  const tops = headings.flatMap((heading) => headingsNamed(blocks, heading));
  const isFocal = (block: Block): boolean => isWithin(block, (above) => tops.includes(above));
  return {
    blocks,
    isFocal,
    holdsFocal: (block) => isFocal(block) || tops.some((top) => isWithin(top, (above) => above === block)),
  };
}

function joined(texts: readonly string[]): string {
  return texts.map((text, index) => (index < texts.length - 1 && !/(^|\n)$/.test(text) ? `${text}\n` : text)).join('');
}

export function focalText({ blocks, isFocal }: Outline): string {
  return joined(blocks.filter(isFocal).map(({ text }) => text));
}

/** The largest sections that have nothing focal in them. */
export function freeSections({ blocks, holdsFocal }: Outline): Block[] {
  return blocks.filter((block) => block.parent && !holdsFocal(block) && holdsFocal(block.parent));
}

export function without({ blocks }: Outline, section: Block): string {
  return joined(blocks.filter((block) => !isWithin(block, (above) => above === section)).map(({ text }) => text));
}

/** Adds text after the last line that is not focal. */
export function withAddition({ blocks, isFocal }: Outline, addition: string): string {
  const last = blocks.findLast((block) => !isFocal(block));
  return joined(blocks.flatMap((block) => (block === last ? [block.text, `\n${addition.trim()}\n\n`] : block.text)));
}

/** @param step how many levels the heading goes down */
function restyled({ text, body, level }: Block, step: number, index: number): string {
  const source = text.slice(0, text.length - body.length).trim();
  const words = source.startsWith('#')
    ? source.replace(/^#+\s*|\s+#+$/g, '')
    : source.replace(/\s*\n\s*[=-]+$/, '').replace(/\s*\n\s*/g, ' ');
  const plain = words.replace(EMOJI, '').trim();
  const marked = plain === words ? `${MARKS[index % MARKS.length] ?? ''} ${words}` : plain;
  return `${'#'.repeat(Math.min(6, Math.max(1, level + step)))} ${marked}\n${body.trim() === '' ? body : `${body.trimEnd()}\n\n`}`;
}

/** The same words in another form: other heading levels, emoji marks added or removed, and sibling sections reversed. */
export function reformed({ blocks, isFocal, holdsFocal }: Outline): string {
  const render = (block: Block, step: number): string[] => {
    const children = blocks.filter(({ parent }) => parent === block);
    const moved = children.filter((child) => !holdsFocal(child));
    const ordered = children.map((child) => (holdsFocal(child) ? child : (moved.pop() ?? child)));
    // A focal section must neither gain a subsection nor get another parent: before it headings go down, and after it up.
    const [first, last] = [ordered.findIndex(holdsFocal), ordered.findLastIndex(holdsFocal)];
    const stepAt = (index: number): number => (first === -1 ? step : index < first ? 1 : -Number(index > last));
    const own = block.level === 0 || isFocal(block) ? block.text : restyled(block, step, blocks.indexOf(block));
    return [own, ...ordered.flatMap((child, index) => render(child, stepAt(index)))];
  };
  return joined(blocks.slice(0, 1).flatMap((top) => render(top, 1)));
}
