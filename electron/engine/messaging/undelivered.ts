import { answerText, draftOwner } from '#shared/drafts.ts'
import type { Receipt, Undelivered } from '#shared/messaging.ts'
import type { Asks } from './asks.ts'
import type { MessengerParts } from './messenger.ts'

/** Every text that no model has been given, and that is on its way to none, whether or not its session exists. */
export function undelivered({ store, connection, find }: MessengerParts, asks: Asks): Undelivered[] {
  const { state: link } = connection.link
  const messages = store.unread().flatMap((receipt): Undelivered[] => {
    const { id, sessionId, text, sentAt, dismissedAt } = receipt
    const key = find(sessionId)?.key
    const cause = causeOf(receipt, key !== undefined)
    const canSendAgain = receipt.state === 'unconfirmed' && (key !== undefined || store.folderOf(id) !== undefined)
    const isDismissed = dismissedAt !== undefined
    return cause ? [{ from: 'message', id, cause, text, sessionId, key, sentAt, canSendAgain, isDismissed }] : []
  })
  const drafts = store.drafts().flatMap(({ name: id, text }): Undelivered[] => {
    const { sessionId, askId } = draftOwner(id)
    if (sessionId === undefined) return []
    const draft = { from: 'draft', id, sessionId, key: find(sessionId)?.key } as const
    if (askId === undefined) return draft.key === undefined ? [{ ...draft, cause: 'no-session', text }] : []
    const typed = link === 'connecting' || asks.isOpen(askId) ? '' : answerText(text)
    return typed === '' ? [] : [{ ...draft, cause: 'ask-gone', text: typed }]
  })
  return [...messages, ...drafts]
}

/** A message that is only sent may be with a frozen DSH. Taking it back would let it run twice. */
function causeOf({ state }: Receipt, hasLog: boolean): Undelivered['cause'] | undefined {
  if (state === 'failed') return 'never-read'
  if (state === 'unconfirmed') return 'unconfirmed'
  return state === 'accepted' && !hasLog ? 'no-session' : undefined
}
