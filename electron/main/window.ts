import { join } from 'node:path'
import { BrowserWindow, nativeTheme } from 'electron'
import { APP_ROOT } from '../resources.ts'
import { PAGE_URL } from './page.ts'

export function createWindow(): BrowserWindow {
  const window = new BrowserWindow({
    width: 1440,
    height: 900,
    minWidth: 900,
    minHeight: 560,
    useContentSize: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#101114' : '#f4f5f7',
    webPreferences: {
      preload: join(APP_ROOT, 'out/preload/preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
    },
  })
  const { webContents } = window
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }))
  webContents.on('will-navigate', (event) => event.preventDefault())
  webContents.on('render-process-gone', (_event, { reason }) => {
    if (reason !== 'clean-exit' && reason !== 'launch-failed') webContents.reload()
  })
  void window.loadURL(PAGE_URL)
  return window
}
