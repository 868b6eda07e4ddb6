import type { Screen } from '#shared/screens.ts'
import { lookAt, type Place } from './place.ts'

const MAX_PLACES = 100

export interface History {
  place: Place
  earlier: Place[]
  later: Place[]
  /** How each screen was left, whether by going on, Back or Forward. */
  left: Partial<Record<Screen, Place>>
}

/** Starts at the last of the places. */
export function startAt(places: Place[]): History {
  const left = Object.fromEntries(places.map((place) => [place.screen, place]))
  return { place: places.at(-1)!, earlier: [], later: [], left }
}

/** A screen as it is, or as it was left. */
export function placeOn({ place, left }: History, screen: Screen): Place {
  return place.screen === screen ? place : (left[screen] ?? { screen, kept: {} })
}

/** Changes how a screen looks, or will look, with no step to go back from. */
export function amended(history: History, place: Place): History {
  if (place.screen === history.place.screen) return { ...history, place }
  return { ...history, left: { ...history.left, [place.screen]: place } }
}

function moved({ place, left }: History, next: Place, earlier: Place[], later: Place[]): History {
  return { place: next, earlier, later, left: { ...left, [place.screen]: place } }
}

export function visited(history: History, next: Place): History {
  const { place, earlier } = history
  const isSame =
    (['screen', 'key', 'agent', 'isReview', 'settingsPage'] as const).every((part) => place[part] === next[part]) &&
    lookAt(place).rowId === lookAt(next).rowId
  return isSame ? amended(history, next) : moved(history, next, [...earlier, place].slice(-MAX_PLACES), [])
}

export function travelled(history: History, direction: 'back' | 'forward'): History {
  const { place, earlier, later } = history
  const next = direction === 'back' ? earlier.at(-1) : later[0]
  if (!next) return history
  return direction === 'back'
    ? moved(history, next, earlier.slice(0, -1), [place, ...later])
    : moved(history, next, [...earlier, place], later.slice(1))
}
