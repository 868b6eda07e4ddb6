import { expect, test } from 'vitest'
import { defaultSettings } from '#shared/settings.ts'
import { messageable } from './sessions-send.ts'

test.each([
  ['read-only in its log and in DSH', true, 'read-only', true, undefined],
  ['cold, and read-only in its log', true, 'workspace-write', false, undefined],
  ['widened in its log', false, 'read-only', true, 'not-read-only'],
  ['widened a moment ago', true, 'workspace-write', true, 'not-read-only'],
])('a message to a side thread that is %s', async (_name, isReadOnly, sandbox, live, reason) => {
  const context = {
    dsh: { sessions: async () => [{ id: 'side', live }], sandboxOf: async () => sandbox },
    fleet: { settings: { ...defaultSettings(), allowResume: true } },
    logs: { facts: { standing: async () => ({ isSideThread: true, isReadOnly }) } },
  }
  const refusal = await messageable(context, 'side').then(
    () => undefined,
    (error) => error.problem.reason,
  )
  expect(refusal).toBe(reason)
})
