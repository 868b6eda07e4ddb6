import { test as base, vi } from 'vitest'
import { DSH_FIXTURES, withSandbox } from './fixtures.ts'
import { herdr } from './running-herdr.ts'

/**
 * For tests of the built command and the plugin against real programs, which need no display. Fixtures are made in
 * this order, and DSH must start after herdr to find it.
 */
export const test = base.extend({ sandbox: withSandbox, herdr, ...DSH_FIXTURES })

export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 200 })

export { expect } from 'vitest'
