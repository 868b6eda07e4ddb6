import { t } from 'i18next'
import type { Api, AppEvent } from '#shared/api.ts'
import { api, bridge } from '../engine/api.ts'
import { refresh } from '../engine/queries.ts'
import { COMMANDS, importFiles } from './commands.ts'
import { attempt, tell } from './notices.ts'

const LIBRARY_CALLS = new Set<keyof Api>(['status', 'list', 'table', 'search', 'failures', 'occurrences'])

function openWaitingFiles(): void {
  attempt(api.takeFiles().then(importFiles))
}

function handle(event: AppEvent): void {
  switch (event.kind) {
    case 'session-changed':
      return refresh((method, subject) => subject === event.key && method !== 'image')
    case 'library-changed':
      return refresh((method) => LIBRARY_CALLS.has(method))
    case 'status-changed':
      return refresh((method) => method === 'status')
    case 'settings-changed':
      return refresh((method) => method === 'settings')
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
