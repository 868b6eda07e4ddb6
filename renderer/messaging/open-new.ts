import { t } from 'i18next'
import { openSession } from '../frame/navigation.ts'
import { tell } from '../frame/notices.ts'
import { closeOverlay } from '../frame/overlays.ts'

/** Goes to a session that was just made. */
export function openNew(key: string | undefined): void {
  closeOverlay()
  if (key === undefined) tell(t('newSession.noLogYet'))
  else openSession(key)
}
