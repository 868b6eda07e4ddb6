import { expect, test } from 'vitest'
import { screenState, slotNamed } from './kept.ts'
import { openSession, openSessionAt, showScreen, travel, useNavigation } from './navigation.ts'
import { lookAt } from './place.ts'

test('a slot is told what a place brings back, and not what it wrote itself', () => {
  const slot = slotNamed<number>('scroll')
  const restored: (number | undefined)[] = []
  const stop = slot.watch((value) => restored.push(value))
  slot.set(10)
  openSession('a')
  slot.set(20)
  travel('back')
  stop()
  expect(restored).toEqual([undefined, 10])
})

test("a screen's state can be set before going there", () => {
  const state = screenState('failures', { text: '', imports: false })
  state.setState({ text: 'npm' })
  showScreen('failures')
  expect(useNavigation.getState().place.kept).toEqual({ failures: { text: 'npm', imports: false } })
})

test('a row that is found late is gone to in the same step, unless the user has moved on', async () => {
  const steps = useNavigation.getState().earlier.length
  await openSessionAt('b', Promise.resolve(7))
  expect([lookAt(useNavigation.getState().place).rowId, useNavigation.getState().earlier.length]).toEqual([
    7,
    steps + 1,
  ])

  const opening = openSessionAt('c', Promise.resolve(8))
  openSession('d')
  await opening
  const { place } = useNavigation.getState()
  expect([place.key, lookAt(place).rowId]).toEqual(['d', undefined])
})
