import { randomUUID } from 'node:crypto'
import { AppError, problem } from '#shared/errors.ts'
import { fields, string } from '../json.ts'
import type { Wire } from './wire.ts'

const FIRST_ITEM_TIMEOUT_MS = 30_000

export interface StreamListener {
  onItem(item: unknown): void
  onEnd?(error?: unknown): void
}

/** Opens a stream of the slash protocol on a socket of its own. Resolves once the listener has had the first item. */
export async function openStream(
  wire: Wire,
  endpoint: string,
  args: object,
  listener: StreamListener,
  signal: AbortSignal,
): Promise<void> {
  const begun = Promise.withResolvers<void>()
  const over = new AbortController()
  const onEnd = (error?: unknown): void => {
    if (over.signal.aborted) return
    over.abort()
    begun.reject(error ?? new AppError(problem('dsh-no-reply', { name: wire.origin })))
    listener.onEnd?.(error)
  }
  const onFrame = (frame: unknown): void => {
    const { type, value, error } = fields(frame)
    if (type === 'end') onEnd()
    if (type === 'error')
      onEnd(new AppError(problem('rejected', { detail: string(fields(error).message) ?? endpoint })))
    if (type !== 'item') return
    listener.onItem(value)
    begun.resolve()
  }
  const timer = setTimeout(onEnd, FIRST_ITEM_TIMEOUT_MS)
  const opening = wire.open('/api/remote.mux', AbortSignal.any([signal, over.signal]), onFrame, onEnd)
  const request = JSON.stringify({ type: 'open', streamId: randomUUID(), endpoint, payload: { args } })
  await Promise.all([opening.then((socket) => socket.send(request)), begun.promise]).finally(() => clearTimeout(timer))
}
