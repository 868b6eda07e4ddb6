import { expect, test } from 'vitest'
import { defaultSettings } from '#shared/settings.ts'
import { sandbox } from '#testing/reading.ts'
import { recordFork } from '../library/forks.ts'
import { SESSIONS_LIST } from './sessions-list.ts'

test('a fork is listed as one, whether DSH or our record names its parent', async () => {
  const { places } = sandbox()
  recordFork(places.data, 'ours', 'first')
  const sessions = [{ id: 'first' }, { id: 'named', parentId: 'first' }, { id: 'ours' }]
  const dsh = { sessions: () => sessions.map((session) => ({ ...session, title: '', createdAt: 1 })) }
  const listed = await SESSIONS_LIST.run({}, { caller: {}, places, fleet: { settings: defaultSettings() }, dsh })
  expect(listed.split('\n', 3)).toEqual(['- first | cold | top-level', '- named | cold | fork', '- ours | cold | fork'])
})
