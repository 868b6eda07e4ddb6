import { app, Notification } from 'electron'
import type { AppEvent } from '#shared/events.ts'
import type { Catalogue } from '#shared/locales/catalogue.ts'

/** Held until they close: one that is collected stops answering clicks. */
const shown = new Set<Notification>()

/** It names the session and no more, since notifications show on locked screens. */
export function notify(
  { what, title = '' }: Extract<AppEvent, { kind: 'asked' }>,
  titles: Catalogue['notifications'],
  onClick: () => void,
): void {
  // Linux desktops read the body as markup.
  const body = process.platform === 'linux' ? title.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`) : title
  const notification = new Notification({ title: titles[what], body })
  shown.add(notification)
  notification
    .on('click', onClick)
    .on('close', () => shown.delete(notification))
    .show()
}

const waitingBySource = new Map<string, number>()

/** Keeps the badge on the app's icon, and takes the notifications down once nothing waits. */
export function countWaiting(source: string, count: number): void {
  const total = waitingBySource
    .set(source, count)
    .values()
    .reduce((sum, waiting) => sum + waiting)
  app.setBadgeCount(total)
  if (total > 0) return
  for (const notification of shown) notification.close()
  shown.clear()
}
