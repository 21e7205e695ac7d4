import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    setupFiles: ['test/support/setup.ts'],
    // These bound a hang. No test asserts on time.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
