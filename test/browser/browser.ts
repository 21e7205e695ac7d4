// Shows the comment, under GitHub's Markdown styles, and the HTML report in the machine's own Chromium.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { type Browser, chromium, type Page } from 'playwright-core';
import { renderComment, type Report } from '../../src/index.js';

const GITHUB_STYLES = readFileSync(createRequire(import.meta.url).resolve('github-markdown-css'), 'utf8');

export function openBrowser(): Promise<Browser> {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const executablePath = ['chromium', 'google-chrome']
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error('These tests need chromium or google-chrome on the PATH.');
  return chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND'],
  });
}

/** The frame has the margins, the width and the font size of a comment on a pull request. */
export function commentPage(report: Report): string {
  return `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<style>${GITHUB_STYLES}
:root { color-scheme: light dark; } body { margin: 16px; }
.markdown-body { max-width: 780px; padding: 16px; border: 1px solid #8884; border-radius: 6px; font-size: 14px; }</style>
<article class="markdown-body">${new MarkdownIt({ html: true }).render(renderComment(report))}</article>`;
}

export async function show(
  browser: Browser,
  html: string,
  width: number,
  colorScheme: 'light' | 'dark',
): Promise<Page> {
  const page = await browser.newPage({ viewport: { width, height: 800 }, colorScheme });
  await page.setContent(html);
  return page;
}
