import { t } from 'i18next'
import { DRAFTS } from '#shared/drafts.ts'
import { api } from '../engine/api.ts'
import { fetchCall } from '../engine/queries.ts'
import { openSession, showScreen } from '../window/navigation.ts'
import { tell, warn } from '../window/notices.ts'
import { closeOverlay, watchOverlay } from '../window/overlays.ts'
import { composerShows, focusComposer } from './composer-focus.ts'
import { moveDraft } from './use-draft.ts'

/**
 * Closes a dialog once it has sent, and goes to the recipient's message box. What was typed on meanwhile in the draft
 * `typedOnIn` goes along. A user who has gone elsewhere is left there.
 */
export async function openWhenSent(sending: Promise<string | undefined>, typedOnIn?: string): Promise<void> {
  const isThere = watchOverlay()
  const key = await sending
  if (key === undefined) {
    const problem = (await api.link().catch(() => undefined))?.problem
    if (problem?.reason === 'dsh-other-home') warn(problem)
    tell(t('newSession.unconfirmed'))
    if (!isThere()) return
    closeOverlay()
    return showScreen('inbox')
  }
  const sessionId = (await fetchCall('overview', [key]).catch(() => undefined))?.liveId
  if (!isThere()) return
  openSession(key)
  // The dialog keeps the keyboard until the box is there to take it, so that no key falls between them.
  if (sessionId !== undefined) await composerShows(key)
  if (!isThere()) return
  if (typedOnIn !== undefined && sessionId !== undefined) moveDraft(typedOnIn, DRAFTS.session(sessionId))
  focusComposer(key)
  closeOverlay()
}
