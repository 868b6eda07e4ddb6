import { t } from 'i18next'
import type { Api, AppEvent } from '#shared/api.ts'
import { spawnFailed } from '../agents/store.ts'
import { api, bridge } from '../engine/api.ts'
import { refresh } from '../engine/queries.ts'
import { COMMANDS, importFiles } from './commands.ts'
import { attempt, tell } from './notices.ts'

const ROW_CALLS = new Set<keyof Api>(['overview', 'ledger', 'detail'])
const WHOLE_SESSION_CALLS = new Set<keyof Api>([
  'timeline',
  'summary',
  'sessionFailures',
  'find',
  'modelContext',
  'compaction',
  'changedFiles',
  'fileEdits',
])
const LIBRARY_CALLS = new Set<keyof Api>([
  'status',
  'list',
  'table',
  'search',
  'failures',
  'occurrences',
  'recipients',
  'projects',
  'usage',
  'health',
  'sessionsWithId',
  'sessionNamed',
  'asideRefusal',
])
const LINK_CALLS = new Set<keyof Api>(['link', 'target', 'liveAnswers', 'asideRefusal'])

function openWaitingFiles(): void {
  attempt(api.takeFiles().then(importFiles))
}

/** New rows cost the same in any log. What covers the whole session costs more in a long one, so it is asked for after. */
function refreshSession(key: string): void {
  refresh((method, subject) => subject === key && ROW_CALLS.has(method))
  setTimeout(() => refresh((method, subject) => subject === key && WHOLE_SESSION_CALLS.has(method)), 50)
}

function handle(event: AppEvent): void {
  switch (event.kind) {
    case 'session-changed':
      return refreshSession(event.key)
    case 'library-changed':
      return refresh((method) => LIBRARY_CALLS.has(method))
    case 'status-changed':
      return refresh((method) => method === 'status')
    case 'settings-changed':
      return refresh((method) => method === 'settings' || method === 'target')
    case 'link-changed':
      return refresh((method) => LINK_CALLS.has(method))
    case 'answer-changed':
      return refresh((method, subject) => method === 'liveAnswers' && subject === event.sessionId)
    case 'receipts-changed':
      return refresh((method) => method === 'receipts' || method === 'undelivered')
    case 'inbox-changed':
    case 'asked':
      return refresh((method) => method === 'inbox' || method === 'undelivered')
    case 'agents-changed':
      return refresh((method) => method === 'fleet' || method === 'task')
    case 'spawn-failed':
      return spawnFailed(event)
    case 'restarted':
      tell(t(`restarted.${event.thread}`))
      return refresh(() => true)
    case 'files-waiting':
      return openWaitingFiles()
    case 'menu':
      return COMMANDS[event.command]()
  }
}

export function listenToApp(): void {
  bridge.listen(handle)
  openWaitingFiles()
}
