import fc from 'fast-check';
import { expect, it } from 'vitest';
import { buildNeutralArm, NEUTRAL_EDITS } from '../../../src/arms/neutral.js';
import { range } from '../../../src/collections.js';
import { createEdit } from '../../../src/modules/edits.js';
import { textBlob } from '../../../src/repo/snapshot.js';

const OF_HEAD = 19;
const files = { commit: null, files: new Map() };
const arm = (content) => ({ prompt: [{ role: 'system', content }], files });
const neutral = async (base, head, variant = 0) =>
  (await buildNeutralArm({ base: arm(base), head: arm(head), testedEdits: [] }, variant, false))?.prompt[0].content;

it('every neutral edit is another one, at the place of the edit', async () => {
  const edits = await Promise.all(range(NEUTRAL_EDITS).map((each) => neutral('a\nteh\nc', 'a\nthe\nc', each)));
  expect(new Set(edits).size).toBe(NEUTRAL_EDITS);
  for (const edit of edits.slice(0, 16)) expect(edit).toMatch(/^a\nteh\n.{1,40}\nc$/);
  for (const edit of edits.slice(16)) expect(edit).toMatch(/^a\nthe\n.{1,40}\nc$/);
});

it.each([
  ['added', 'a\nb', `a\n${'x'.repeat(900)}\nb`, 900],
  ['removed', `a\n${'x'.repeat(900)}\nb`, 'a\nb', 900],
  ['changed in a long line', `${'x'.repeat(900)}a`, `${'x'.repeat(900)}b`, 1],
])('a neutral edit is about the size of what was %s', async (_, base, head, size) => {
  expect(Math.abs((await neutral(base, head)).length - base.length - size)).toBeLessThan(45);
});

it('a neutral edit keeps every line of its own arm, and has none of those that the other adds', async () => {
  const lines = (...choices) => fc.array(fc.constantFrom(...choices), { minLength: 1, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(lines('1', '2', '3'), lines('1', '2', '9'), fc.boolean(), async (base, head, ofHead) => {
      const edit = await neutral(base.join('\n'), head.join('\n'), ofHead ? OF_HEAD : 0);
      if (base.join() === head.join()) expect(edit).toBeUndefined();
      else expect(edit.split('\n').filter((line) => /^\d$/.test(line))).toEqual(ofHead ? head : base);
    }),
  );
});

it.each([
  ['s/SKILL.md', '---\nname: a\n---\nBody\n', '---\nname: b\n---\nBody\n', /^---\nname: a\n---\nThis text.*\nBody\n$/],
  ['s/SKILL.md', undefined, '---\nname: b\n---\nBody\n', /^---\nname: "s"\ndescription: .*\n---\nThis text.*\n$/],
  ['AGENTS.md', 'Rules\n', undefined, /^Rules\nThis text.*\n$/],
  ['prompt.py', 'a = 1\n', 'a = 2\n', /^none$/],
])('for an agent that reads files, %s stays loadable', async (path, before, after, expected) => {
  const module = (text) => (text === undefined ? undefined : { path, names: [path], blob: textBlob(text) });
  const testedEdits = [await createEdit(path, module(before), module(after))];
  const edited = await buildNeutralArm({ base: arm('a'), head: arm('a'), testedEdits }, 0, true);
  expect((await edited?.files.files.get(path).text()) ?? 'none').toMatch(expected);
});

it.each([
  ['changed', 'Old\n', 'New\n', /^New\n- The page.*\n$/],
  ['added', undefined, 'New\n', /^New\n- The page.*\n$/],
  ['deleted', 'Old\n', undefined, /^- The page.*\n$/],
])("a neutral edit to head's files keeps what was %s", async (_, before, after, expected) => {
  const module = (text) => text && { path: 'AGENTS.md', names: ['AGENTS.md'], blob: textBlob(text) };
  const testedEdits = [await createEdit('AGENTS.md', module(before), module(after))];
  const head = { ...arm('a'), files: { commit: null, files: new Map([['other.md', textBlob('Only in head.')]]) } };
  const edited = await buildNeutralArm({ base: arm('a'), head, testedEdits }, OF_HEAD, true);
  expect(await edited.files.files.get('AGENTS.md').text()).toMatch(expected);
  expect(edited.files.files.has('other.md')).toBe(true);
});
