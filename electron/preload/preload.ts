import { contextBridge, ipcRenderer, webUtils } from 'electron'
import type { Bridge } from '#shared/api.ts'
import { CHANNELS } from '#shared/channels.ts'
import type { AppEvent } from '#shared/events.ts'

const bridge: Bridge = {
  call: (method, args) => ipcRenderer.invoke(CHANNELS.call, method, args),
  abort: (signalId) => ipcRenderer.send(CHANNELS.abort, signalId),
  listen: (listener) => void ipcRenderer.on(CHANNELS.event, (_event, event: AppEvent) => listener(event)),
  pathOf: (file) => webUtils.getPathForFile(file as File),
}

contextBridge.exposeInMainWorld('companion', bridge)
