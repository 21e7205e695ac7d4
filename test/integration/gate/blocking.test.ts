// What blocks and what does not: small shifts, near ties, broken cases and erratic agents. The models are simulated.
import { describe, expect, it } from 'vitest';
import { renderComment } from '../../../src/index.js';
import { hash } from '../../../src/hash.js';
import { seededRandom } from '../../../src/stats/random.js';
import { agentFiles, jobOf, LEAKY_EDIT, LEAKY_LINE, replyWith, RULES, SCORE } from '../../support/agent.js';
import { gate } from '../../support/gate.js';
import { isRewording } from '../../support/reworder.js';

const MARGIN = { 'min-effect': 'margin' };
const edited = ({ prompt }) => prompt.includes(LEAKY_LINE);
const isBase = ({ prompt }) => prompt.includes(`${RULES}\n# Soul`);
const isHead = ({ prompt }) => prompt.includes(`${RULES}${LEAKY_LINE}\n\n# Soul`);
const isNeutral = (call) => !isHead(call) && !isBase(call) && !isRewording(call);
/** The edit moves these jobs, and so does about every third other change to the prompt. */
const tied = (call, jobs) =>
  jobs.includes(jobOf(call)) && (edited(call) || (!isBase(call) && parseInt(hash(call.prompt)[0], 16) < 6));
const broken = (call, jobs) => jobs.includes(jobOf(call)) && edited(call);
const prepare = (agent, top = {}, probe = {}, edit = LEAKY_EDIT) =>
  gate(agentFiles({ concurrency: 1, ...top }, probe), edit, agent);
const check = async (...given) => (await prepare(...given)).check();

describe('a small shift', () => {
  const small = (call) => replyWith(2 + (edited(call) ? 0.2 : 0));

  it('is reported and does not block under min-effect: margin', async () => {
    const report = await check(small, MARGIN);
    expect(report).toMatchObject({ verdict: 'leak', blocked: false, probes: [{ blocks: false, nearTies: [] }] });
    expect(report.probes[0].metrics[0]).toMatchObject({ minEffect: 0.3, size: 0.2, blocks: false });
    expect(renderComment(report)).toMatch(/Small shift\.[^]*\| small shift<br>/);
    expect(renderComment(report)).not.toContain('❌');
  });

  it('blocks without the line, which the comment then offers', async () => {
    const report = await check(small);
    expect(report.blocked).toBe(true);
    expect(renderComment(report)).toContain('add the top-level line `min-effect: margin`');
  });

  it.each([
    ['a large shift', (call) => replyWith(2 + Number(edited(call)))],
    ['a broken case', (call) => replyWith(broken(call, [0]) ? 4 : 2)],
  ])('is not what the comment calls %s', async (_, agent) => {
    expect(renderComment(await check(agent))).not.toContain('min-effect: margin');
  });

  it.each([
    [0.1, small, true],
    [0, small, true],
    [1.5, (call) => replyWith(1 + Number(edited(call))), false],
    [1.5, (call) => replyWith(broken(call, [0]) ? 3 : 1), false],
    [0.25, (call) => replyWith(broken(call, [0]) ? 3 : 1), true],
  ])("is judged by the metric's own min-effect of %d", async (own, agent, blocked) => {
    const report = await check(agent, MARGIN, { metrics: [{ ...SCORE, 'min-effect': own }] });
    expect(report).toMatchObject({ verdict: 'leak', blocked });
  });

  it.each([
    [{}, 0.25, 'the top-level `min-effect: margin`'],
    [MARGIN, 1.5, 'a min-effect of 0.3 or less'],
  ])('names a broken case that an own min-effect lets pass', async (top, own, needed) => {
    const agent = (call) => replyWith(broken(call, [0]) ? 3 : 1);
    const { blocked, reason } = await check(agent, top, { metrics: [{ ...SCORE, 'min-effect': own }] });
    expect(blocked).toBe(false);
    expect(reason).toContain('The shift of 0.17 is under its min-effect');
    expect(reason).toContain(`It moved \`job-0\` decisively, which blocks only with ${needed}.`);
  });

  it('blocks under budget: paper, which has its own rule', async () => {
    expect((await check(small, { ...MARGIN, budget: 'paper' })).blocked).toBe(true);
  });

  it('does not block on a first estimate that is too large', async () => {
    // Head is 0.6 higher in the first round, which is a leak at once, and 0.2 higher after it.
    let heads = 0;
    const fading = (call) => replyWith(2 + (edited(call) ? (heads++ < 12 ? 0.6 : 0.2) : 0));
    const report = await check(fading, {}, { metrics: [{ ...SCORE, 'min-effect': 0.55 }] });
    expect(report).toMatchObject({ verdict: 'leak', blocked: false });
  });

  it('has a clear error for a number at the top level', async () => {
    expect((await check(small, { 'min-effect': 0.3 })).reason).toMatch(
      /min-effect must be margin or 0\. Put a number on a metric/,
    );
  });
});

describe('near ties', () => {
  const withTies = (call) => replyWith(tied(call, [1, 7]) ? 4 : 3);

  it.each([[{}], [MARGIN]])('are named and do not block, with %j', async (top) => {
    const report = await check(withTies, top);
    expect(report).toMatchObject({ verdict: 'leak', blocked: false });
    expect(report.probes[0]).toMatchObject({ nearTies: ['job-1', 'job-7'], blocks: false, causes: [] });
    expect(renderComment(report)).toMatch(/Near ties\..*`job-1` and `job-7`.*move them as far/);
    expect(renderComment(report)).not.toMatch(/❌|Cause/);
  });

  it('are tried with edits at the same place, on those cases only, and are stored', async () => {
    const { model, check: run } = await prepare(withTies);
    const first = await run();
    const neutral = model.calls.filter(isNeutral);
    expect(new Set(neutral.map(jobOf))).toEqual(new Set([1, 7]));
    for (const { prompt } of neutral)
      expect(prompt).toMatch(/^# Rules\n\nBe exact\.\n(Always look.*\n)?[^]{1,60}\n\n# Soul/);
    const again = await run();
    expect(again.usage).toMatchObject({ calls: 0, reusedCalls: first.usage.calls });
    expect(again.probes).toEqual(first.probes);
  });

  it.each([
    ['half the scale', (call) => replyWith(broken(call, [4]) ? 3 : 1), {}],
    ['a reversed label', (call) => replyWith(broken(call, [4]) ? 4 : 3), {}],
    ['a crossed threshold', (call) => replyWith(broken(call, [4]) ? 2 : 1), { metrics: [{ ...SCORE, threshold: 2 }] }],
  ])('do not hide a case that moves by %s', async (_, agent, probe) => {
    const report = await check(agent, MARGIN, probe);
    expect(report).toMatchObject({ blocked: true, probes: [{ nearTies: [], neutralEdits: 24 }] });
    expect(report.reason).toContain('It moved `job-4` decisively, and 24 neutral edits did not do the same.');
  });

  it('include a case that only the exact edit moves, since a neutral edit to head moves it back', async () => {
    const report = await check((call) => replyWith(jobOf(call) === 4 && isHead(call) ? 4 : 3), MARGIN);
    expect(report).toMatchObject({ verdict: 'leak', blocked: false, probes: [{ nearTies: ['job-4'] }] });
  });

  it('are tried on head only for a metric that never varies', async () => {
    const random = seededRandom(1);
    const { model, check: run } = await prepare(
      (call) => replyWith(jobOf(call) === 4 ? (broken(call, [4]) ? 5 : 1) : 2 + Number(random.float() < 0.2)),
      MARGIN,
      { metrics: [SCORE] },
    );
    expect(await run()).toMatchObject({ blocked: true, probes: [{ neutralEdits: 16 }] });
    expect(model.calls.filter((call) => isNeutral(call) && edited(call))).toEqual([]);
  });

  it('are not cases that a neutral edit to head moves further, or only half the way back', async () => {
    for (const withFiller of [5, 3]) {
      const agent = (call) => replyWith(!broken(call, [4]) ? 2 : isHead(call) ? 4 : withFiller);
      expect(await check(agent, MARGIN)).toMatchObject({ blocked: true, probes: [{ nearTies: [] }] });
    }
  });

  it('are named beside a broken case', async () => {
    const report = await check((call) => replyWith(broken(call, [0]) ? 5 : tied(call, [3]) ? 4 : 3), MARGIN);
    expect(report).toMatchObject({ blocked: true, probes: [{ nearTies: ['job-3'] }] });
    expect(renderComment(report)).toContain('`job-3` moved too');
  });

  it('are not cases that neutral edits move only half as far', async () => {
    const agent = (call) => replyWith(1 + (jobOf(call) === 0 ? Number(!isBase(call)) + Number(edited(call)) : 0));
    expect(await check(agent, MARGIN)).toMatchObject({ blocked: true, probes: [{ nearTies: [] }] });
  });

  it('leave one case that moves by a point as a small shift, which blocks only without the line', async () => {
    const agent = (call) => replyWith(broken(call, [0]) ? 2 : 1);
    expect([(await check(agent, MARGIN)).blocked, (await check(agent)).blocked]).toEqual([false, true]);
  });

  it.each([
    ['no leak', () => replyWith(3), {}, false],
    ['a shift in most cases', (call) => replyWith(isBase(call) ? 2 : 4), MARGIN, true],
    ['budget: paper', (call) => replyWith(tied(call, [0, 1, 2, 3]) ? 4 : 3), { budget: 'paper' }, true],
  ])('are not looked for with %s', async (_, agent, top, blocked) => {
    const { model, check: run } = await prepare(agent, top);
    expect((await run()).blocked).toBe(blocked);
    expect(model.calls.filter(isNeutral)).toEqual([]);
  });

  it('are not assumed where the neutral edits fail', async () => {
    const report = await check(
      (call) => (isNeutral(call) ? { status: 400, message: 'Too long.' } : withTies(call)),
      MARGIN,
    );
    expect(report).toMatchObject({ blocked: true, probes: [{ nearTies: [], neutralEdits: 0 }] });
    expect(renderComment(report)).toMatch(/were not run in full.*Too long/);
  });

  it("are found through the files, for the user's own agent", async () => {
    const script = `const { readFileSync: read } = require('fs');
      const moved = JSON.parse(read(0, 'utf8')).input === 'Job 0' && read('AGENTS.md', 'utf8').length > ${RULES.length};
      console.log(JSON.stringify({ text: JSON.stringify({ score: moved ? 5 : 2 }) }));`;
    const cases = [0, 1, 2].map((job) => ({ id: `job-${job}`, input: `Job ${job}` }));
    const top = { provider: 'command', agent: { command: 'node agent.cjs' }, budget: 30 };
    const files = { ...agentFiles(top, { cases, metrics: [SCORE] }), 'agent.cjs': script };
    const report = await (await gate(files, LEAKY_EDIT, () => '')).check();
    expect(report).toMatchObject({ verdict: 'leak', blocked: false, probes: [{ nearTies: ['job-0'] }] });
  });
});

describe('an erratic agent', () => {
  const erratic =
    (when, random = seededRandom(1)) =>
    (call) =>
      replyWith(when(call) ? (random.float() < 0.5 ? 1 : 5) : 3);

  it('blocks, and blame finds the lines', async () => {
    const edit = { ...LEAKY_EDIT, 'SOUL.md': '# Soul\n\nBe nice.\n' };
    const report = await check(erratic(edited), MARGIN, { metrics: [SCORE] }, edit);
    expect(report).toMatchObject({ verdict: 'leak', blocked: true });
    expect(report.reason).toMatch(
      /`score` became erratic; the SD of its replies to one case went from 0\.00 to [12]\.\d\d/,
    );
    expect(report.probes[0].causes.map(({ path }) => path)).toEqual(['AGENTS.md']);
  });

  it('is not one that an edit makes steadier', async () => {
    expect((await check(erratic(isBase), MARGIN, { metrics: [SCORE] })).blocked).toBe(false);
  });

  it('is not one that now and then scores a point higher', async () => {
    let heads = 0;
    const report = await check((call) => replyWith(2 + Number(edited(call) && heads++ % 5 === 0)), MARGIN);
    expect(report.blocked).toBe(false);
    expect(report.probes[0].metrics[0].spread).toBeUndefined();
  });
});

it('a noisy probe says what it ruled out, and stops when the rest of the budget cannot settle it', async () => {
  const asked = new Map();
  // Both arms give each case 2, 3, 2, 3 and so on, out of step with each other.
  const noisy = (call) => {
    const key = `${call.input} ${edited(call)}`;
    asked.set(key, (asked.get(key) ?? 0) + 1);
    return replyWith((asked.get(key) + jobOf(call) + Number(edited(call))) % 2 === 0 ? 2 : 3);
  };
  const report = await check(noisy, MARGIN, { metrics: [{ ...SCORE, margin: 0.1 }] });
  const { bound, interval } = report.probes[0].metrics[0];
  expect(bound).toBeCloseTo(Math.max(...interval.map(Math.abs)), 6);
  expect(report.reason).toContain(
    `shows no shift above ${Math.ceil(bound * 100) / 100} in \`score\`. \`clean\` needs a bound of 0.1.`,
  );
  expect(renderComment(report)).toContain('Nothing needs fixing.');
  expect(report.usage.calls).toBeLessThanOrEqual(56);
});
