import type { Token } from 'markdown-it';
import { splitFrontmatter } from './frontmatter.js';

export type { Token };

export const EMOJI = /[\p{Emoji_Presentation}\p{Extended_Pictographic}]|\u{FE0F}|\u{200D}/gu;

/** Parses CommonMark with tables. A token's `map` counts the same lines as `linesOf`, from 0. */
export type Parse = (text: string) => Token[];

let parser: Promise<Parse> | undefined;

/** Loads the parser only now, since most pull requests never need it. */
export function markdownParser(): Promise<Parse> {
  parser ??= import('markdown-it').then(({ default: markdownIt }) => {
    const markdown = markdownIt({ html: true });
    return (text) => markdown.parse(text.replace(/\r(?!\n)/g, ' '), {});
  });
  return parser;
}

/** Frontmatter would read as a rule and a heading. This blanks it, and keeps every line in its place. */
export function withoutFrontmatter(text: string): string {
  const { body } = splitFrontmatter(text);
  return text.slice(0, text.length - body.length).replace(/[^\n]+/g, '') + body;
}

/** The words of a paragraph or a heading, with no markup. */
export function extractProse({ type, content, children }: Token): string {
  if (type === 'softbreak' || type === 'hardbreak') return '\n';
  return children ? children.map(extractProse).join('') : content;
}
