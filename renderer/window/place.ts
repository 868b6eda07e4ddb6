import { z } from 'zod'
import { taskIdOf } from '#shared/keys.ts'
import { SCREENS, type Screen } from '#shared/screens.ts'
import type { LedgerView } from '#shared/session.ts'
import { SECTIONS, type Section } from '#shared/settings.ts'

export const SETTINGS_PAGES = [...(Object.keys(SECTIONS) as Section[]), 'diagnostics'] as const

export type SettingsPage = (typeof SETTINGS_PAGES)[number]

/** Where the user is, and all that it takes to show the same view again. */
export interface Place {
  screen: Screen
  /** The session that is open. */
  key?: string
  /** The agent that is selected. */
  agent?: string
  /** Its work is open for review. */
  isReview?: true
  settingsPage?: SettingsPage
  /** What the parts of the screen keep, by name: filters, tabs, folds, zoom, scroll. */
  kept: Record<string, unknown>
}

export type Tab = 'conversation' | LedgerView['filter'] | 'failures' | 'files'

/** What the parts of a session's view share. */
export interface Look {
  /** The one selection of the timeline, the ledger and the inspector. */
  rowId: number | undefined
  /** Whether the ledger has yet to bring that row into view. */
  reveals: boolean
  /** Undefined until the view shows, in the way that the user last chose to read a session. */
  tab: Tab | undefined
  /** Whether the inherited history is unfolded. */
  inherited: boolean
  /** The conversation's lines of steps that are unfolded. */
  unfolded: number[]
  /** The message that the user has asked to see in the inspector. */
  inspects?: number
  find: string
  /** Words to highlight, after a search led here. */
  terms: string[]
  /** Which of a row's matches a search or find led to, and whether the inspector has yet to bring it into view. */
  match?: { rowId: number; index: number; isUnseen: boolean }
}

export const FIRST_LOOK: Look = {
  rowId: undefined,
  reveals: false,
  tab: undefined,
  inherited: false,
  unfolded: [],
  find: '',
  terms: [],
}

/** What a session's view keeps has names that start with this. The look has this very name. */
export function sessionScope(key: string): string {
  return `session ${key}/`
}

export function lookAt({ key, kept }: Place): Look {
  return (key === undefined ? undefined : (kept[sessionScope(key)] as Look | undefined)) ?? FIRST_LOOK
}

export function keeping(place: Place, name: string, value: unknown): Place {
  return { ...place, kept: { ...place.kept, [name]: value } }
}

/** The words that are looked for, and which of their matches in the selected row is the current one. */
export interface Sought {
  words: string[]
  index: number
}

export function soughtIn({ find, terms, match, rowId }: Look): Sought {
  return { words: find ? [find] : terms, index: match && match.rowId === rowId ? match.index : 0 }
}

/** A row can be shown in the conversation, and among all the steps. */
export function readingTab({ tab }: Look): Tab | undefined {
  return tab === 'tools' ? 'all' : tab === 'failures' || tab === 'files' ? undefined : tab
}

/** What is around the session stays as it is. The session starts afresh, unless this is a move to a row within it. */
export function withSession(place: Place, key: string | undefined, rowId?: number, terms: string[] = []): Place {
  const isLeft = (name: string): boolean =>
    place.key !== undefined && (key !== place.key || rowId === undefined) && name.startsWith(sessionScope(place.key))
  const next = { ...place, key, kept: Object.fromEntries(Object.entries(place.kept).filter(([name]) => !isLeft(name))) }
  if (key === undefined) return next
  const look = lookAt(next)
  const find = terms.length > 0 ? '' : look.find
  return keeping(next, sessionScope(key), {
    ...look,
    rowId,
    reveals: rowId !== undefined,
    tab: readingTab(look),
    find,
    terms,
    match: rowId !== undefined && terms.length > 0 ? { rowId, index: 0, isUnseen: true } : undefined,
  })
}

/** What outlives the window: the screen, and what is open on each. */
const STORED = z.object({
  screen: z.enum(SCREENS).catch('sessions'),
  key: z.string().optional().catch(undefined),
  rowId: z.int().nonnegative().optional().catch(undefined),
  agent: z.string().optional().catch(undefined),
  isReview: z.literal(true).optional().catch(undefined),
  settingsPage: z.enum(SETTINGS_PAGES).optional().catch(undefined),
})

export function toStored(place: Place, sessions: Place, { agent, isReview }: Place): z.infer<typeof STORED> {
  return {
    screen: place.screen,
    key: sessions.key,
    rowId: lookAt(sessions).rowId,
    agent,
    isReview,
    settingsPage: place.settingsPage,
  }
}

/** The places that a window starts with. It shows the last. */
export function fromStored(stored: unknown): Place[] {
  const { screen, key, rowId, agent, isReview, settingsPage } = STORED.safeParse(stored).data ?? { screen: 'sessions' }
  const places: Place[] = [
    // Version 0.1.0 stored a task's key for its transcript.
    withSession({ screen: 'sessions', kept: {} }, taskIdOf(key ?? '') ? undefined : key, rowId),
    { screen: 'agents', agent, isReview, kept: {} },
  ]
  return [...places, places.find((place) => place.screen === screen) ?? { screen, settingsPage, kept: {} }]
}
