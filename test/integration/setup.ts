import { afterEach, vi } from 'vitest';
import { cleanUp } from '../support/cleanup.js';

// The pauses between retries and between polls pass 20 times as fast. Timeouts and deadlines keep their length.
vi.mock(import('node:timers/promises'), async (importOriginal) => {
  const timers = await importOriginal();
  return { ...timers, setTimeout: (ms = 1, value, options) => timers.setTimeout(ms / 20, value, options) };
});

afterEach(cleanUp);
