import type { Nodes } from 'mdast';

/** `volume`: a module added or removed. `form`: the same words in another layout. `content`: the rest. */
export type Channel = 'volume' | 'form' | 'content';

const EMOJI = /[\p{Emoji_Presentation}\p{Extended_Pictographic}]|\u{FE0F}|\u{200D}/gu;
const TABLE_RULE = /^[ \t]*\|[ \t|:-]*$/gm;

/** Markup has no letters, so a change of form keeps them all. This rules most edits out without parsing them. */
function sameLetters(base: string, head: string): boolean {
  const letters = (text: string): number => text.replace(EMOJI, '').replace(/\P{L}+/gu, '').length;
  return letters(base) === letters(head);
}

function proseOf(node: Nodes): string {
  const target = 'url' in node ? ` ${node.url} ` : '';
  if ('value' in node) return node.type === 'code' ? `${node.lang ?? ''}\n${node.value}` : node.value;
  if (!('children' in node)) return `${'alt' in node ? (node.alt ?? '') : ''} ${target}`;
  const holdsBlocks = node.type === 'list' || node.type === 'listItem' || node.type === 'blockquote';
  return node.children.map(proseOf).join(holdsBlocks ? '\n' : '') + target;
}

/** The words of each section. Signs count as words, since `>= 4` and `<= 4` differ by nothing else. */
function sectionWords(blocks: readonly Nodes[]): string[] {
  const sections: string[] = [];
  for (const block of blocks) {
    const earlier = block.type === 'heading' ? '' : (sections.pop() ?? '');
    sections.push(`${earlier}\n${proseOf(block)}`);
  }
  const words = (prose: string): string[] =>
    prose
      .replace(EMOJI, ' ')
      .replace(TABLE_RULE, '')
      .match(/[\p{L}\p{N}]+|\S/gu) ?? [];
  return sections.map((prose) => words(prose).join(' ')).filter((section) => section !== '');
}

/** The channel of an edit to a module that both commits have. */
export async function channelOf(base: string, head: string): Promise<Channel> {
  if (base === head) return 'form';
  if (!sameLetters(base, head)) return 'content';
  const { fromMarkdown } = await import('mdast-util-from-markdown');
  const [before, after] = [sectionWords(fromMarkdown(base).children), sectionWords(fromMarkdown(head).children)];
  const sameOrder = before.join(' ') === after.join(' ');
  return sameOrder || before.sort().join('\n') === after.sort().join('\n') ? 'form' : 'content';
}
