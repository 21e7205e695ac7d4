import { expect, it, vi } from 'vitest';
import { progressDisplay } from '../../../src/report/progress.js';

it('shows progress at a steady beat, and nothing in a quick run', () => {
  vi.useFakeTimers();
  const shown = [];
  const display = progressDisplay(10_000, (text) => shown.push(text));
  display.update({ stage: 'measuring', calls: 0, maxCalls: 72 });
  vi.advanceTimersByTime(9000);
  display.update({ stage: 'measuring', calls: 5, maxCalls: 72 });
  vi.advanceTimersByTime(12_000);
  display.stop();
  vi.advanceTimersByTime(60_000);
  vi.useRealTimers();
  expect(shown).toEqual(['Measuring: 5 of at most 72 calls, 10 s', 'Measuring: 5 of at most 72 calls, 20 s']);
});
