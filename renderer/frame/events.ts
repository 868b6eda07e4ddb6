import { t } from 'i18next'
import type { AppEvent } from '#shared/events.ts'
import { api, bridge } from '../engine/api.ts'
import { outdate } from '../engine/queries.ts'
import { COMMANDS, importFiles } from '../window/commands.ts'
import { attempt, tell } from '../window/notices.ts'

function openWaitingFiles(): void {
  attempt(api.takeFiles().then(importFiles))
}

function handle(event: AppEvent): void {
  outdate(event)
  if (event.kind === 'restarted') tell(t(`restarted.${event.thread}`))
  if (event.kind === 'files-waiting') openWaitingFiles()
  if (event.kind === 'menu') COMMANDS[event.command]()
}

export function listenToApp(): void {
  bridge.listen(handle)
  openWaitingFiles()
}
