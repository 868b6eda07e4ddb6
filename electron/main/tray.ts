import { app, Menu, nativeImage, Tray } from 'electron'
import type { Catalogue } from '#shared/locales/catalogue.ts'
import { fill } from '#shared/text.ts'
import { ICON } from '../resources.ts'
import { ICON_PIXELS, withCount } from './count-icon.ts'

export interface TrayActions {
  open: () => void
  openInbox: () => void
}

let tray: Tray | undefined

/** Shows the icon, or brings it up to date. */
export function showTray(count: number, words: Catalogue['tray'], { open, openInbox }: TrayActions): void {
  const size = { width: ICON_PIXELS, height: ICON_PIXELS }
  const icon = nativeImage.createFromBitmap(
    withCount(nativeImage.createFromPath(ICON).resize(size).toBitmap(), count),
    size,
  )
  tray ??= new Tray(icon).on('click', open)
  tray.setImage(icon)
  tray.setToolTip(fill(words.tip, { count }))
  tray.setContextMenu(
    Menu.buildFromTemplate([
      { label: words.open, click: open },
      { label: fill(words.inbox, { count }), click: openInbox },
      { type: 'separator' },
      { label: words.quit, click: () => app.quit() },
    ]),
  )
}

export function hideTray(): void {
  tray?.destroy()
  tray = undefined
}
