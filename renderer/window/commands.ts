import { t } from 'i18next'
import type { MenuCommand } from '#shared/events.ts'
import { SCREENS, type Screen } from '#shared/screens.ts'
import { api } from '../engine/api.ts'
import { refresh } from '../engine/queries.ts'
import { openSession, showScreen, travel, useNavigation } from './navigation.ts'
import { attempt, tell, warn } from './notices.ts'
import { showOverlay } from './overlays.ts'
import { lookAt } from './place.ts'

const REFUSALS_SHOWN = 3

let importing = new AbortController()

export function cancelImports(): void {
  importing.abort()
  importing = new AbortController()
}

export async function importFiles(paths: string[]): Promise<void> {
  if (paths.length === 0) return
  const { opened, refused, skipped } = await api.importPaths(paths, importing.signal)
  const [first] = opened
  // One that was removed, and that Back led to, is there again.
  refresh('overview')
  if (first) openSession(first.key)
  attempt(api.addRecent(opened.map(({ from }) => from)))
  const logsIn = (files: typeof opened): number => files.reduce((sum, { logs }) => sum + logs, 0)
  const count = logsIn(opened)
  const known = logsIn(opened.filter((file) => file.known))
  if (opened.length === 1 && first?.known) tell(t('imports.known', { name: first.name }))
  else if (count > 1) tell(known > 0 ? t('imports.someKnown', { count, known }) : t('imports.opened', { count }))
  for (const problem of [...refused, ...skipped].slice(0, REFUSALS_SHOWN)) warn(problem)
  if (refused.length > REFUSALS_SHOWN) tell(t('imports.moreRefused', { count: refused.length - REFUSALS_SHOWN }))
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
