import { describe, expect, it } from 'vitest';
import { plan } from '../../../src/index.js';
import { agentFiles, FOCAL, HARMLESS_EDIT, LEAKY_LINE, RULES, SCORE, scorer } from '../../support/agent.js';
import { gate } from '../../support/gate.js';

const LONG = RULES + 'Weigh every fact with care and skill...\n'.repeat(1200);
const long = (top, agent = scorer) =>
  gate({ ...agentFiles(top), 'AGENTS.md': LONG }, { 'AGENTS.md': `${LONG}Be brief.\n` }, agent, 5);
const sonnetBill = ({ input, cacheRead, cacheWrite, output }) =>
  (2 * input + 0.1 * cacheRead + 2.5 * cacheWrite + 10 * output) / 1e6;

it("each arm's prompt is written to the cache once, and the report gives the server's own figures", async () => {
  const { check, model } = await long();
  const { usage } = await check();
  const { input, cacheRead, cacheWrite, output } = model.tokens;

  expect(cacheRead).toBe(11 * cacheWrite);
  expect(usage).toMatchObject({
    calls: 24,
    inputTokens: input,
    cacheReadTokens: cacheRead,
    cacheWriteTokens: cacheWrite,
    outputTokens: output,
  });
  expect(usage.costUsd).toBeCloseTo(sonnetBill(model.tokens), 6);
});

it('plan estimates the cost of a whole budget', async () => {
  const { check, repository } = await long({ budget: 'paper' }, (call) => scorer(call).padEnd(1200));
  const { estimate } = await plan({ cwd: repository.folder, base: 'main' });
  const { usage } = await check();

  expect(estimate.calls).toBe(usage.calls);
  expect(estimate.costUsd / usage.costUsd).toBeGreaterThan(1);
  expect(estimate.costUsd / usage.costUsd).toBeLessThan(1.2);
});

describe('the caps', () => {
  it.each([0.25, 0.4, 0.7])('hold at $%d with every reply at max-tokens and requests in flight', async (maxUsd) => {
    const { check, model } = await long({}, (call) => scorer(call).padEnd(4 * 4096));
    const report = await check({ maxUsd, concurrency: 16 });

    expect(sonnetBill(model.tokens)).toBeLessThanOrEqual(maxUsd);
    expect(report).toMatchObject({ verdict: 'inconclusive', reason: expect.stringContaining(`max-usd (${maxUsd})`) });
  });

  it('do not stop a run that fits, though its requests in flight might not have', async () => {
    expect((await (await long()).check({ maxUsd: 0.3 })).verdict).toBe('clean');
  });

  it('cannot be lost to a misspelt option', async () => {
    await expect((await long()).check({ maxUSD: 0.01 })).rejects.toThrow(
      'There is no option "maxUSD". Did you mean "maxUsd"?',
    );
  });

  it('make no call that they cannot pay for', async () => {
    const { check, model } = await long();
    expect(await check({ maxUsd: 0.01 })).toMatchObject({
      verdict: 'unmeasured',
      reason: expect.stringContaining('Raise the cap'),
    });
    expect(model.calls).toEqual([]);
  });

  it('count the calls of all probes, and a higher one goes on from there', async () => {
    const probes = ['one', 'two'].map((name) => ({ name, focal: FOCAL, cases: 'probes/jobs.yml', metrics: [SCORE] }));
    const { check, model } = await gate(agentFiles({ probes }), HARMLESS_EDIT, scorer, 5);
    expect((await check({ maxCalls: 31 })).verdict).toBe('inconclusive');
    expect(model.calls).toHaveLength(30);
    expect(await check()).toMatchObject({ verdict: 'clean', usage: { calls: 18, reusedCalls: 30 } });
  });

  it('hold blame too, and the verdict stands', async () => {
    const { check, model } = await gate(agentFiles(), { 'AGENTS.md': `First.\n${RULES}${LEAKY_LINE}\n` }, scorer);
    const { verdict, probes } = await check({ maxCalls: 28 });
    expect([verdict, model.calls.length]).toEqual(['leak', 28]);
    expect(probes[0]).toMatchObject({
      causes: [{ path: 'AGENTS.md', lines: null }],
      blame: expect.stringMatching(/could not tell.*max-calls/),
    });
  });
});

describe('a price', () => {
  it('that is unknown is null, with a warning', async () => {
    const { check, warnings } = await gate(agentFiles(), HARMLESS_EDIT, scorer);
    expect((await check({ model: 'claude-next' })).usage.costUsd).toBeNull();
    expect(warnings).toEqual([expect.stringContaining('max-usd cannot hold')]);
  });

  it('that is unknown is reported once for a model that is also the judge', async () => {
    const files = agentFiles(
      { judge: { model: 'claude-next' } },
      { metrics: [{ name: 'warm', judge: 'Is it warm?' }] },
    );
    const { check, warnings } = await gate(files, HARMLESS_EDIT, scorer);
    await check({ model: 'claude-next' });
    expect(warnings.filter((warning) => warning.includes('max-usd cannot hold'))).toHaveLength(1);
  });

  it('that is unknown warns of a cap on a keyless server too', async () => {
    const { check, warnings } = await gate(
      agentFiles({ provider: 'openai-compatible', model: 'local' }),
      HARMLESS_EDIT,
      scorer,
    );
    await check({ apiKey: undefined });
    await check({ apiKey: undefined, maxUsd: 1 });
    expect(warnings).toHaveLength(1);
  });

  it('in the config outranks the table', async () => {
    const { check, model } = await gate(agentFiles({ price: { input: 0, output: 1000 } }), HARMLESS_EDIT, scorer);
    expect((await check({ maxUsd: 100 })).usage.costUsd).toBeCloseTo(model.tokens.output / 1000, 6);
  });
});
