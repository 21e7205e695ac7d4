import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { holdSections } from '../../src/modules/section-hold.js';
import { jobOf, LEAKY_LINE, replyWith, casesOf } from '../support/agent.js';
import { armsOf, planOf, probeOn } from '../support/arms.js';
import { gate } from '../support/gate.js';

const INTRO = '# Agent\n\nYou judge jobs.';
const SCORING = '## Scoring\n\nScore each job from one to five.\n\n### Ties\n\nRound a tie down.';
const TONE = '## Tone\n\nBe brief and kind.';
const doc = (...sections) => `${sections.join('\n\n')}\n`;
const BASE = doc(INTRO, SCORING, TONE);
const held = async (head, name = 'Scoring', base = BASE) => (await holdSections(base, head, [name])).text;

describe('a focal section is put back, and the rest is kept, when the section is', () => {
  const tone = `${TONE} Smile.`;
  it.each([
    ['edited', doc(INTRO, SCORING.replace('five', 'ten'), tone)],
    ['given a new subsection', doc(INTRO, SCORING, '### Bonus\n\nAdd one.', tone)],
    ['without its subsection', doc(INTRO, '## Scoring\n\nScore each job from one to five.', tone)],
    ['renamed', doc(INTRO, SCORING.replace('Scoring', 'Rubric'), tone)],
    ['renamed and rewritten', doc(INTRO, '## Rubric\n\nGive every job a score out of ten.', tone)],
    ['made a setext heading', doc(INTRO, SCORING.replace('## Scoring', '🎯 **Scoring**\n-------'), tone)],
    ['deleted', doc(INTRO, tone)],
  ])('%s', async (_, head) => {
    expect(await held(head)).toBe(doc(INTRO, SCORING, tone));
  });

  it('moved: it stays where head has it', async () => {
    expect(await held(doc(INTRO, TONE, SCORING.replace('five', 'ten')))).toBe(doc(INTRO, TONE, SCORING));
  });

  it('the last one, and text is added after it or it is deleted', async () => {
    expect(await held(doc(INTRO, SCORING, `${TONE} Smile.`, '## New\n\nMore.'), 'Tone')).toBe(
      doc(INTRO, SCORING, TONE, '## New\n\nMore.'),
    );
    expect(await held(doc(INTRO, SCORING), 'Tone')).toBe(BASE);
  });

  it('replaced by an unrelated one, which is then tested', async () => {
    const recipes = '## Recipes\n\nSalt pasta water well.';
    expect(await held(doc(INTRO, recipes, TONE))).toBe(doc(INTRO, SCORING, recipes, TONE));
  });
});

describe('headings', () => {
  it('inside code, quotes and frontmatter are text', async () => {
    const text = (word) =>
      `---\nname: Scoring\n---\n\n${word}\n\n\`\`\`\n## Scoring\n${word}\n\`\`\`\n\n> ## Scoring\n> ${word}\n\n## Scoring\n\n~~~\n## Other\n~~~\n\nOwn ${word}.\n`;
    expect(await held(text('new'), 'Scoring', text('old'))).toBe(text('new').replace('Own new', 'Own old'));
  });

  const twice = (jobs, meals) => doc('# Jobs', `## Scoring\n\n${jobs}`, '# Meals', `## Scoring\n\n${meals}`);
  it.each([
    ['Scoring', twice('a', 'b')],
    ['Jobs > Scoring', twice('a', 'y')],
    ['meals > ## scoring', twice('x', 'b')],
  ])('that repeat are told apart by "%s"', async (name, expected) => {
    expect(await held(twice('x', 'y'), name, twice('a', 'b'))).toBe(expected);
  });

  it('that a change repeats elsewhere are not focal', async () => {
    const head = doc(INTRO, '## Meals', '### Scoring\n\nFive stars for pie.', SCORING, TONE);
    expect(await held(head)).toBe(head);
  });
});

it('holding never loses an edit elsewhere, and never lets a focal one through', async () => {
  const body = fc.constantFrom('', 'alpha', 'beta\n\n```\n# gamma\n```', '- delta\n- epsilon');
  const edit = fc.record({ old: body, fresh: fc.option(body) });
  await fc.assert(
    fc.asyncProperty(
      fc.array(edit, { minLength: 1, maxLength: 6 }),
      fc.nat(),
      fc.constantFrom('\n', '\r\n'),
      async (edits, pick, newline) => {
        const focal = pick % edits.length;
        const text = (choose) =>
          doc(...edits.map((each, at) => `## Part ${at}\n\nOwn${at} ${choose(each, at)}`.trim())).replaceAll(
            '\n',
            newline,
          );
        const [base, head] = [text(({ old }) => old), text(({ old, fresh }) => fresh ?? old)];
        expect(await held(head, `Part ${focal}`, base)).toBe(
          text(({ old, fresh }, at) => (at === focal ? old : (fresh ?? old))),
        );
        expect(await held(base, `Part ${focal}`, base)).toBe(base);
      },
    ),
  );
});

describe('a probe on a section', () => {
  const base = { ...probeOn('AGENTS.md#Scoring', {}, { cases: casesOf(12) }), 'AGENTS.md': BASE };

  it('makes no call when only that section is edited', async () => {
    const { probes, notMeasured } = await planOf(base, { 'AGENTS.md': BASE.replace('five', 'ten') });
    expect(probes).toMatchObject([
      { focalEdits: ['AGENTS.md'], testedEdits: [], skipped: expect.stringContaining('intended') },
    ]);
    expect(notMeasured).toEqual([]);
  });

  it('blames lines of the same file, counted as head has them', async () => {
    const head = doc(INTRO, SCORING.replace('five.', 'ten.\nOne.\nTwo.'), `${TONE}\n${LEAKY_LINE}`);
    const { check, model } = await gate(base, { 'AGENTS.md': head }, (call) =>
      replyWith(1 + (jobOf(call) % 3) + Number(call.prompt.includes(LEAKY_LINE))),
    );
    const line = head.split('\n').indexOf(LEAKY_LINE) + 1;
    expect((await check()).probes).toMatchObject([
      { verdict: 'leak', causes: [{ path: 'AGENTS.md', lines: [line, line] }] },
    ]);
    expect(model.calls.filter(({ prompt }) => prompt.includes('ten.'))).toEqual([]);
  });

  it('tests the loss of the rest when the file is deleted', async () => {
    const arms = await armsOf(base, { 'AGENTS.md': null });
    expect([arms.head.includes(SCORING), arms.head.includes('kind'), arms.tested]).toEqual([
      true,
      false,
      ['AGENTS.md'],
    ]);
  });

  it('says that a renamed heading will break later checks', async () => {
    const { notices } = await planOf(base, { 'AGENTS.md': BASE.replace('Scoring', 'Rubric') });
    expect(notices).toMatchObject([
      { kind: 'config', message: expect.stringContaining('names no heading of AGENTS.md') },
    ]);
  });

  it('refuses a heading that is not there', async () => {
    await expect(planOf({ ...base, ...probeOn('AGENTS.md#Scorng') }, { 'AGENTS.md': `${BASE}More.` })).rejects.toThrow(
      /bleedcheck\.yml:3: .* names no heading of AGENTS\.md\. Did you mean "Scoring"\?/,
    );
  });
});
