import { join } from 'node:path'
import { BrowserWindow, nativeTheme, screen } from 'electron'
import { fields } from '../engine/json.ts'
import { APP_ROOT, ICON } from '../resources.ts'
import { PAGE_URL } from './page.ts'
import { boundsIn, fitInto } from './placement.ts'
import { recall, remember } from './remembered.ts'

function keepPlacement(window: BrowserWindow): void {
  const saved = fields(recall('placement'))
  const bounds = boundsIn(saved) ?? window.getBounds()
  window.setBounds(fitInto(bounds, screen.getDisplayMatching(bounds).workArea))
  if (saved.isMaximized === true) window.maximize()
  window.on('close', () => remember('placement', { ...window.getNormalBounds(), isMaximized: window.isMaximized() }))
}

export function backgroundColor(): string {
  return nativeTheme.shouldUseDarkColors ? '#101114' : '#f4f5f7'
}

export function createWindow(): BrowserWindow {
  const window = new BrowserWindow({
    width: 1440,
    height: 900,
    minWidth: 900,
    minHeight: 560,
    useContentSize: true,
    show: false,
    icon: ICON,
    backgroundColor: backgroundColor(),
    webPreferences: {
      preload: join(APP_ROOT, 'out/preload/preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
    },
  })
  keepPlacement(window)
  window.show()
  const { webContents } = window
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }))
  webContents.on('will-navigate', (event) => event.preventDefault())
  webContents.on('render-process-gone', (_event, { reason }) => {
    if (reason !== 'clean-exit' && reason !== 'launch-failed') webContents.reload()
  })
  void window.loadURL(PAGE_URL)
  return window
}
