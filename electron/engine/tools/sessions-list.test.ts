import { expect, test } from 'vitest'
import { defaultSettings } from '#shared/settings.ts'
import { LogBuilder } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { recordFork } from '../library/forks.ts'
import { SESSIONS_LIST } from './sessions-list.ts'

test("a workflow's member is listed and found by the label that its parent gave it", async () => {
  const box = sandbox()
  const started = { runId: 'run', seq: 1, childId: 'member', label: 'Audit the cart' }
  box.session(new LogBuilder({ id: 'parent' }).start('Go.').event('tool-workflow/agent-start', started))
  const member = { id: 'member', origin: 'subagent', parentId: 'parent', title: 'You are one of', createdAt: 1 }
  const dsh = { sessions: () => [member] }
  const call = {
    caller: {},
    places: box.places,
    fleet: { settings: defaultSettings() },
    dsh,
    signal: new AbortController().signal,
  }
  expect(await SESSIONS_LIST.run({ scope: 'all', query: 'audit' }, call)).toContain('| "Audit the cart"')
})

test('a fork is listed as one, whether DSH or our record names its parent', async () => {
  const { places } = sandbox()
  recordFork(places.data, 'ours', 'first')
  const sessions = [{ id: 'first' }, { id: 'named', parentId: 'first' }, { id: 'ours' }]
  const dsh = { sessions: () => sessions.map((session) => ({ ...session, title: '', createdAt: 1 })) }
  const listed = await SESSIONS_LIST.run({}, { caller: {}, places, fleet: { settings: defaultSettings() }, dsh })
  expect(listed.split('\n', 3)).toEqual(['- first | cold | top-level', '- named | cold | fork', '- ours | cold | fork'])
})
