import { readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { hasFailed } from '#shared/composing.ts'
import { fail, toProblem } from '#shared/errors.ts'
import { isAtWork, type Receipt } from '#shared/messaging.ts'
import { attachmentPath, digestOf } from '../log/formats/dsh/file-names.ts'
import { imageOf, type Image } from './image-store.ts'
import type { Written } from './logged-prompts.ts'
import type { Messenger, MessengerParts } from './messenger.ts'
import { isAsleep } from './policy.ts'

/** Sending again what a session's log has: the prompt of a turn that failed, or a message that is parked. */

/** For a turn that DSH began by itself, as after a job's end. It refuses an empty prompt. */
const GO_ON = 'Continue.'

/** From DSH's own store, since its call for them changes from one version to the next. */
export function imagesOf({ find }: MessengerParts, sessionId: string, { images, file }: Written): Promise<Image[]> {
  if (file !== undefined) fail('cannot-resend', { name: file })
  const folder = dirname((find(sessionId) ?? fail('session-gone')).source.path)
  return Promise.all(
    images.map(async ({ attachmentId, name = 'image' }) => {
      const digest = digestOf(attachmentId) ?? fail('cannot-resend', { name })
      const path = attachmentPath(join(folder, '../../..'), digest)
      return imageOf(name, await readFile(path).catch(() => fail('cannot-resend', { name })))
    }),
  )
}

/** Its id is made from the turn's, so that a second click, or one after a restart, finds the first and sends nothing. */
export async function retry(messenger: Messenger, sessionId: string, turn: number): Promise<void> {
  const { store, logs } = messenger.parts
  const host = await messenger.admitToSend(sessionId)
  const last = await logs.lastTurn(sessionId)
  const idOf = (attempt: number): string => `retry-${turn}-${attempt}-${sessionId}`
  const images = last?.turn === turn ? await imagesOf(messenger.parts, sessionId, last) : []
  let attempt = 1
  while (store.get(idOf(attempt))?.state === 'removed') attempt++
  const earlier = store.get(idOf(attempt))
  if (earlier) return earlier.state === 'unconfirmed' ? messenger.sendAgain(earlier.id) : undefined
  const presence = host.presence(sessionId)
  // Loading closes a turn that was cut off, so in a loaded session an open one is only a log that trails.
  const isOver = last?.ending === undefined ? isAsleep(presence) : !isAtWork(presence)
  if (last?.turn !== turn || !isOver || !hasFailed(last.ending)) fail('nothing-to-retry')

  const text = last.text === '' && images.length === 0 ? GO_ON : last.text
  const failed = store.of(sessionId).filter((sent) => sent.sessionId === sessionId && isOf(sent, turn, text))
  // It was asked before anything that is parked.
  const mode = last.hasParked ? 'steer' : 'queue'
  const receipt: Receipt = { id: idOf(attempt), sessionId, mode, text, sentAt: Date.now(), state: 'sent' }
  store.addLogged(receipt, images)
  await messenger.deliver(host, receipt, text, () => store.withdraw(receipt.id))
  // Left on the list of those never read, a message could be sent once more from there.
  for (const sent of failed) {
    if (sent.turn === undefined) store.withdraw(sent.id)
    else store.dismiss(sent.id)
  }
  messenger.parts.onReceipts?.()
}

/** A message that its turn never read does not know that turn's number. */
function isOf({ state, turn, text }: Receipt, failedTurn: number, asked: string): boolean {
  return turn === undefined ? state === 'failed' && asked.includes(text) : turn === failedTurn
}

/**
 * DSH has no call that starts a parked queue, but any prompt does. So the last message is stored, taken out and sent
 * again. It keeps its id, by which DSH drops it if it still has it.
 */
export async function runParked(messenger: Messenger, sessionId: string): Promise<void> {
  const { store, logs } = messenger.parts
  const host = await messenger.admitToSend(sessionId)
  const parked = (await logs.lastParked(sessionId)) ?? fail('not-parked')
  const images = await imagesOf(messenger.parts, sessionId, parked)
  if (isAtWork(host.presence(sessionId))) return
  const { requestId, text, mode } = parked
  // A fork that was made elsewhere has its parent's messages under the same ids.
  const id = (store.get(requestId)?.sessionId ?? sessionId) === sessionId ? requestId : `${requestId}-${sessionId}`
  const receipt: Receipt = { id, sessionId, mode, text, sentAt: Date.now(), state: 'sent' }
  store.addRequeued(receipt, images)
  try {
    await host.protocol.removeParked(sessionId, parked.id)
  } catch (error) {
    // Somebody else has run it or removed it. After any other failure, the log will say where it is.
    if (toProblem(error).reason === 'not-parked') store.forgetRequeued(id)
    throw error
  }
  await messenger.deliver(host, receipt, text, () => store.doubt(id))
}
