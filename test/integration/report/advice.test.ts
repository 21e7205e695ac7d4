// Each test follows the comment's advice to a check that passes.
import { expect, it } from 'vitest';
import { renderComment } from '../../../src/index.js';
import { agentFiles, CONFIG, FOCAL, LEAKY_EDIT, LEAKY_LINE, RULES, SCORE, scorer, skill } from '../../support/agent.js';
import { gate } from '../../support/gate.js';

const RECIPES = 'skills/recipes/SKILL.md';
const next = (report) => /\*\*Next:\*\* (.*)/.exec(renderComment(report))[1];

it.each([
  ['Undo those lines.', agentFiles(), LEAKY_EDIT, { 'AGENTS.md': RULES }],
  ['Put those lines back.', { ...agentFiles(), ...LEAKY_EDIT }, { 'AGENTS.md': RULES }, LEAKY_EDIT],
  [
    `move those lines into \`${FOCAL}\``,
    agentFiles(),
    { [RECIPES]: skill('recipes', `Rate the recipe.\n${LEAKY_LINE}`), 'SOUL.md': '# Soul\n\nBe kind.\nBe brief.\n' },
    {
      [RECIPES]: skill('recipes', 'Rate the recipe.'),
      [FOCAL]: skill('job-fit', `Score the job from 1 to 5.\n${LEAKY_LINE}`),
    },
  ],
])('%s', async (advice, base, change, followed) => {
  const { check, repository } = await gate(base, change, scorer);
  const report = await check();
  expect([report.blocked, next(report)]).toEqual([true, expect.stringContaining(advice)]);
  expect(next(report)).not.toContain('min-effect');
  repository.commit(followed);
  expect((await check()).blocked).toBe(false);
});

it('does not advise a move into the focal module that another probe would block', async () => {
  const probes = [FOCAL, RECIPES].map((focal, index) => ({
    name: `p${index}`,
    focal,
    cases: 'probes/jobs.yml',
    metrics: [SCORE],
  }));
  const base = { ...agentFiles(), [CONFIG]: JSON.stringify({ compose: 'concat', probes }) };
  expect(next(await (await gate(base, LEAKY_EDIT, scorer)).check())).toMatch(
    /Undo those lines.*That needs the workflow for commands/,
  );
});

it('says to raise the cap that stopped blame, which then finds the lines', async () => {
  const { check } = await gate(agentFiles(), { ...LEAKY_EDIT, 'SOUL.md': 'Be brief.\n' }, scorer);
  expect(next(await check({ maxCalls: 26 }))).toContain('with a higher cap');
  expect(next(await check())).toContain('Undo those lines.');
});
