import type { Change, Loss } from '#shared/verdict.ts'
import { textOf, type LogEvent } from '../../log/events/event.ts'
import { previewOf } from '../../log/model/session.ts'

/** Past so many, notes are counted and not listed. */
const MAX_NOTES = 20

/** Gathers what a plan changes or loses. Repeats of one thing share a note, which has the line of the first. */
export class Notes<Note extends Change | Loss> {
  readonly #notes = new Map<string, Note>()

  add(note: Note): void {
    const { kind, type, member, text } = note
    const own = JSON.stringify([kind, type, member, text])
    const isListed = this.#notes.size < MAX_NOTES || this.#notes.has(own) || (type ?? member ?? text) === undefined
    const key = isListed ? own : 'more'
    const same = this.#notes.get(key)
    const texts = Object.entries({ type, member, text }).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, previewOf(value)]],
    )
    if (same) same.events! += note.events ?? 1
    else
      this.#notes.set(
        key,
        isListed ? { events: 1, ...note, ...Object.fromEntries(texts) } : { kind: 'more', events: 1 },
      )
  }

  get all(): Note[] {
    return [...this.#notes.values()]
  }
}

/** What an event holds of the conversation. `part` is a queued prompt, a piece of an answer, or what a plugin said. */
export type Worth = 'prompts' | 'answers' | 'calls' | 'part' | undefined

export function worthOf({ type, body }: LogEvent): Worth {
  switch (body.kind) {
    case 'prompt':
      return 'prompts'
    case 'answer':
      return 'answers'
    case 'call':
      return 'calls'
    case 'result':
      // DSH writes these itself on taking up an interrupted session, and does so again whenever they are needed.
      return body.fault === 'unknown' || body.fault === 'not-started' ? undefined : 'part'
    case 'stream':
      return 'part'
    default:
      return type.endsWith('/message') || (body.kind === 'splice' && body.inserted.length > 0) ? 'part' : undefined
  }
}

export function wordsOf(event: LogEvent | undefined): string {
  const body = event?.body
  return body?.kind === 'prompt' || body?.kind === 'answer' ? previewOf(textOf(body.blocks)) : ''
}
