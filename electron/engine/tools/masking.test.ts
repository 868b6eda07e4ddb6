import { expect, test } from 'vitest'
import { fail } from '#shared/errors.ts'
import { defaultSettings } from '#shared/settings.ts'
import { LogBuilder } from '#testing/log-builder.ts'
import { read, sandbox } from '#testing/reading.ts'
import { lastLines } from './herdr-readers.ts'
import { SESSIONS_LIST } from './sessions-list.ts'
import { conversationOf } from './sessions-read.ts'
import { tool } from './tool.ts'

const KEY = 'sk-a1b2c3d4e5f6a7b8c9d0'

test("another session's key is masked, wherever its message is cut", async () => {
  const log = await read(new LogBuilder().turn(`Call it with ${KEY} today.`, 'Done.'))
  const within = (maxChars) => conversationOf(log, { maxMessages: 5, maxChars })
  expect(within(100)).toContain('Call it with [redacted] today.')
  expect(within(22)).not.toContain('sk-')
})

test("the end of an agent's pane is masked by the lines above it", () => {
  expect(lastLines('user,password\nann,tulip', 1)).toBe('ann,[redacted]')
})

test('a key in a title is neither listed nor found', async () => {
  const call = {
    caller: {},
    places: sandbox().places,
    fleet: { settings: defaultSettings() },
    dsh: { sessions: () => [{ id: 'a', live: true, title: `Use ${KEY}` }] },
  }
  expect(await SESSIONS_LIST.run({}, call)).toContain('"Use [redacted]"')
  expect(await SESSIONS_LIST.run({ query: 'sk-a1' }, call)).toMatch(/^0 shown/)
})

test("every tool's data and errors are masked, and its ids and paths still work", async () => {
  const handles = { taskId: 'Tq4Zk9Vb2XmR7wLp0NdJ5hYc', files: ['Tq4Zk9Vb2XmR7wLp0NdJ5hYc.js'], outputTokens: 1200 }
  const said = { messages: [{ text: `Got ${KEY}` }], meta: { password: 'tulip' }, summary: 'Use mysql://app:tul…' }
  expect(await tool('any', '', {}, async () => ({ ...handles, ...said })).run({}, {})).toEqual({
    ...handles,
    messages: [{ text: 'Got [redacted]' }],
    meta: { password: '[redacted]' },
    summary: 'Use …',
  })
  const failing = tool('any', '', {}, async () => fail('unexpected', { detail: `refused ${KEY}` }))
  await expect(failing.run({}, {})).rejects.toThrow('refused [redacted]')
})
