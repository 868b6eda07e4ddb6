import { resolve } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { app, BrowserWindow, dialog, nativeTheme } from 'electron'
import type { Served } from '#shared/api.ts'
import { CHANNELS } from '#shared/channels.ts'
import type { AppEvent } from '#shared/events.ts'
import { toProblem } from '#shared/errors.ts'
import { catalogueOf } from '#shared/locales/catalogue.ts'
import * as englishMenus from '#shared/locales/en/menus.ts'
import { defaultSettings, languageOf } from '#shared/settings.ts'
import type { Engine, EngineNeeds } from '../engine/engine.ts'
import { fields } from '../engine/json.ts'
import { placesFrom, privateFolder } from '../engine/places.ts'
import { Supervisor } from '../engine/threads/supervisor.ts'
import { optimiseSparingly } from '../compiler.ts'
import { APP_ID, ICON } from '../resources.ts'
import { Background, type Preferences } from './background.ts'
import { serveBridge } from './bridge.ts'
import { hostApi } from './host.ts'
import { setMenu } from './menu.ts'
import { notificationCheck } from './notify.ts'
import { registerScheme, secureSession } from './page.ts'
import { addRecentFiles } from './recent-files.ts'
import { recall, remember } from './remembered.ts'
import { backgroundColor, createWindow } from './window.ts'

const QUIT_WAIT_MS = 1000

optimiseSparingly()

const places = placesFrom(process.env)
/** Makes a window. There is none to make until Electron is ready. */
let openWindow: (() => BrowserWindow) | undefined
let preferences: Preferences | undefined

/** The files on a command line. Unpackaged, Electron's first argument is the app itself. */
const waitingFiles = process.argv
  .slice(1)
  .filter((argument) => !argument.startsWith('-'))
  .slice(app.isPackaged ? 0 : 1)
  .map((path) => resolve(path))

function broadcast(event: AppEvent): void {
  for (const { webContents } of BrowserWindow.getAllWindows()) webContents.send(CHANNELS.event, event)
}

/** Brings the window forward, or makes it again if it was closed, and tells it something. */
function show(event?: AppEvent): void {
  const window = BrowserWindow.getAllWindows()[0] ?? openWindow?.()
  if (!window) return
  if (window.isMinimized()) window.restore()
  window.focus()
  const tell = (): void => event && window.webContents.send(CHANNELS.event, event)
  if (window.webContents.isLoading()) window.webContents.once('did-stop-loading', tell)
  else tell()
}

function openFiles(paths: string[]): void {
  waitingFiles.push(...paths)
  show({ kind: 'files-waiting' })
}

function showMenu(): void {
  setMenu((preferences?.words ?? englishMenus).menu, {
    run: (command) => show({ kind: 'menu', command }),
    open: openFiles,
  })
}

function addRecent(paths: string[]): void {
  addRecentFiles(paths)
  showMenu()
}

async function start(): Promise<void> {
  const needs: Served<EngineNeeds> = {
    emit(event) {
      broadcast(event)
      if (event.kind === 'settings-changed') void applySettings()
      if (event.kind === 'inbox-changed' || event.kind === 'restarted') void ready.then(() => background.inboxChanged())
    },
    checks: async () => [await notificationCheck()],
  }
  const engine: Supervisor<Engine> = new Supervisor({
    thread: 'engine',
    script: new URL('engine.js', import.meta.url),
    workerData: () => ({ places, scripts: import.meta.url }),
    local: needs,
  })
  const background = new Background(engine, () => preferences!, show)

  async function applySettings(): Promise<void> {
    // If they cannot be read, the window asks too, and shows why.
    const { values: settings } = await engine.call('settings').catch(() => ({ values: defaultSettings() }))
    await app.whenReady()
    if (nativeTheme.themeSource !== settings.theme) remember('theme', { theme: settings.theme })
    nativeTheme.themeSource = settings.theme
    for (const window of BrowserWindow.getAllWindows()) window.setBackgroundColor(backgroundColor())
    preferences = { settings, words: await catalogueOf(languageOf(settings.language, app.getLocale())) }
    showMenu()
  }

  app.once('will-quit', (event) => {
    event.preventDefault()
    // Each live view of a pane is a process, which the engine ends on hearing that its window is gone.
    const closing = Promise.allSettled([engine.call('flush'), engine.call('importsDone')])
    void Promise.race([closing, setTimeout(QUIT_WAIT_MS)]).then(() => app.quit())
  })

  app.on('window-all-closed', () => void ready.then(() => background.windowClosed()))

  const ready = applySettings()
  await app.whenReady()
  // The window does not wait for the settings. Until they are read it is empty, in the colour that it last had.
  const { theme } = fields(recall('theme'))
  if (theme === 'light' || theme === 'dark') nativeTheme.themeSource = theme
  showMenu()
  secureSession()
  openWindow = () => {
    const window = createWindow()
    background.windowOpened()
    const host = hostApi(window, engine, {
      takeFiles: () => waitingFiles.splice(0),
      addRecent,
      showing: (place) => void (background.showing = place),
    })
    serveBridge(window, engine, host)
    return window
  }
  show()
}

// Chromium's own files go in our folder too. The single-instance lock is kept there, so it is one for each folder.
try {
  app.setPath('userData', privateFolder(places.data, 'window'))
} catch (error) {
  const { message, fix } = toProblem(error)
  dialog.showErrorBox('DSH Companion', `${message}\n\n${fix} DSH_COMPANION_HOME names another folder.`)
  process.exit(1)
}
if (app.requestSingleInstanceLock({ files: waitingFiles })) {
  registerScheme()
  // Windows shows notifications only for the id that the installer gave the app's shortcut.
  if (process.platform === 'win32' && app.isPackaged) app.setAppUserModelId(APP_ID)
  app.setAboutPanelOptions({ applicationName: app.name, applicationVersion: app.getVersion(), iconPath: ICON })
  app.on('second-instance', (_event, _argv, _folder, data) => openFiles((data as { files: string[] }).files))
  app.on('open-file', (event, path) => {
    event.preventDefault()
    openFiles([path])
  })
  app.on('activate', () => show())
  void start()
} else app.quit()
