import { expect, test } from 'vitest'
import { taskKey } from '#shared/keys.ts'
import { placeOn, startAt } from './history.ts'
import { FIRST_LOOK, fromStored, lookAt, sessionScope, toStored, withSession, type Place } from './place.ts'

const zoom = `${sessionScope('a')}zoom`
const used: Place = {
  screen: 'sessions',
  key: 'a',
  kept: { list: 7, [zoom]: [1, 2], [sessionScope('a')]: { ...FIRST_LOOK, rowId: 5, tab: 'files', find: 'tax' } },
}

test('another session starts afresh, beside the same list', () => {
  expect(withSession(used, 'b').kept).toEqual({ list: 7, [sessionScope('b')]: FIRST_LOOK })
})

test('a move to a row of the same session keeps the zoom and the find text, and shows the row', () => {
  const moved = withSession(used, 'a', 9)
  expect(moved.kept[zoom]).toEqual([1, 2])
  expect(lookAt(moved)).toMatchObject({ rowId: 9, reveals: true, tab: undefined, find: 'tax' })
})

test("a search's words are not hidden by an older find text", () => {
  expect(lookAt(withSession(used, 'a', 9, ['total']))).toMatchObject({ find: '', terms: ['total'] })
})

test.each([
  { screen: 'sessions', key: 'a', rowId: 4, agent: 't' },
  { screen: 'settings', key: 'a', rowId: 0, settingsPage: 'diagnostics' },
  { screen: 'agents', key: 'a', agent: 't' },
])('the stored place %j comes back whole', (stored) => {
  const history = startAt(fromStored(stored))
  expect(toStored(history.place, placeOn(history, 'sessions'), placeOn(history, 'agents'))).toEqual(stored)
})

test("a transcript that was stored under its task's key comes back as that task", () => {
  const places = fromStored({ screen: 'agents', key: taskKey('t'), rowId: 2, agent: 't' })
  expect([places.flatMap(({ key }) => key ?? []), places.at(-1)!.agent]).toEqual([[], 't'])
})

test('a stored place loses only what is not understood', () => {
  const place = fromStored({ screen: 'later', key: 'a', rowId: -1 }).at(-1)!
  expect([place.screen, place.key, lookAt(place).rowId]).toEqual(['sessions', 'a', undefined])
})

test.each([null, 'sessions', [], { screen: 7, key: {} }])(
  'with %j stored, the window starts on the sessions',
  (stored) => {
    expect(fromStored(stored).at(-1)).toEqual({ screen: 'sessions', kept: {} })
  },
)
