import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const project = (name: string, options = {}) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    setupFiles: ['test/support/setup.ts', `test/${name}/setup.ts`],
    // A worker loads the source once for all its files, so a test must undo what it changes in the process.
    isolate: false,
    // These bound a hang. No test asserts on time.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    ...options,
  },
});

export default defineConfig({
  test: {
    // One more than the cores, since some tests only wait.
    maxWorkers: availableParallelism() + 1,
    projects: [
      project('unit'),
      project('integration'),
      project('e2e', { sequence: { concurrent: true }, maxConcurrency: 4 }),
    ],
  },
});
