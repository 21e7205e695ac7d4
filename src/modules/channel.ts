import { EMOJI, markdownParser, type Token } from './markdown.js';

/** `volume`: a module added or removed. `form`: the same words in another layout. `content`: the rest. */
export type Channel = 'volume' | 'form' | 'content';

/** Markup has no letters, so a change of form keeps them all. This rules most edits out without parsing them. */
function sameLetters(base: string, head: string): boolean {
  const letters = (text: string): number => {
    let sum = 0;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index) | 0x20;
      if (code >= 0x61 && code <= 0x7a) sum += code * code;
    }
    return sum;
  };
  return letters(base) === letters(head);
}

/** What a token says, with the targets of its links and the language of its code. */
function stripFormatting(token: Token): string {
  const { type, content, children, info } = token;
  if (type === 'fence') return `${info}\n${content}`;
  if (type === 'softbreak' || type === 'hardbreak') return '\n';
  const target = token.attrGet('href') ?? token.attrGet('src');
  return (target === null ? '' : ` ${target} `) + (children ? children.map(stripFormatting).join('') : content);
}

/** The words of each section. Signs count as words, since `>= 4` and `<= 4` differ by nothing else. */
function sectionWords(tokens: readonly Token[]): string[] {
  const sections: string[][] = [[]];
  for (const token of tokens) {
    if (token.type === 'heading_open' && token.level === 0) sections.push([]);
    sections.at(-1)?.push(stripFormatting(token));
  }
  const words = (prose: string): string[] => prose.replace(EMOJI, ' ').match(/[\p{L}\p{N}]+|\S/gu) ?? [];
  return sections.map((prose) => words(prose.join('\n')).join(' ')).filter((section) => section !== '');
}

/** The channel of an edit to a module that both commits have. */
export async function classifyChannel(base: string, head: string): Promise<Channel> {
  if (base === head) return 'form';
  if (!sameLetters(base, head)) return 'content';
  const parse = await markdownParser();
  const [before, after] = [sectionWords(parse(base)), sectionWords(parse(head))];
  const sameOrder = before.join(' ') === after.join(' ');
  return sameOrder || before.sort().join('\n') === after.sort().join('\n') ? 'form' : 'content';
}
