import { app, Menu, type MenuItemConstructorOptions as Item } from 'electron'
import type { MenuCommand } from '#shared/api.ts'
import type { Language } from '#shared/settings.ts'
import { LABELS } from './labels.ts'

export function setMenu(language: Language, run: (command: MenuCommand) => void): void {
  const labels = LABELS[language]
  const isMac = process.platform === 'darwin'
  const separator: Item = { type: 'separator' }
  const role = (name: keyof typeof labels & Item['role']): Item => ({ role: name, label: labels[name] })
  const command = (id: MenuCommand, accelerator?: string): Item => ({
    id,
    label: labels[id],
    accelerator,
    click: () => run(id),
  })
  const file = [
    command('new-session', 'CmdOrCtrl+N'),
    command('new-agent', 'CmdOrCtrl+Shift+N'),
    command('open', 'CmdOrCtrl+O'),
    command('open-folder', 'CmdOrCtrl+Shift+O'),
    command('save-report', 'CmdOrCtrl+S'),
    separator,
    command('settings', 'CmdOrCtrl+,'),
    ...(isMac ? [] : [separator, role('quit')]),
  ]
  const view = [
    command('search', 'CmdOrCtrl+K'),
    command('inbox', 'CmdOrCtrl+I'),
    command('back', isMac ? 'Cmd+[' : 'Alt+Left'),
    command('forward', isMac ? 'Cmd+]' : 'Alt+Right'),
    separator,
    ...(['zoomIn', 'zoomOut', 'resetZoom', 'togglefullscreen'] as const).map(role),
    ...(app.isPackaged ? [] : [{ role: 'toggleDevTools', visible: false } as const]),
  ]
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ role: 'appMenu' } as const] : []),
      { label: labels.file, submenu: file },
      { label: labels.edit, submenu: (['undo', 'redo', 'cut', 'copy', 'paste', 'selectAll'] as const).map(role) },
      { label: labels.view, submenu: view },
      { label: labels.helpMenu, submenu: [command('help')] },
    ]),
  )
}
