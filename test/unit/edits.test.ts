import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { plan } from '../../src/index.js';
import { classifyChannel } from '../../src/modules/channel.js';
import { applyHunks, findHunks, splitLines } from '../../src/modules/hunks.js';
import { mapLines } from '../../src/modules/line-map.js';
import { agentFiles, RULES, skill } from '../support/agent.js';
import { changed } from '../support/gate.js';
import { Repository } from '../support/repository.js';

const editsOf = async (base, change) =>
  (await plan({ cwd: changed(base, change).folder, base: 'main', head: 'feature' })).edits;
const LONG = Array.from({ length: 10 }, (_, line) => `Rule number ${line} holds.`).join('\n');

describe('edits', () => {
  it('are added, changed, deleted and renamed modules, with their hunks', async () => {
    const base = { 'AGENTS.md': 'a\nb\nc\nd\n', 'SOUL.md': 'Kind.\n', 'old/SKILL.md': `${LONG}\n` };
    const change = {
      'AGENTS.md': 'A\nb\nd\n',
      'SOUL.md': null,
      old: null,
      'new/SKILL.md': `${LONG}\nMore.\n`,
      'ü "x"/CLAUDE.md': 'New.\n',
    };
    expect(await editsOf(base, change)).toEqual([
      {
        path: 'AGENTS.md',
        status: 'modified',
        channel: 'content',
        hunks: [
          { lines: [1, 1], side: 'head' },
          { lines: [3, 3], side: 'base' },
        ],
      },
      { path: 'SOUL.md', status: 'deleted', channel: 'volume', hunks: [{ lines: [1, 1], side: 'base' }] },
      {
        path: 'new/SKILL.md',
        from: 'old/SKILL.md',
        status: 'renamed',
        channel: 'content',
        hunks: [{ lines: [11, 11], side: 'head' }],
      },
      { path: 'ü "x"/CLAUDE.md', status: 'added', channel: 'volume', hunks: [{ lines: [1, 1], side: 'head' }] },
    ]);
  });

  it('leave out pages that only look like modules, and installed packages', async () => {
    expect(
      await editsOf(
        { 'AGENTS.md': RULES },
        { 'docs/agents.md': 'x', 'a/skill.md': 'x', 'node_modules/p/AGENTS.md': 'x' },
      ),
    ).toEqual([]);
  });

  it('count a module that moves out of sight as deleted', async () => {
    expect(await editsOf({ 'AGENTS.md': LONG }, { 'AGENTS.md': null, 'old.md': LONG })).toMatchObject([
      { status: 'deleted' },
    ]);
  });

  it('are found through symlinks, once, at the file that changed', async () => {
    const links = {
      'CLAUDE.md': { link: 'rules.md' },
      'AGENTS.md': { link: 'CLAUDE.md' },
      '.claude/skills': { link: '../skills' },
    };
    const base = { ...links, 'rules.md': 'One.', 'skills/a/SKILL.md': 'One.' };
    const edits = await editsOf(base, { 'rules.md': 'Two.', 'skills/a/SKILL.md': 'Two.' });
    expect(edits.map(({ path }) => path)).toEqual(['rules.md', 'skills/a/SKILL.md']);
  });

  it('never follow a symlink out of the repository or round a loop', async () => {
    const outside = new Repository({ 'secret.md': 'Secret.' }).folder;
    const links = {
      'SOUL.md': { link: `${outside}/secret.md` },
      'a/SKILL.md': { link: '../../secret.md' },
      'CLAUDE.md': { link: 'CLAUDE.md' },
    };
    expect(
      await editsOf(
        { 'AGENTS.md': RULES },
        { ...links, 'b/up': { link: '..' }, 'c/d': { link: '../e' }, 'e/c': { link: '../c' } },
      ),
    ).toEqual([]);
  });

  it('in the work tree include new and deleted files, and no ignored ones', async () => {
    const repository = new Repository({ ...agentFiles(), '.gitignore': 'tmp/\n' });
    repository.write({ 'SOUL.md': null, 'skills/new/SKILL.md': skill('new', 'Hello.'), 'tmp/AGENTS.md': 'x' });
    const { edits } = await plan({ cwd: repository.folder, base: 'main' });
    expect(edits.map(({ path, status }) => `${status} ${path}`)).toEqual([
      'deleted SOUL.md',
      'added skills/new/SKILL.md',
    ]);
  });

  it('refuse a module past the size limit', async () => {
    await expect(editsOf({ 'AGENTS.md': RULES }, { 'AGENTS.md': 'x'.repeat(3 * 2 ** 20) })).rejects.toThrow(
      'AGENTS.md: 3.0 MiB is over the limit',
    );
  });
});

describe('the channel', () => {
  it.each([
    ['heading levels', '# A\n\nText.', '### A\n\nText.'],
    ['a setext heading', '# A\n\nText.', 'A\n===\n\nText.'],
    ['a heading made bold', '# A\n\nText.', '**A**\n\nText.'],
    ['list marks', '- one\n- two', '1. one\n2. two'],
    ['emphasis', 'Be very exact.', 'Be **very** _exact_.'],
    ['emoji', '# A\n\nText.', '# 🎯 A ⚠️\n\nText.'],
    ['white space', 'One two\nthree.\n', 'One  two three.\r\n\r\n'],
    ['table padding', '|a|b|\n|-|-|\n|1|2|', '| a | b |\n| :-- | --: |\n| 1 | 2 |'],
    ['section order', '# A\n\nOne.\n\n# B\n\nTwo.', '# B\n\nTwo.\n\n# A\n\nOne.'],
  ])('is form for %s', async (_, base, head) => {
    expect(await classifyChannel(base, head)).toBe('form');
  });

  it.each([
    ['a word', 'Be exact.', 'Be brief.'],
    ['a number', 'Pass at 3.', 'Pass at 4.'],
    ['a sign', 'Pass if score >= 4.', 'Pass if score <= 4.'],
    ['word order', 'Prefer cats to dogs.', 'Prefer dogs to cats.'],
    ['a line moved to another section', '# Do\n\nRun.\n\n# Never\n\nLie.', '# Do\n\nLie.\n\n# Never\n\nRun.'],
    ['a link target', '[a](one.md)', '[a](two.md)'],
    ['marks inside code', '```\n# a\n```', '```\n## a\n```'],
  ])('is content for %s', async (_, base, head) => {
    expect(await classifyChannel(base, head)).toBe('content');
  });
});

describe('hunks', () => {
  it('give head when all are applied, and base when none is', () => {
    const text = fc.array(fc.constantFrom('a', 'b\n', 'c\n', '\n', 'd\r\n')).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(
        text,
        text,
        (base, head) => applyHunks(base, findHunks(base, head)) === head && applyHunks(base, []) === base,
      ),
    );
  });

  it.each([
    ['a line added', 'a\nb', 'a\nb\nc', [[2, [], ['c']]]],
    ['a line and a final newline added', 'a\nb', 'a\nb\nc\n', [[2, [], ['c\n']]]],
    ['a line added under CRLF', 'a\r\nb', 'a\r\nb\r\nc', [[2, [], ['c']]]],
    ['the last line removed', 'a\nb\nc', 'a\nb', [[2, ['c'], []]]],
    ['the last lines and the final newline removed', 'a\r\nb\r\nc\r\n', 'a', [[1, ['b\r\n', 'c\r\n'], []]]],
    ['the last line changed', 'a\nb', 'a\nB\nc', [[1, ['b'], ['B\n', 'c']]]],
    ['only the final newline added', 'a\nb', 'a\nb\n', [[1, ['b'], ['b\n']]]],
    [
      'lines added on both sides of the last',
      'b',
      'a\nb\nc',
      [
        [0, [], ['a\n']],
        [1, [], ['c']],
      ],
    ],
  ])('hold only what changed at a missing final newline: %s', (_, base, head, expected) => {
    const hunks = findHunks(base, head);
    expect(hunks.map(({ baseStart, removed, added }) => [baseStart, removed, added])).toEqual(expected);
    expect(applyHunks(base, hunks)).toBe(head);
  });

  it('change their own lines and no others, in every subset', () => {
    const text = fc
      .tuple(
        fc.array(fc.constantFrom('a\n', 'b\n', 'c\n', '\n', 'a\r\n'), { maxLength: 6 }),
        fc.constantFrom('', 'a', 'b'),
      )
      .map(([lines, last]) => lines.join('') + last);
    const trim = (lines) => lines.map((line) => line.trimEnd());
    fc.assert(
      fc.property(text, text, (base, head) => {
        const hunks = findHunks(base, head);
        expect(applyHunks(base, hunks)).toBe(head);
        for (const { headStart, added } of hunks)
          expect(splitLines(head).slice(headStart, headStart + added.length)).toEqual(added);
        for (let mask = 0; mask < 2 ** hunks.length; mask++) {
          const chosen = hunks.filter((_, index) => mask & (1 << index));
          const expected = splitLines(base);
          for (const { baseStart, removed, added } of chosen.toReversed())
            expected.splice(baseStart, removed.length, ...added);
          const applied = applyHunks(base, chosen);
          expect(trim(splitLines(applied))).toEqual(trim(expected));
          if (!chosen.includes(hunks.at(-1)) && !base.endsWith('\n') && base !== '') expect(applied).not.toMatch(/\n$/);
        }
      }),
      { numRuns: 2000 },
    );
  });

  it('become one when a long file is rewritten', () => {
    const [base, head] = ['a', 'b'].map(
      (mark) => `same\n${Array.from({ length: 3000 }, (_, line) => `${mark}${line}\n`).join('')}same\n`,
    );
    const hunks = findHunks(base, head);
    expect(hunks).toMatchObject([{ baseStart: 1, added: { length: 3000 } }]);
    expect(applyHunks(base, hunks)).toBe(head);
  });
});

describe("a hunk's lines in another version of the file", () => {
  const texts = (base, head) => ({ base: base.replace(/./g, '$&\n'), head: head.replace(/./g, '$&\n') });

  it.each([
    ['below the same line from main', texts('Xabc', 'XabcX'), texts('abc', 'abcX'), 'head', [5, 5], [4, 4]],
    ['the second of two alike', texts('mmmabcd', 'mmmaXbcXd'), texts('abcd', 'aXbcXd'), 'head', [8, 8], [5, 5]],
    ['where main has the first of two', texts('aXbcd', 'aXbcXd'), texts('abcd', 'aXbcXd'), 'head', [5, 5], [5, 5]],
    [
      'past a block that main moved',
      texts('abcdefg', 'aXbcdefg'),
      texts('defgabc', 'defgaXbc'),
      'head',
      [2, 2],
      [6, 6],
    ],
    ['where main has half of it', texts('maXb', 'maXYb'), texts('ab', 'aXYb'), 'head', [4, 4], [3, 3]],
    ['removed after a hunk that main has too', texts('aXbcd', 'aXbd'), texts('abcd', 'aXbd'), 'base', [4, 4], [3, 3]],
    ['a whole file', texts('', 'bc'), texts('', 'abcd'), 'head', [1, 2], [1, 4]],
  ])('%s', (_, merged, own, side, lines, expected) => {
    expect(mapLines(merged, own)(lines, side)).toEqual(expected);
  });
});
