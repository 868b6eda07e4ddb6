import type { LiveAnswer } from '#shared/harness.ts'
import type { Stream } from '../log/events/event.ts'
import { fields, integer, type Json } from '../log/events/json.ts'
import { addChunk, readStream } from '../log/events/stream.ts'
import { throttle } from '../threads/throttle.ts'
import type { Connection } from './connection.ts'

const CHANGE_MS = 80
/** Following ends when news has gone unread for this long, or when a session that has stopped has had none. */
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

/**
 * Today's DSH logs an answer only when it is finished, so until then it is read from DSH itself. Asking for a running
 * session's answers starts to follow it, and no longer asking ends that. Following can load a session, so no other is.
 */
export class LiveAnswers {
  readonly #connection: Connection
  readonly #onChange: (sessionId: string) => void
  readonly #followed = new Map<string, { attempts: Attempts; unreadSince: number }>()

  constructor(connection: Connection, onChange: (sessionId: string) => void) {
    this.#connection = connection
    this.#onChange = onChange
  }

  of(sessionId: string): LiveAnswer[] {
    const followed = this.#followed.get(sessionId)
    if (!followed) {
      this.#follow(sessionId).catch(() => {})
      return []
    }
    followed.unreadSince = Infinity
    return followed.attempts.answers
  }

  async #follow(sessionId: string): Promise<void> {
    const { host } = this.#connection
    const extras = host?.protocol.extras
    if (!extras || host.presence(sessionId) !== 'running') return
    const followed = { attempts: new Attempts(), unreadSince: Infinity }
    let newsAt = performance.now()
    const changed = throttle(CHANGE_MS, () => {
      newsAt = performance.now()
      followed.unreadSince = Math.min(followed.unreadSince, newsAt)
      this.#onChange(sessionId)
    })
    const stop = new AbortController()
    const watch = setInterval(() => {
      const since = host.presence(sessionId) === 'running' ? followed.unreadSince : newsAt
      if (performance.now() - since > LINGER_MS) stop.abort()
    }, LINGER_MS)
    const ended = Promise.withResolvers<unknown>()
    const onItem = (item: unknown): void => {
      if (followed.attempts.add(item)) changed()
    }
    this.#followed.set(sessionId, followed)
    try {
      const row = await host.row(sessionId)
      if (!row) return
      await extras.followSession(row, { onItem, onEnd: ended.resolve }, AbortSignal.any([stop.signal, host.signal]))
      await ended.promise
    } finally {
      clearInterval(watch)
      this.#followed.delete(sessionId)
    }
    // Half an answer from a DSH that has gone must not stay on screen as if it were still coming.
    this.#onChange(sessionId)
  }
}
