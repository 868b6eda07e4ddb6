import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import { taskIdOf } from '#shared/keys.ts'
import type { Screen } from '#shared/screens.ts'
import type { Section } from '#shared/settings.ts'

export type SettingsPage = Section | 'diagnostics'

/** Where the user is. The session and its row are kept on other screens, to come back to. */
export interface Place {
  screen: Screen
  /** Without a session, the table of all of them shows. */
  key?: string
  rowId?: number
  /** The agent that is selected. If `key` names its transcript, that shows in place of the panes. */
  agent?: string
  settingsPage?: SettingsPage
}

interface Navigation {
  place: Place
  earlier: Place[]
  later: Place[]
  /** Goes up whenever the selected row should be brought into view. */
  reveals: number
  /** Words to highlight, after a search led here. */
  terms: string[]
}

const HISTORY = 100

export const useNavigation = create<Navigation>()(
  persist((): Navigation => ({ place: { screen: 'sessions' }, earlier: [], later: [], reveals: 0, terms: [] }), {
    name: 'place',
    partialize: ({ place }) => ({ place }),
  }),
)

function go(next: Place, terms: string[] = []): void {
  useNavigation.setState(({ place, earlier, later, reveals }) => {
    const isSame = (['screen', 'key', 'rowId', 'agent', 'settingsPage'] as const).every(
      (part) => place[part] === next[part],
    )
    const history = isSame ? { earlier, later } : { earlier: [...earlier, place].slice(-HISTORY), later: [] }
    return { place: next, ...history, reveals: reveals + 1, terms }
  })
}

/** The session that the user was last in, and their row in it. A task's transcript does not count. */
function lastSession(): Pick<Place, 'key' | 'rowId'> {
  const { place, earlier } = useNavigation.getState()
  const { key, rowId } = [...earlier, place].findLast((past) => taskIdOf(past.key) === undefined) ?? {}
  return { key, rowId }
}

export function showScreen(screen: Screen): void {
  go({ ...useNavigation.getState().place, ...lastSession(), screen, settingsPage: undefined })
}

export function showSettings(settingsPage: SettingsPage): void {
  go({ ...useNavigation.getState().place, screen: 'settings', settingsPage })
}

export function showAgent(agent: string | undefined): void {
  go({ ...lastSession(), screen: 'agents', agent })
}

export function openSession(key: string | undefined, rowId?: number, terms?: string[]): void {
  const task = taskIdOf(key)
  go({ screen: task ? 'agents' : 'sessions', key, rowId, agent: task ?? useNavigation.getState().place.agent }, terms)
}

/** Not every task has a transcript, so it opens on the Agents screen. */
export function openChild(key: string): void {
  const task = taskIdOf(key)
  if (task) showAgent(task)
  else openSession(key)
}

/** The timeline, the ledger and the inspector share this one selection. */
export function selectRow(rowId: number | undefined, { reveal = true } = {}): void {
  useNavigation.setState(({ place, reveals }) => ({ place: { ...place, rowId }, reveals: reveals + Number(reveal) }))
}

export function travel(direction: 'back' | 'forward'): void {
  useNavigation.setState(({ place, earlier, later, reveals }) => {
    const next = direction === 'back' ? earlier.at(-1) : later[0]
    if (!next) return {}
    const history =
      direction === 'back'
        ? { earlier: earlier.slice(0, -1), later: [place, ...later] }
        : { earlier: [...earlier, place], later: later.slice(1) }
    return { place: next, ...history, reveals: reveals + 1, terms: [] }
  })
}
