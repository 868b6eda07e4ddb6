import { ipcMain, type BrowserWindow } from 'electron'
import { CHANNELS, type EngineApi, type HostApi, type Reply, type Served } from '#shared/api.ts'
import { toProblem } from '#shared/errors.ts'
import type { Supervisor } from '../engine/threads/supervisor.ts'
import { PAGE_URL } from './page.ts'

/** Answers the page's calls: a few here, the rest in the engine, which checks their arguments. */
export function serveBridge(window: BrowserWindow, engine: Supervisor<EngineApi>, host: Served<HostApi>): void {
  ipcMain.handle(CHANNELS.call, async ({ senderFrame }, method: string, args: unknown[]): Promise<Reply<unknown>> => {
    try {
      const isOurPage = senderFrame === window.webContents.mainFrame && senderFrame.url.startsWith(PAGE_URL)
      // Names with a `$` would be the channel's own methods.
      if (!isOurPage || !/^[a-z]\w+$/i.test(method)) throw new Error('The call was refused.')
      if (Object.hasOwn(host, method)) return { value: await Reflect.apply(host[method as keyof HostApi], host, args) }
      return { value: await engine.call(method as keyof EngineApi, ...(args as [])) }
    } catch (error) {
      return { problem: toProblem(error) }
    }
  })
}
