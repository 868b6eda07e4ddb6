import { homedir } from 'node:os'
import { app, Menu, type MenuItemConstructorOptions as Item } from 'electron'
import type { MenuCommand } from '#shared/events.ts'
import type { Catalogue } from '#shared/locales/catalogue.ts'
import { NUMBERED_SCREENS } from '#shared/screens.ts'
import { isWithin } from '../engine/places.ts'
import { clearRecentFiles, recentFiles } from './recent-files.ts'

export interface MenuActions {
  run: (command: MenuCommand) => void
  open: (paths: string[]) => void
}

/** In a menu, a lone `&` marks the key that chooses the item. */
function pathLabel(path: string): string {
  return (isWithin(path, homedir()) ? `~${path.slice(homedir().length)}` : path).replaceAll('&', '&&')
}

export function setMenu(labels: Catalogue['menu'], actions: MenuActions): void {
  const isMac = process.platform === 'darwin'
  const separator: Item = { type: 'separator' }
  const role = (name: keyof typeof labels & Item['role']): Item => ({ role: name, label: labels[name] })
  const command = (id: MenuCommand, accelerator?: string): Item => ({
    id,
    label: labels[id],
    accelerator,
    click: () => actions.run(id),
  })
  const recent = recentFiles().map((path): Item => ({ label: pathLabel(path), click: () => actions.open([path]) }))
  const clear = (): void => {
    clearRecentFiles()
    setMenu(labels, actions)
  }
  const settings = command('settings', 'CmdOrCtrl+,')
  const macApp = [role('about'), separator, settings, separator, role('hide'), role('hideOthers'), role('quit')]
  const file = [
    command('new-session', 'CmdOrCtrl+N'),
    command('new-agent', 'CmdOrCtrl+Shift+N'),
    separator,
    command('open', 'CmdOrCtrl+O'),
    command('open-folder', 'CmdOrCtrl+Shift+O'),
    {
      id: 'recent',
      label: labels.recent,
      enabled: recent.length > 0,
      submenu: [...recent, separator, { label: labels.clearRecent, click: clear }],
    },
    command('save-report', 'CmdOrCtrl+S'),
    separator,
    ...(isMac ? [role('close')] : [settings, separator, role('quit')]),
  ]
  const view = [
    command('search', 'CmdOrCtrl+K'),
    command('back', isMac ? 'Cmd+[' : 'Alt+Left'),
    command('forward', isMac ? 'Cmd+]' : 'Alt+Right'),
    separator,
    ...NUMBERED_SCREENS.map((screen, index) => command(screen, `CmdOrCtrl+${index + 1}`)),
    separator,
    ...(['zoomIn', 'zoomOut', 'resetZoom', 'togglefullscreen'] as const).map(role),
    ...(app.isPackaged ? [] : [{ role: 'toggleDevTools', visible: false } as const]),
  ]
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ label: app.name, submenu: macApp }] : []),
      { label: labels.file, submenu: file },
      { label: labels.edit, submenu: (['undo', 'redo', 'cut', 'copy', 'paste', 'selectAll'] as const).map(role) },
      { label: labels.view, submenu: view },
      ...(isMac ? [{ label: labels.windowMenu, submenu: [role('minimize')] }] : []),
      { label: labels.helpMenu, submenu: [command('help'), ...(isMac ? [] : [role('about')])] },
    ]),
  )
}
