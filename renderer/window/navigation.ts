import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import { taskIdOf } from '#shared/keys.ts'
import type { Screen } from '#shared/screens.ts'
import { amended, placeOn, startAt, travelled, visited, type History } from './history.ts'
import { fromStored, keeping, lookAt, toStored, withSession, type Place, type SettingsPage } from './place.ts'

export const useNavigation = create<History>()(
  persist(() => startAt(fromStored(undefined)), {
    name: 'place',
    partialize: (history) => ({
      place: toStored(history.place, placeOn(history, 'sessions'), placeOn(history, 'agents')),
    }),
    merge: (stored) => startAt(fromStored((stored as { place?: unknown } | undefined)?.place)),
  }),
)

function go(screen: Screen, change: (place: Place) => Place): void {
  useNavigation.setState((history) => visited(history, change(placeOn(history, screen))))
}

/** Returns to a screen as it was left. */
export function showScreen(screen: Screen): void {
  go(screen, (left) => left)
}

export function showSettings(settingsPage: SettingsPage): void {
  go('settings', (place) => ({ ...place, settingsPage }))
}

export function showAgent(agent: string | undefined): void {
  go('agents', (place) => ({ ...place, agent, isReview: undefined }))
}

/** Opens the review of a task's work, at one of its files or where it was left. */
export function showReview(agent: string, path?: string): void {
  go('agents', (place) => ({
    ...(path === undefined ? place : keeping(place, reviewedFile(agent), path)),
    agent,
    isReview: true,
  }))
}

/** What the file that shows in a task's review is kept under. */
export function reviewedFile(taskId: string): string {
  return `review ${taskId} file`
}

export function openSession(key: string | undefined, rowId?: number, terms?: string[]): void {
  go('sessions', (place) => withSession(place, key, rowId, terms))
}

/**
 * Opens a session at once, and goes to a row when it is found, which can take a while in a long log. A user who has
 * moved on by then is left where they are. Resolves to whether there is such a row.
 */
export async function openSessionAt(key: string, finding: Promise<number | undefined>): Promise<boolean> {
  openSession(key)
  const rowId = await finding
  const history = useNavigation.getState()
  if (rowId !== undefined && history.place.key === key && lookAt(history.place).rowId === undefined)
    useNavigation.setState(amended(history, withSession(history.place, key, rowId)))
  return rowId !== undefined
}

/** Not every task has a transcript, so it opens on the Agents screen. */
export function openChild(key: string): void {
  const task = taskIdOf(key)
  if (task) showAgent(task)
  else openSession(key)
}

export function travel(direction: 'back' | 'forward'): void {
  useNavigation.setState((history) => travelled(history, direction))
}
