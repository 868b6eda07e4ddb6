import type { LiveAnswer } from '#shared/messaging.ts'
import type { Stream } from '../log/events/event.ts'
import { fields, integer, type Json } from '../json.ts'
import { addChunk, readStream } from '../log/formats/dsh/stream.ts'
import { throttle } from '../threads/throttle.ts'
import type { Connection } from './connection.ts'
import type { Host } from './host.ts'

const CHANGE_MS = 80
/** DSH says that a session has stopped before it has sent, and logged, the last of its answer. */
const LINGER_MS = 3000
/** A finished answer is kept until the log has it, by when a quick model may be some requests further. */
const KEPT_ATTEMPTS = 4

interface Attempt {
  afterSeq: number
  turn: number | undefined
  stream: Stream
}

/** What the model of one session is writing, from the items of `session/follow`. */
class Attempts {
  #attempts: Attempt[] = []
  #lastSeq = -1

  get answers(): LiveAnswer[] {
    return this.#attempts.map(({ afterSeq, turn, stream: { reasoning = '', text = '' } }) => ({
      afterSeq,
      turn,
      thinking: reasoning,
      text,
    }))
  }

  /** Returns whether there is something new to show. */
  add(item: unknown): boolean {
    const { type, cursor, event, frame, assistantStream } = fields(item)
    this.#lastSeq = integer(cursor ?? fields(event).seq) ?? this.#lastSeq
    if (type === 'assistant-stream') return this.#addFrame(fields(frame))
    const { activeAttempt } = fields(assistantStream)
    if (activeAttempt) this.#begin(fields(activeAttempt))
    return Boolean(activeAttempt)
  }

  #addFrame(frame: Json): boolean {
    const latest = this.#attempts.at(-1)
    if (frame.type === 'start') this.#begin(frame)
    else if (latest && frame.type === 'chunk') addChunk(latest.stream, fields(frame.chunk), undefined)
    else if (frame.type === 'end' && fields(frame.outcome).kind !== 'committed') this.#attempts.pop()
    return true
  }

  #begin({ startedAfterSeq, turn, stream }: Json): void {
    const attempt = {
      afterSeq: integer(startedAfterSeq) ?? this.#lastSeq,
      turn: integer(turn),
      stream: readStream(stream, { keepText: true }),
    }
    this.#attempts = [...this.#attempts, attempt].slice(-KEPT_ATTEMPTS)
  }
}

interface Following {
  attempts: Attempts
  stop: AbortController
  lingering?: NodeJS.Timeout
}

/**
 * Today's DSH logs an answer only when it is finished, so until then it is read from DSH itself. Following can load a
 * session, so a watched one is followed only while it runs.
 */
export class LiveAnswers {
  readonly #connection: Connection
  readonly #onChange: (sessionId: string) => void
  readonly #watchers = new Map<AbortSignal, string>()
  readonly #followed = new Map<string, Following>()

  constructor(connection: Connection, onChange: (sessionId: string) => void) {
    this.#connection = connection
    this.#onChange = onChange
  }

  of(sessionId: string): LiveAnswer[] {
    return this.#followed.get(sessionId)?.attempts.answers ?? []
  }

  watch(sessionId: string, signal: AbortSignal): void {
    if (signal.aborted) return
    this.#watchers.set(signal, sessionId)
    signal.addEventListener('abort', () => {
      this.#watchers.delete(signal)
      this.update()
    })
    this.update()
  }

  /** Takes in a change of what runs, or a new connection. */
  update(): void {
    const { host } = this.#connection
    const wanted = new Set(this.#watchers.values().filter((sessionId) => host?.presence(sessionId) === 'running'))
    for (const [sessionId, following] of this.#followed) {
      if (wanted.delete(sessionId)) {
        clearTimeout(following.lingering)
        following.lingering = undefined
      } else following.lingering ??= setTimeout(() => following.stop.abort(), LINGER_MS)
    }
    // If this fails, the answer shows when it is logged.
    for (const sessionId of wanted) this.#follow(host!, sessionId).catch(() => {})
  }

  async #follow(host: Host, sessionId: string): Promise<void> {
    const { extras } = host.protocol
    if (!extras) return
    const [attempts, stop, ended] = [new Attempts(), new AbortController(), Promise.withResolvers<unknown>()]
    const changed = throttle(CHANGE_MS, () => this.#onChange(sessionId))
    const onItem = (item: unknown): void => {
      if (attempts.add(item)) changed()
    }
    this.#followed.set(sessionId, { attempts, stop })
    try {
      const row = await host.row(sessionId)
      if (!row) return
      await extras.followSession(row, { onItem, onEnd: ended.resolve }, AbortSignal.any([stop.signal, host.signal]))
      await ended.promise
    } finally {
      this.#followed.delete(sessionId)
      // Half an answer from a DSH that has gone must not stay on screen as if it were still coming.
      changed()
    }
  }
}
