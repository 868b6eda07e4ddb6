import type { TurnEnding } from '#shared/rows.ts'
import { textOf, type LogEvent } from '../events/event.ts'
import { eventOf, turnEnd } from './transcript.ts'

/** How far a conversation has come, for a transcript that marks neither its requests nor every turn's end. */
export interface Progress {
  /** When the model was last given something, which is when its next request starts. */
  askedAt?: number
  /** What the model says next belongs to the same request. */
  isAnswering?: boolean
  /** Set while an answer in words is the last thing that happened. */
  answeredAt?: number
  /** `asked` is open, with nothing from the model yet. */
  turn?: 'asked' | 'open' | { ending: TurnEnding }
}

/** Adds what the transcript leaves unsaid: each request's start, and the end of a turn that only the next prompt shows. */
export function withMarks(events: LogEvent[], progress: Progress): LogEvent[] {
  const marked: LogEvent[] = []
  for (const event of events) {
    const { type, time, body } = event
    switch (body.kind) {
      case 'turn-start':
        if (body.unlessOpen && typeof progress.turn === 'string') break
        if (progress.turn === 'open' && progress.answeredAt !== undefined) {
          marked.push(eventOf(type, progress.answeredAt, turnEnd('completed')))
        }
        Object.assign(progress, { turn: 'asked', answeredAt: undefined })
        break
      case 'turn-end':
        progress.turn = { ending: body.ending }
        break
      case 'prompt':
      case 'relayed':
      case 'result':
      case 'retry':
        Object.assign(progress, { askedAt: time, isAnswering: false, answeredAt: undefined })
        break
      case 'call':
        progress.answeredAt = undefined
        break
      case 'stream':
      case 'answer':
        if (!progress.isAnswering) marked.push(eventOf(type, progress.askedAt ?? time, { kind: 'request-start' }))
        progress.isAnswering = body.kind === 'answer'
        progress.askedAt = time
        if (progress.turn === 'asked') progress.turn = 'open'
        if (body.kind === 'answer' && textOf(body.blocks) !== '') progress.answeredAt = time
        break
      default:
    }
    marked.push(event)
  }
  return marked
}
