import { createContext, use, useMemo, useState } from 'react'
import type { Screen } from '#shared/screens.ts'
import { amended, placeOn, type History } from './history.ts'
import { useNavigation } from './navigation.ts'
import { keeping } from './place.ts'

/** State that belongs to the place, so that Back, Forward and returning to a screen bring it back. */

/** Goes before each name, so that two views of one kind keep apart. */
export const KeptScope = createContext('')

export interface Slot<T> {
  get: () => T | undefined
  set: (value: T) => void
  /** Calls back now, and whenever it changes other than through `set`: that is, with the place. */
  watch: (restore: (value: T | undefined) => void) => () => void
}

export function slotNamed<T>(name: string): Slot<T> {
  const get = (): T | undefined => useNavigation.getState().place.kept[name] as T | undefined
  let known: T | undefined
  return {
    get,
    set(value) {
      known = value
      useNavigation.setState((history) => amended(history, keeping(history.place, name, value)))
    },
    watch(restore) {
      restore((known = get()))
      return useNavigation.subscribe(() => get() !== known && restore((known = get())))
    },
  }
}

/** For what changes too often to draw again for, such as a scroll position. */
export function useSlot<T>(name: string): Slot<T> {
  const fullName = use(KeptScope) + name
  return useMemo(() => slotNamed(fullName), [fullName])
}

/** As `useState`. */
export function useKept<T>(name: string, initial: T): [T, (value: T) => void] {
  const { get, set } = useSlot<T>(name)
  const [first] = useState(initial)
  return [useNavigation(get) ?? first, set]
}

interface ScreenState<T> {
  (): T
  getState: () => T
  setState: (change: Partial<T>) => void
}

/** What the parts of a screen share. It can be set from another screen, ahead of going there. */
export function screenState<T extends object>(screen: Screen, initial: T): ScreenState<T> {
  const stateIn = (history: History): T => (placeOn(history, screen).kept[screen] as T | undefined) ?? initial
  const useScreenState = (): T => useNavigation(stateIn)
  return Object.assign(useScreenState, {
    getState: () => stateIn(useNavigation.getState()),
    setState: (change: Partial<T>) =>
      useNavigation.setState((history) =>
        amended(history, keeping(placeOn(history, screen), screen, { ...stateIn(history), ...change })),
      ),
  })
}
