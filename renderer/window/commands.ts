import { t } from 'i18next'
import type { MenuCommand } from '#shared/events.ts'
import type { Imported, ImportResult } from '#shared/library.ts'
import { SCREENS, type Screen } from '#shared/screens.ts'
import { api } from '../engine/api.ts'
import { refresh } from '../engine/queries.ts'
import { openSession, showScreen, travel, useNavigation } from './navigation.ts'
import { attempt, tell, warn } from './notices.ts'
import { showOverlay } from './overlays.ts'
import { lookAt } from './place.ts'

const PROBLEMS_SHOWN = 3

/** The long logs that were opened while they were still being copied, each with the path that was given. */
const shownEarly = new Map<string, string>()

export function showWhileImporting(key: string, from: string): void {
  shownEarly.set(key, from)
  openSession(key)
}

/** The user may have gone on from a log that was shown early, and is not taken back to it. One that was not kept is left. */
function showImported(key: string | undefined, paths: string[]): void {
  const [shown] = shownEarly.entries().find(([, from]) => paths.includes(from)) ?? []
  if (shown !== undefined) shownEarly.delete(shown)
  if (key === shown) return
  if (key !== undefined) openSession(key)
  else if (useNavigation.getState().place.key === shown) openSession(undefined)
}

function tellOpened(opened: ImportResult['opened']): void {
  const logsIn = (files: typeof opened): number => files.reduce((sum, { logs }) => sum + logs, 0)
  const having = (state: Imported): number => logsIn(opened.filter((file) => file.state === state))
  const [count, known, updated] = [logsIn(opened), having('known'), having('updated')]
  const [first] = opened
  if (opened.length === 1 && known + updated > 0)
    tell(t(`imports.${known > 0 ? 'known' : 'updated'}`, { name: first!.name }))
  else if (updated > 0) tell(t('imports.someUpdated', { count, updated }))
  else if (count > 1) tell(known > 0 ? t('imports.someKnown', { count, known }) : t('imports.opened', { count }))
}

export async function importFiles(paths: string[]): Promise<void> {
  if (paths.length === 0) return
  const { opened, refused, skipped } = await api.importPaths(paths)
  // One that was removed, and that Back led to, is there again.
  refresh('overview')
  refresh('importDetails')
  showImported(opened[0]?.key, paths)
  attempt(api.addRecent(opened.map(({ from }) => from)))
  tellOpened(opened)
  const named = refused.slice(0, PROBLEMS_SHOWN - Math.min(skipped.length, 1))
  for (const problem of [...named, ...skipped].slice(0, PROBLEMS_SHOWN)) warn(problem)
  if (refused.length > named.length) tell(t('imports.moreRefused', { count: refused.length - named.length }))
}

export function tellSaved(path: string | undefined): void {
  if (path !== undefined) tell(t('saved', { path }))
}

export function share(what: 'session' | 'report' | 'row', key: string | undefined, rowId?: number): void {
  if (key === undefined) tell(t('session.noneOpen'))
  else if (what !== 'row') showOverlay({ kind: 'share', subject: { what, key } })
  else if (rowId === undefined) tell(t('share.noRow'))
  else showOverlay({ kind: 'share', subject: { what, key, rowId } })
}

function shareOpen(what: 'session' | 'report' | 'row'): void {
  const { place } = useNavigation.getState()
  share(what, place.key, lookAt(place).rowId)
}

export type Command = MenuCommand | 'share-session' | 'share-row' | 'samples' | 'all-sessions'

/** What the menu, the palette and the buttons can do. */
export const COMMANDS: Record<Command, () => void> = {
  ...(Object.fromEntries(SCREENS.map((screen) => [screen, () => showScreen(screen)])) as Record<Screen, () => void>),
  open: () => attempt(api.pickLogs().then(importFiles)),
  'open-folder': () => attempt(api.pickFolder().then((folder) => importFiles(folder === undefined ? [] : [folder]))),
  'all-sessions': () => openSession(undefined),
  'new-session': () => showOverlay({ kind: 'new-session' }),
  'new-agent': () => showOverlay({ kind: 'new-agent' }),
  'share-session': () => shareOpen('session'),
  'share-row': () => shareOpen('row'),
  'save-report': () => shareOpen('report'),
  samples: () => attempt(api.samplePaths().then(importFiles)),
  help: () => showOverlay({ kind: 'help' }),
  search: () => showOverlay({ kind: 'search' }),
  back: () => travel('back'),
  forward: () => travel('forward'),
}
