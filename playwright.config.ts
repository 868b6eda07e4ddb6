import { defineConfig } from '@playwright/test'
import { HAS_XVFB } from './e2e/support/display.ts'

export default defineConfig({
  testDir: 'e2e',
  testMatch: '*.spec.ts',
  workers: HAS_XVFB ? 2 : 1,
  fullyParallel: true,
  timeout: 150_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  reporter: 'list',
})
