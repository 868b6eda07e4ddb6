import { answerText, draftOwner } from '#shared/drafts.ts'
import type { Receipt, Undelivered } from '#shared/messaging.ts'
import type { Commands } from './commands.ts'
import type { Asks } from './asks.ts'
import type { MessengerParts } from './messenger.ts'

/**
 * Every text that no model has been given, and that is on its way to none, whether or not its session exists.
 * Without `tasks`, none is known to have gone.
 */
export function undelivered(
  { store, connection, find }: MessengerParts,
  asks: Asks,
  commands: Pick<Commands, 'isRunning'>,
  tasks?: { id: string }[],
): Undelivered[] {
  const { state: link } = connection.link
  const messages = store.unread().flatMap((receipt): Undelivered[] => {
    const { id, sessionId, text, images, sentAt, dismissedAt } = receipt
    const key = find(sessionId)?.key
    const cause = causeOf(receipt, key !== undefined)
    const canSendAgain = receipt.state === 'unconfirmed' && (key !== undefined || store.folderOf(id) !== undefined)
    const isDismissed = dismissedAt !== undefined
    return cause
      ? [{ from: 'message', id, cause, text, images, sessionId, key, sentAt, canSendAgain, isDismissed }]
      : []
  })
  const drafts = store.drafts().flatMap(({ name: id, text }): Undelivered[] => {
    const { sessionId, askId, sentAt, taskId } = draftOwner(id)
    if (taskId !== undefined && tasks?.every((task) => task.id !== taskId))
      return [{ from: 'draft', id, cause: 'no-task', text, sessionId, key: undefined }]
    if (sessionId === undefined) return []
    const images = store.images.of({ draft: id }).length || undefined
    const draft = { from: 'draft', id, sessionId, images, key: find(sessionId)?.key } as const
    if (sentAt !== undefined) return commands.isRunning(id) ? [] : [{ ...draft, cause: 'command', text, sentAt }]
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
