import { ipcMain, type BrowserWindow } from 'electron'
import { CHANNELS, type HostApi, type Served } from '#shared/api.ts'
import { toProblem } from '#shared/errors.ts'
import type { Engine } from '../engine/engine.ts'
import { replyText } from '../engine/reply.ts'
import type { Supervisor } from '../engine/threads/supervisor.ts'
import { PAGE_URL } from './page.ts'

/** Answers the page's calls: a few here, the rest in the engine, which checks their arguments. */
export function serveBridge(window: BrowserWindow, engine: Supervisor<Engine>, host: Served<HostApi>): void {
  ipcMain.handle(CHANNELS.call, ({ senderFrame }, method: string, args: unknown[]) => {
    if (senderFrame !== window.webContents.mainFrame || !senderFrame.url.startsWith(PAGE_URL)) {
      throw new Error('Only the app itself may call.')
    }
    if (Object.hasOwn(host, method)) return replyText(host, method, args)
    return engine.call('relay', method, args).catch((error: unknown) => JSON.stringify({ problem: toProblem(error) }))
  })
}
