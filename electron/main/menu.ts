import { app, Menu, type MenuItemConstructorOptions as Item } from 'electron'
import type { MenuCommand } from '#shared/api.ts'
import type { Language } from '#shared/settings.ts'

const ENGLISH = {
  file: '&File',
  edit: '&Edit',
  view: '&View',
  helpMenu: '&Help',
  open: 'Open…',
  'open-folder': 'Open Folder…',
  'save-report': 'Save Report…',
  settings: 'Settings',
  search: 'Search All Sessions',
  back: 'Back',
  forward: 'Forward',
  help: 'Keyboard Shortcuts',
  quit: 'Quit',
  undo: 'Undo',
  redo: 'Redo',
  cut: 'Cut',
  copy: 'Copy',
  paste: 'Paste',
  selectAll: 'Select All',
  zoomIn: 'Zoom In',
  zoomOut: 'Zoom Out',
  resetZoom: 'Actual Size',
  togglefullscreen: 'Full Screen',
}

const LABELS: Record<Language, typeof ENGLISH> = {
  en: ENGLISH,
  zh: {
    file: '文件(&F)',
    edit: '编辑(&E)',
    view: '视图(&V)',
    helpMenu: '帮助(&H)',
    open: '打开…',
    'open-folder': '打开文件夹…',
    'save-report': '保存报告…',
    settings: '设置',
    search: '搜索所有会话',
    back: '后退',
    forward: '前进',
    help: '键盘快捷键',
    quit: '退出',
    undo: '撤销',
    redo: '重做',
    cut: '剪切',
    copy: '复制',
    paste: '粘贴',
    selectAll: '全选',
    zoomIn: '放大',
    zoomOut: '缩小',
    resetZoom: '实际大小',
    togglefullscreen: '全屏',
  },
}

export function setMenu(language: Language, run: (command: MenuCommand) => void): void {
  const labels = LABELS[language]
  const isMac = process.platform === 'darwin'
  const separator: Item = { type: 'separator' }
  const role = (name: keyof typeof ENGLISH & Item['role']): Item => ({ role: name, label: labels[name] })
  const command = (id: MenuCommand, accelerator?: string): Item => ({
    id,
    label: labels[id],
    accelerator,
    click: () => run(id),
  })
  const file = [
    command('open', 'CmdOrCtrl+O'),
    command('open-folder', 'CmdOrCtrl+Shift+O'),
    command('save-report', 'CmdOrCtrl+S'),
    separator,
    command('settings', 'CmdOrCtrl+,'),
    ...(isMac ? [] : [separator, role('quit')]),
  ]
  const view = [
    command('search', 'CmdOrCtrl+K'),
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
