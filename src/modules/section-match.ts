import { remembered } from '../repo/snapshot.js';
import type { Block } from './sections.js';

/** As with files: a section that keeps half of its words is the same one, under any title and in any place. */
const RENAMED = 0.5;
/** In the same place and at the same level, a fifth will do. */
const REWRITTEN = 0.2;
/** Comparing every section with every other stops at this many pairs. Past it, only titles and order count. */
const MAX_COMPARISONS = 250_000;

/** Scripts that put no spaces between words are counted by the character. */
const wordsOf = remembered(
  ({ body }: Block) => new Set(body.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}]+/gu)),
);

function similarity(one: Block, other: Block): number {
  const [ours, theirs] = [wordsOf(one), wordsOf(other)];
  return [...ours].filter((word) => theirs.has(word)).length / Math.max(1, ours.size, theirs.size);
}

/** Finds what each base block has become at head, through moves, renames and repeated titles. */
export function matchBlocks(base: readonly Block[], head: readonly Block[]): Map<Block, Block> {
  const became = new Map<Block, Block>();
  const taken = new Set<Block>();
  const join = (from: Block, to: Block): void => {
    if (became.has(from) || taken.has(to)) return;
    became.set(from, to);
    taken.add(to);
  };

  /** Among the unmatched blocks that are alike, joins the most similar first. */
  const pass = (likeness: (block: Block) => string, fits: (from: Block, to: Block, share: number) => boolean): void => {
    const groups = new Map<string, [Block[], Block[]]>();
    for (const [side, blocks] of [base, head].entries()) {
      for (const block of blocks.filter((each) => !became.has(each) && !taken.has(each))) {
        const group = groups.get(likeness(block)) ?? [[], []];
        groups.set(likeness(block), group);
        group[side]?.push(block);
      }
    }
    for (const [from, to] of groups.values()) {
      const few = from.length * to.length <= MAX_COMPARISONS;
      from
        .flatMap((one, index) => (few ? to : to.slice(index, index + 1)).map((other) => ({ one, other })))
        .map((pair) => ({ ...pair, share: similarity(pair.one, pair.other) }))
        .filter(({ one, other, share }) => fits(one, other, share))
        .sort((first, second) => second.share - first.share)
        .forEach(({ one, other }) => join(one, other));
    }
  };

  const previous = new Map(
    [base, head].flatMap((blocks) => blocks.map((block, at) => [block, blocks[at - 1]] as const)),
  );
  const follows = (from?: Block, to?: Block): boolean => from !== undefined && became.get(from) === to;
  const title = ({ key, level }: Block): string => (level === 0 ? '' : `#${key}`);
  const anywhere = (): string => '';

  pass(
    (block) => `${title(block)}\n${block.parent?.key ?? ''}`,
    () => true,
  );
  pass(title, (from, to, share) => share >= RENAMED || follows(from.parent, to.parent));
  pass(anywhere, (_from, _to, share) => share >= RENAMED);
  // A heading with no words of its own is known by its subsections.
  for (const [from, to] of became) if (from.parent && to.parent) join(from.parent, to.parent);
  pass(title, () => true);
  pass(
    ({ level }) => String(level),
    (from, to, share) => share >= REWRITTEN && follows(previous.get(from), previous.get(to)),
  );
  return became;
}
