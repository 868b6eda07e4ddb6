import type { BrowserWindow, IpcMainEvent, IpcMainInvokeEvent } from 'electron'
import type { Served } from '#shared/api.ts'
import { HOST_CALLS, type HostApi } from '#shared/calls/host.ts'
import { CHANNELS } from '#shared/channels.ts'
import { toProblem } from '#shared/errors.ts'
import { ReceivedSignals } from '#shared/signals.ts'
import type { Engine } from '../engine/engine.ts'
import { replyText } from '../engine/reply.ts'
import type { Supervisor } from '../engine/threads/supervisor.ts'
import { PAGE_URL } from './page.ts'

/** Answers one window's calls: a few here, the rest in the engine. What its page kept going ends with the page. */
export function serveBridge(window: BrowserWindow, engine: Supervisor<Engine>, host: Served<HostApi>): void {
  const { webContents } = window
  const signals = new ReceivedSignals()
  const isApp = ({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent): boolean =>
    !window.isDestroyed() && senderFrame === webContents.mainFrame && senderFrame.url.startsWith(PAGE_URL)

  webContents.ipc.handle(CHANNELS.call, (event, method: string, packed: unknown[]) => {
    if (!isApp(event)) throw new Error('Only the app itself may call.')
    const args = signals.unpack(packed)
    if (Object.hasOwn(HOST_CALLS, method)) return replyText(HOST_CALLS, host, method, args)
    return engine
      .call('relay', method, ...args)
      .catch((error: unknown) => JSON.stringify({ problem: toProblem(error) }))
  })
  webContents.ipc.on(CHANNELS.abort, (event, signalId: number) => {
    if (isApp(event)) signals.abort(signalId)
  })
  const abortAll = (): void => signals.abortAll()
  webContents.on('did-navigate', abortAll).on('render-process-gone', abortAll)
  // The page is destroyed only later, when an app that is quitting no longer hears of it.
  window.on('closed', abortAll)
}
