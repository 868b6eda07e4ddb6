import { t } from 'i18next'
import { api } from '../engine/api.ts'
import { openSession } from '../frame/navigation.ts'
import { tell, warn } from '../frame/notices.ts'
import { closeOverlay, useOverlay } from '../frame/overlays.ts'

/** Closes a dialog once it has sent, and goes to the recipient. A user who has gone elsewhere meanwhile is left there. */
export async function openWhenSent(sending: Promise<string | undefined>): Promise<void> {
  const dialog = useOverlay.getState().open
  const key = await sending
  if (useOverlay.getState().open === dialog) {
    closeOverlay()
    if (key !== undefined) openSession(key)
  }
  if (key !== undefined) return
  const problem = (await api.link().catch(() => undefined))?.problem
  if (problem) warn(problem)
  tell(t(problem ? 'newSession.notListed' : 'newSession.noLogYet'))
}
