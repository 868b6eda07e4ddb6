import { defineConfig } from 'vitest/config'

export default defineConfig(({ mode }) => ({
  test: {
    include: ['{electron,renderer,shared,testing}/**/*.test.ts', 'e2e/*.test.ts'],
    maxWorkers: '100%',
    testTimeout: mode === 'fuzz' ? 0 : 60_000,
  },
}))
