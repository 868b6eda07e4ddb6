import { createBirpc } from 'birpc'
import type { Remote } from '#shared/api.ts'
import type { AppEvent } from '#shared/events.ts'
import { AppError, problem, toProblem, type Problem } from '#shared/errors.ts'
import { ReceivedSignals, SentSignals } from '#shared/signals.ts'

interface Port {
  postMessage(message: unknown): void
  on(event: 'message', listener: (message: Message) => void): unknown
}

/** What every thread can ask of the one that started it. */
export interface Upstream {
  emit(event: AppEvent): void
}

export interface Channel<Other> {
  remote: Remote<Other>
  /** Fails the calls that are waiting, and any later ones, and aborts those that the other side made. */
  close(): void
}

/** birpc's calls have their arguments in `a`, and its replies an error in `e`. */
interface Message {
  a?: unknown[]
  abortedId?: number
  e?: unknown
}

/**
 * Typed calls in both directions. An argument can be an `AbortSignal`. An error crosses as a `Problem`, because cloning
 * an `Error` drops its fields.
 */
export function connect<Other extends object>(port: Port, local: object): Channel<Other> {
  const sent = new SentSignals((abortedId) => port.postMessage({ abortedId }))
  const received = new ReceivedSignals()
  const rpc = createBirpc<Other, object>(local, {
    post: (message: Message) => port.postMessage({ ...message, a: message.a && sent.pack(message.a) }),
    on: (listener) =>
      void port.on('message', ({ abortedId, a, ...message }) =>
        abortedId ? received.abort(abortedId) : listener({ ...message, a: a && received.unpack(a) }),
      ),
    serialize: (message: Message) => (message.e ? { ...message, e: toProblem(message.e) } : message),
    deserialize: (message: Message) => (message.e ? { ...message, e: new AppError(message.e as Problem) } : message),
    // Long calls end by being cancelled, or with their thread.
    timeout: -1,
  })
  const close = (): void => {
    received.abortAll()
    rpc.$close(new AppError(problem('thread-stopped')))
  }
  return { remote: rpc as Remote<Other>, close }
}
