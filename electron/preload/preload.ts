import { contextBridge, ipcRenderer, webUtils } from 'electron'
import { CHANNELS, type AppEvent, type Bridge } from '#shared/api.ts'

const bridge: Bridge = {
  call: (method, args) => ipcRenderer.invoke(CHANNELS.call, method, args),
  listen: (listener) => void ipcRenderer.on(CHANNELS.event, (_event, event: AppEvent) => listener(event)),
  pathOf: (file) => webUtils.getPathForFile(file as File),
}

contextBridge.exposeInMainWorld('companion', bridge)
