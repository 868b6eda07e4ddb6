import { Notification } from 'electron'
import type { AppEvent } from '#shared/api.ts'
import type { Language } from '#shared/settings.ts'
import { LABELS } from './labels.ts'

/** Held until they close: one that is collected stops answering clicks. */
const shown = new Set<Notification>()

/** It names the session and no more, since notifications show on locked screens. */
export function notify(
  { what, title = '' }: Extract<AppEvent, { kind: 'asked' }>,
  language: Language,
  onClick: () => void,
): void {
  // Linux desktops read the body as markup.
  const body = process.platform === 'linux' ? title.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`) : title
  const notification = new Notification({ title: LABELS[language][what], body })
  shown.add(notification)
  notification
    .on('click', onClick)
    .on('close', () => shown.delete(notification))
    .show()
}

export function withdrawNotifications(): void {
  for (const notification of shown) notification.close()
  shown.clear()
}
