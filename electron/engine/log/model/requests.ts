import type { ErrorRow, TextRow } from '#shared/rows.ts'
import { promptTokens } from '#shared/usage.ts'
import { textOf, type Answer, type Body, type ModelFailure, type Stream, type Tokens } from '../events/event.ts'
import { expectMiss, watchCache } from './cache.ts'
import { charge } from './charges.ts'
import { noteAnswer } from './deeds.ts'
import { awaitPass, markPassed } from './passes.ts'
import {
  addNote,
  addRow,
  elapsedMs,
  PREVIEW_CHARS,
  previewOf,
  setOutcome,
  type Place,
  type Session,
} from './session.ts'

/** One request to the model, as the timeline draws it. */
export interface RequestSpan {
  start: number | undefined
  firstTokenAt: number | undefined
  end: number | undefined
  contextTokens: number | undefined
  /** The first line that came back. The model was given what lies before it. */
  position: number
  seq: number
  /** The first row that it led to. */
  rowId: number
  failed: boolean
}

interface OpenRequest {
  start: number | undefined
  /** Its place among the spans, once anything has come back. */
  span: number | undefined
  firstOutputAt: number | undefined
  usage: Tokens | undefined
  thinking: Streamed | undefined
  answer: Streamed | undefined
}

/** Text that has arrived only as deltas so far. */
interface Streamed {
  rowId: number
  opening: string
}

export interface Requests {
  spans: RequestSpan[]
  open: OpenRequest | undefined
  /** The row of the error that the latest request ended with. */
  lastError: number | undefined
  /** When the latest compaction began. */
  compactingSince: number | undefined
  /** Who serves the model, as the latest request to name one said. */
  provider: string | undefined
}

const MODEL = 'model'

export function startRequest(session: Session, time: number | undefined): OpenRequest {
  dropRequest(session)
  return (session.requests.open = {
    start: time,
    span: undefined,
    firstOutputAt: undefined,
    usage: undefined,
    thinking: undefined,
    answer: undefined,
  })
}

/** Closes a request that got no message. What it streamed stays, as the only record of that text. */
export function dropRequest(session: Session): void {
  const { open } = session.requests
  if (!open) return
  for (const streamed of [open.thinking, open.answer]) {
    if (streamed) (session.rows[streamed.rowId] as TextRow).interrupted = true
  }
  charge(session, session.requests.spans[open.span ?? -1]?.end, open)
  session.requests.open = undefined
}

function track(session: Session, at: Place, stream: Stream): { request: OpenRequest; span: RequestSpan } {
  const { requests, rows } = session
  const request = requests.open ?? startRequest(session, undefined)
  if (request.span === undefined) {
    request.span = requests.spans.length
    requests.spans.push({
      start: request.start,
      firstTokenAt: undefined,
      end: undefined,
      contextTokens: undefined,
      position: at.position,
      seq: at.seq,
      rowId: rows.length,
      failed: false,
    })
  }
  const span = requests.spans[request.span]!
  span.firstTokenAt ??= stream.firstTokenAt
  span.end = stream.lastAt ?? at.time
  request.firstOutputAt ??= stream.firstOutputAt
  request.usage = stream.usage ?? request.usage
  return { request, span }
}

export function addStream(session: Session, at: Place, stream: Stream): void {
  const { request, span } = track(session, at, stream)
  if (stream.reasoning) request.thinking = extend(session, at, 'thinking', request.thinking, stream.reasoning)
  if (stream.text) request.answer = extend(session, at, 'answer', request.answer, stream.text)
  if (!stream.failure) return
  span.failed = true
  dropRequest(session)
  addError(session, at, 'model-error', stream.failure)
}

function extend(
  session: Session,
  at: Place,
  kind: 'thinking' | 'answer',
  streamed: Streamed | undefined,
  text: string,
) {
  if (!streamed && text.trim() === '') return undefined
  streamed ??= { rowId: addRow<TextRow>(session, at, { kind, preview: '' }).id, opening: '' }
  const row = session.rows[streamed.rowId] as TextRow
  row.streamedThrough = at.position
  // The message that usually follows brings the whole text, so a short preview is enough until then.
  if (streamed.opening.length < PREVIEW_CHARS) row.preview = streamed.opening += text.slice(0, PREVIEW_CHARS)
  return streamed
}

/** Returns the rows that show the answer. */
export function addAnswer(session: Session, at: Place, answer: Answer): number[] {
  const { spans, open } = session.requests
  const earlier = answer.isPart && !open ? spans.at(-1) : undefined
  // A count of tokens can be written long after the answer that it is of.
  const end = earlier && answer.usage && answer.blocks.length === 0 ? earlier.end : at.time
  if (earlier) startRequest(session, earlier.start).span = spans.length - 1
  const { request, span } = track(session, at, answer.stream)
  const usage = answer.usage ?? request.usage
  const lastError = session.rows[session.requests.lastError ?? -1] as ErrorRow | undefined
  if (lastError && lastError.id > (session.turns.open ?? -1)) setOutcome(session, lastError, 'retry')
  if (!answer.interrupted) markPassed(session, MODEL, span.rowId)
  span.end = end
  span.contextTokens ||= usage && promptTokens(usage)
  charge(session, at.time, { usage, model: answer.model, provider: answer.provider })
  if (usage) watchCache(session, answer, usage, span)
  session.requests.open = session.requests.lastError = undefined

  const thinking = finish(session, at, 'thinking', request.thinking, textOf(answer.blocks, 'reasoning'))
  const text = finish(session, at, 'answer', request.answer, textOf(answer.blocks))
  if (thinking) thinking.durationMs = elapsedMs(span.firstTokenAt, request.firstOutputAt ?? at.time)
  noteAnswer(session, at, answer, text?.id)
  const last = text ?? thinking
  if (last && answer.interrupted) last.interrupted = true
  return [thinking?.id, text?.id].filter((rowId) => rowId !== undefined)
}

function finish(
  session: Session,
  at: Place,
  kind: 'thinking' | 'answer',
  streamed: Streamed | undefined,
  text: string,
) {
  const row = session.rows[streamed?.rowId ?? -1] as TextRow | undefined
  const preview = previewOf(text)
  if (preview === '') return row
  if (!row) return addRow<TextRow>(session, at, { kind, preview })
  return Object.assign(row, { position: at.position, seq: at.seq, preview, streamedThrough: undefined })
}

function addError(session: Session, at: Place, outcome: 'model-error' | 'turn-error', failure: ModelFailure): ErrorRow {
  const tellingLine = previewOf(failure.message)
  const row = addRow<ErrorRow>(session, at, { kind: 'error', outcome, detail: failure.code, tellingLine })
  setOutcome(session, row, outcome)
  if (outcome === 'model-error') awaitPass(session, MODEL, row.id)
  session.requests.lastError = row.id
  return row
}

/** The error that the stream has just reported, which a retry or the end of the turn only repeats. */
function takeLastError(session: Session): ErrorRow | undefined {
  const { requests, rows, turns } = session
  const isCurrent = requests.lastError !== undefined && requests.lastError > (turns.open ?? -1)
  const row = isCurrent ? (rows[requests.lastError!] as ErrorRow) : undefined
  requests.lastError = undefined
  return row
}

export function addRetry(session: Session, at: Place, retry: Extract<Body, { kind: 'retry' }>): void {
  dropRequest(session)
  const row = takeLastError(session) ?? addError(session, at, 'model-error', retry.failure)
  session.requests.lastError = undefined
  row.retry = retry.retry
  row.maxRetries = retry.maxRetries
  setOutcome(session, row, 'retry')
}

export function addCompaction(session: Session, at: Place, summary: Extract<Body, { kind: 'compaction' }>): void {
  charge(session, at.time, summary)
  expectMiss(session)
  const row = addNote(session, at, 'compaction', textOf(summary.blocks))
  row.durationMs = elapsedMs(session.requests.compactingSince, at.time)
}

export function failTurn(session: Session, at: Place, failure: ModelFailure): void {
  if (!takeLastError(session)) addError(session, at, session.requests.open ? 'model-error' : 'turn-error', failure)
}
