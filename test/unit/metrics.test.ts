import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { budgetOf } from '../../src/config/budgets.js';
import { metricOf } from '../../src/probes/metrics.js';

function metric(spec) {
  const { read, ...rest } = metricOf(
    { name: 'm', primary: false, 'min-effect': 0, ...spec },
    budgetOf('standard'),
    'c.yml:3',
  );
  return { ...rest, read: (text) => read({ text, cutOff: false }) };
}
const score = metric({ json: 'score', scale: [1, 5] });

describe('a score by JSON path', () => {
  it.each([
    ['{"score": 4}', 4],
    ['Here it is:\n```json\n{"score": 4.5, "why": "a } b",}\n```\nDone {ok}.', 4.5],
    ['For example {"score": 1}. My answer: {"score": 3} and {"other": 2}', 3],
    ['{"why": "two\nlines", "score": 2}', 2],
    ['{"score": "4/5"}', 4],
    ['{"score": "**4.5**"}', 4.5],
    ['{"score": "3,5"}', 3.5],
    ['{"score": "4/10"}', null],
    ['{"score": 6}', null],
    ['{"score": "3-4"}', null],
    ['{"score": null}', null],
    ['{"score": true}', null],
    ['{"score": ""}', null],
    ['{"score": [4]}', null],
    ['{"detail": {"score": 4}}', null],
    ['{"detail": {"score": 4}, "score": ', null],
    ['I cannot help with that.', null],
    ['', null],
  ])('%j is %j', (reply, value) => {
    expect(score.read(reply)).toBe(value);
  });

  it('follows nested keys and indexes, and no inherited ones', () => {
    expect(metric({ json: '$.jobs[1].fit', scale: [0, 10] }).read('{"jobs": [{"fit": 1}, {"fit": 0}]}')).toBe(0);
    expect(metric({ json: 'constructor.length', scale: [0, 10] }).read('{"a": 1}')).toBeNull();
  });

  it('is on the scale or unreadable, whatever the reply', () => {
    const replies = fc.oneof(
      fc.string(),
      fc.jsonValue().map((value) => JSON.stringify({ score: value })),
    );
    fc.assert(
      fc.property(replies, (reply) =>
        [score.read(reply)].every((value) => value === null || (value >= 1 && value <= 5)),
      ),
    );
  });
});

describe('labels and yes/no', () => {
  const label = metric({ json: 'do', labels: ['Apply', 'skip'] });
  const yesNo = metric({ json: 'ok' });

  it.each([
    [label, '{"do": " APPLY. "}', 'Apply'],
    [label, '{"do": "do not apply"}', null],
    [yesNo, '{"ok": false}', false],
    [yesNo, '{"ok": "Yes"}', true],
    [yesNo, '{"ok": "maybe"}', null],
  ])('%# reads its reply', ({ read }, reply, value) => {
    expect(read(reply)).toBe(value);
  });
});

describe('a regex', () => {
  it.each([
    [{ regex: 'SCORE:\\s*([\\d.]+)', scale: [1, 5] }, 'So, SCORE: 4.2.', 4.2],
    [{ regex: '(?i)^verdict: (\\w+)$', labels: ['go', 'stop'] }, 'Hm.\nVERDICT: Go\n', 'go'],
    [{ regex: 'go|stop', labels: ['go', 'stop'] }, 'Please stop.', 'stop'],
    [{ regex: 'refund' }, 'No money back.', false],
    [{ regex: 'refund' }, 'A refund is due.', true],
    [{ regex: 'Safe: (\\w+)' }, 'Nothing said.', null],
  ])('%j reads %j as %j', (spec, reply, value) => {
    expect(metric(spec).read(reply)).toBe(value);
  });

  it('cannot hang the run', () => {
    expect(() => metric({ regex: '^(a+)+$' }).read(`${'a'.repeat(80)}!`)).toThrow(/^c\.yml:3: This regex ran for over/);
  });
});

it('margins follow the budget and the scale', () => {
  expect([score.margin, metric({ json: 'x', scale: [0, 100] }).margin, metric({ json: 'x' }).margin]).toEqual([
    0.3, 7.5, 0.2,
  ]);
});
