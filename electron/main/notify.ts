import { Notification } from 'electron'
import { fail } from '#shared/errors.ts'
import type { Check } from '#shared/messaging.ts'
import { check } from '../engine/check.ts'

/** Held until they are taken down: one that is collected stops answering clicks. */
const held = new Set<Notification>()
/** Why the system refused the last one. */
let refusal: string | undefined

/** Shows one of the system's notifications, and returns what takes it down. */
export function notify(title: string, text: string, onClick: () => void, onShown?: () => void): () => void {
  // Linux desktops read the body as markup.
  const body = process.platform === 'linux' ? text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`) : text
  const notification = new Notification({ title, body })
  held.add(notification)
  notification
    .on('click', onClick)
    .on('show', () => {
      refusal = undefined
      onShown?.()
    })
    .on('failed', (_event, error) => (refusal = error))
    .show()
  return () => {
    notification.close()
    held.delete(notification)
  }
}

export function notificationCheck(): Promise<Check> {
  const test = (): string => {
    if (!Notification.isSupported()) fail('no-notifications')
    if (refusal !== undefined) fail('notifications-refused', { detail: refusal })
    return ''
  }
  return check('notifications', test, 'warn')
}
