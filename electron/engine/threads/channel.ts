import { createBirpc } from 'birpc'
import type { AppEvent, Remote } from '#shared/api.ts'
import { AppError, problem, toProblem, type Problem } from '#shared/errors.ts'

interface Port {
  postMessage(message: unknown): void
  on(event: 'message', listener: (message: unknown) => void): unknown
}

/** What every thread can ask of the one that started it. */
export interface Upstream {
  emit(event: AppEvent): void
}

export interface Channel<Other> {
  remote: Remote<Other>
  /** Fails the calls that are waiting, and any later ones. */
  close(): void
}

/** birpc's replies carry an error in `e`. */
interface Message {
  e?: unknown
}

/** Typed calls in both directions. An error crosses as a `Problem`, because cloning an `Error` drops its fields. */
export function connect<Other extends object>(port: Port, local: object): Channel<Other> {
  const rpc = createBirpc<Other, object>(local, {
    post: (message) => port.postMessage(message),
    on: (listener) => void port.on('message', listener),
    serialize: (message: Message) => (message.e ? { ...message, e: toProblem(message.e) } : message),
    deserialize: (message: Message) => (message.e ? { ...message, e: new AppError(message.e as Problem) } : message),
    // Long calls end by being cancelled, or with their thread.
    timeout: -1,
  })
  return { remote: rpc as Remote<Other>, close: () => rpc.$close(new AppError(problem('thread-stopped'))) }
}
