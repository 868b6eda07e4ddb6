import { t } from 'i18next'
import type { AppEvent } from '#shared/events.ts'
import type { Destination } from '#shared/inbox.ts'
import { api, bridge } from '../engine/api.ts'
import { outdate } from '../engine/queries.ts'
import { COMMANDS, importFiles, showWhileImporting } from '../window/commands.ts'
import { openSession, showAgent, showScreen, useNavigation } from '../window/navigation.ts'
import { attempt, tell } from '../window/notices.ts'
import type { Place } from '../window/place.ts'

function openWaitingFiles(): void {
  attempt(api.takeFiles().then(importFiles))
}

function goTo({ key, rowId, taskId }: Destination): void {
  if (taskId !== undefined) showAgent(taskId)
  else if (key !== undefined) openSession(key, rowId)
  else showScreen('inbox')
}

function tellPlace({ screen, key, agent }: Place, before?: Place): void {
  if (screen !== before?.screen || key !== before.key || agent !== before.agent)
    attempt(api.showing({ screen, key, agent }))
}

function handle(event: AppEvent): void {
  outdate(event)
  if (event.kind === 'restarted') tell(t(`restarted.${event.thread}`))
  if (event.kind === 'files-waiting') openWaitingFiles()
  if (event.kind === 'import-readable') showWhileImporting(event.shown, event.from)
  if (event.kind === 'go-to') goTo(event.destination)
  if (event.kind === 'menu') COMMANDS[event.command]()
}

export function listenToApp(): void {
  bridge.listen(handle)
  tellPlace(useNavigation.getState().place)
  useNavigation.subscribe((now, before) => tellPlace(now.place, before.place))
  openWaitingFiles()
}
