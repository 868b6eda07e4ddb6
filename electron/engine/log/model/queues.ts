import type { Parked, SendMode } from '#shared/messaging.ts'
import type { QueuedMessage } from '#shared/explain.ts'
import type { TextRow } from '#shared/rows.ts'
import type { Prompt, Splice } from '../events/event.ts'
import { previewOf, type Place, type Session } from './session.ts'

interface Waiting {
  id: string
  requestId: string | undefined
  preview: string
  inherited?: boolean
  isNote?: boolean
}

/** How far a message has come. `taken` has left its queue for the turn in `rowId`; `read` is the prompt in `rowId`. */
export type Delivery = { state: 'accepted' | 'removed' } | { state: 'taken' | 'read'; rowId: number | undefined }

/** The messages that wait for the model. */
export type Queues = Record<SendMode, Waiting[]> & {
  /** What became of each, by the id that its sender gave it. */
  deliveries: Map<string, Delivery>
  /** The session's own prompts by their message id, without those that were read at once. */
  sent: Map<string, QueuedMessage & { hadToWait: boolean }>
}

const LISTED = 100

export function splice({ queues, turns }: Session, at: Place, change: Splice): void {
  const { mode, start, removed, cancelled, inserted } = change
  // DSH adds at the end. If it adds before inherited messages, it does not count them as waiting.
  if (removed === 0 && queues[mode][start]?.inherited) queues[mode] = queues[mode].filter(({ inherited }) => !inherited)
  const queue = queues[mode]
  for (const { id, requestId } of queue.splice(start, removed)) {
    const sent = queues.sent.get(id)
    if (sent) Object.assign(sent, cancelled ? { state: 'removed' } : { state: 'taken', rowId: turns.open })
    if (requestId !== undefined)
      queues.deliveries.set(requestId, cancelled ? { state: 'removed' } : { state: 'taken', rowId: turns.open })
  }
  for (const [offset, { id, requestId, text, isPrompt, isNote }] of inserted.entries()) {
    const preview = previewOf(text)
    const hadToWait = turns.open !== undefined || queue.length > 0
    // A message that is edited, or moved to the other queue, is inserted again.
    const sentAt = queues.sent.get(id)?.sentAt ?? at.time
    if (isPrompt) queues.sent.set(id, { mode, preview, sentAt, state: 'waiting', hadToWait })
    queue.splice(start + offset, 0, { id, requestId, preview, ...(isNote && { isNote }) })
    if (requestId !== undefined) queues.deliveries.set(requestId, { state: 'accepted' })
  }
}

export function markRead({ queues }: Session, { id = '', requestId }: Prompt, row: TextRow): void {
  if (requestId !== undefined) queues.deliveries.set(requestId, { state: 'read', rowId: row.id })
  const sent = queues.sent.get(id)
  if (!sent?.hadToWait) return void queues.sent.delete(id)
  row.sentAt = sent.sentAt
  Object.assign(sent, { state: 'read', rowId: row.id, readAt: row.time })
}

/** A fork's copied history holds its parent's waiting messages. Hosts that write formats 0 and 1 ignore them. */
export function inheritQueues({ queues, header }: Session): void {
  queues.sent.clear()
  for (const mode of ['steer', 'queue'] as const) {
    queues[mode] =
      header?.inherited === 'marked' ? queues[mode].map((waiting) => ({ ...waiting, inherited: true })) : []
  }
}

/** A note for the next step, such as that the permissions have changed, waits for nothing and holds nothing up. */
export function parkedOf({ queues }: Session): Parked[] {
  return (['steer', 'queue'] as const).flatMap((mode) =>
    queues[mode]
      .filter(({ isNote }) => !isNote || mode === 'queue')
      .slice(0, LISTED)
      .map(({ id, requestId, preview }) => ({ id, requestId, mode, preview })),
  )
}
