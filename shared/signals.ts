/**
 * Carries an `AbortSignal` among a call's arguments to another thread or process. The far side holds it until it is
 * aborted, so whoever sends one aborts it in the end.
 */

interface Token {
  signalId: number
  isAborted: boolean
}

function isToken(value: unknown): value is Token {
  return typeof value === 'object' && value !== null && 'signalId' in value
}

/** The caller's side. */
export class SentSignals {
  readonly #onAbort: (signalId: number) => void
  #lastId = 0

  constructor(onAbort: (signalId: number) => void) {
    this.#onAbort = onAbort
  }

  pack(args: unknown[]): unknown[] {
    return args.map((argument): unknown => {
      if (!(argument instanceof AbortSignal)) return argument
      const signalId = ++this.#lastId
      argument.addEventListener('abort', () => this.#onAbort(signalId), { once: true })
      return { signalId, isAborted: argument.aborted } satisfies Token
    })
  }
}

/** The side that is called. */
export class ReceivedSignals {
  readonly #controllers = new Map<number, AbortController>()

  unpack(args: unknown[]): unknown[] {
    return args.map((argument) => {
      if (!isToken(argument)) return argument
      if (argument.isAborted) return AbortSignal.abort()
      const controller = new AbortController()
      this.#controllers.set(argument.signalId, controller)
      return controller.signal
    })
  }

  abort(signalId: number): void {
    this.#controllers.get(signalId)?.abort()
    this.#controllers.delete(signalId)
  }

  /** For when the caller is gone. */
  abortAll(): void {
    for (const signalId of this.#controllers.keys()) this.abort(signalId)
  }
}
