import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/build.ts',
    // Tests wait on conditions. These bounds only end a test that would wait for ever.
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 150 } },
    // Importing Croft again for each file would take longer than most files' tests. Tests share no state in modules.
    isolate: false,
    unstubEnvs: true,
    // Tests also wait for other processes. Three keep two cores busy, and a fourth only makes each test slower.
    maxWorkers: 3,
  },
});
