import type { Parked, SendMode } from '#shared/harness.ts'
import type { Splice } from '../events/event.ts'
import { previewOf, type Session } from './session.ts'

interface Waiting {
  id: string
  requestId: string | undefined
  preview: string
  inherited?: boolean
}

/** How far a message has come. `taken` has left its queue for the turn in `rowId`; `read` is the prompt in `rowId`. */
export type Delivery = { state: 'accepted' | 'removed' } | { state: 'taken' | 'read'; rowId: number | undefined }

/** The messages that wait for the model, and by the id that their sender gave them, what became of each. */
export type Queues = Record<SendMode, Waiting[]> & { deliveries: Map<string, Delivery> }

const LISTED = 100

export function splice({ queues, turns }: Session, { mode, start, removed, cancelled, inserted }: Splice): void {
  // DSH adds at the end. If it adds before inherited messages, it does not count them as waiting.
  if (removed === 0 && queues[mode][start]?.inherited) queues[mode] = queues[mode].filter(({ inherited }) => !inherited)
  const queue = queues[mode]
  for (const { requestId } of queue.splice(start, removed)) {
    if (requestId !== undefined)
      queues.deliveries.set(requestId, cancelled ? { state: 'removed' } : { state: 'taken', rowId: turns.open })
  }
  for (const [offset, { id, requestId, text }] of inserted.entries()) {
    queue.splice(start + offset, 0, { id, requestId, preview: previewOf(text) })
    if (requestId !== undefined) queues.deliveries.set(requestId, { state: 'accepted' })
  }
}

/** A fork's copied history holds its parent's waiting messages. Hosts that write formats 0 and 1 ignore them. */
export function inheritQueues({ queues, header }: Session): void {
  for (const mode of ['steer', 'queue'] as const) {
    queues[mode] =
      header?.inherited === 'marked' ? queues[mode].map((waiting) => ({ ...waiting, inherited: true })) : []
  }
}

export function parkedOf({ queues }: Session): Parked[] {
  return (['steer', 'queue'] as const).flatMap((mode) =>
    queues[mode].slice(0, LISTED).map(({ id, requestId, preview }) => ({ id, requestId, mode, preview })),
  )
}
