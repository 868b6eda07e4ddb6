import { defineConfig } from 'vitest/config'

export default defineConfig(({ mode }) => ({
  test: {
    maxWorkers: '100%',
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{electron,renderer,shared,testing}/**/*.test.ts'],
          testTimeout: mode === 'fuzz' ? 0 : 60_000,
        },
      },
      // These run what `npm run build` has made.
      {
        test: {
          name: 'programs',
          include: ['e2e/*.test.ts'],
          testTimeout: 150_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
    ],
  },
}))
