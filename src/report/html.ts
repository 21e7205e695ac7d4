import { type Block, printable } from './blocks.js';

export function escaped(text: string): string {
  return printable(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function inline(text: string): string {
  return escaped(text).replace(/`([^`]+)`/g, '<code>$1</code>');
}

/** Wide things scroll in their own box, which a keyboard can reach. */
export function scrolling(html: string): string {
  return `<div class="scroll" tabindex="0">${html}</div>`;
}

function diffLine(text: string): string {
  const tag = { '+': 'ins', '-': 'del' }[text.charAt(0)] ?? 'span';
  return `<${tag}>${escaped(text)}</${tag}>`;
}

function blockToHtml(block: Block): string {
  switch (block.type) {
    case 'line':
      return `<p${block.small ? ' class="small"' : ''}>${block.lead === undefined ? '' : `<strong>${inline(block.lead)}</strong> `}${inline(block.text)}</p>`;
    case 'list':
      return `<ul>${block.items.map((item) => `<li>${inline(item)}</li>`).join('')}</ul>`;
    case 'table': {
      const rows = block.rows.map((row, index) => {
        const tag = index === 0 ? 'th' : 'td';
        return `<tr>${row.map((cell, column) => `<${tag} class="${block.align.charAt(column)}">${inline(cell)}</${tag}>`).join('')}</tr>`;
      });
      return scrolling(`<table>${rows.join('')}</table>`);
    }
    case 'code':
      return block.language === 'diff'
        ? `<pre class="diff">${block.text.split('\n').map(diffLine).join('')}</pre>`
        : `<pre>${escaped(block.text)}</pre>`;
    case 'fold':
      return `<details><summary>${inline(block.summary)}</summary>${toHtml(block.blocks)}</details>`;
  }
}

export function toHtml(blocks: readonly Block[]): string {
  return blocks.map(blockToHtml).join('\n');
}
