import { isText, type CallRow, type Row, type TextRow } from '#shared/rows.ts'
import { withoutEscapes } from '#shared/text.ts'
import { textOf, type Block, type Body, type Call, type Result } from '../log/events/event.ts'
import { string } from '../json.ts'
import type { Excerpt, Log } from '../log/log.ts'

/** The way back from a row to what its events hold. */

export function callOf(log: Excerpt, row: CallRow): Call | undefined {
  const bodies = log.bodies(log.session.rows[row.firstRowId ?? row.id]!.position)
  return bodies.filter((body) => body.kind === 'call').find(({ callId }) => callId === row.callId)
}

export function resultOf(log: Log, row: CallRow): Result | undefined {
  return log
    .bodies(row.resultPosition)
    .filter((body) => body.kind === 'result')
    .find(({ callId }) => callId === row.callId)
}

/** Of the events in a line, the one that holds its text. */
export function bodyAt(log: Excerpt, position: number): Body | undefined {
  const bodies = log.bodies(position)
  return bodies.find((body) => 'blocks' in body || body.kind === 'stream') ?? bodies[0]
}

export function blocksOf(log: Excerpt, row: Row): Block[] {
  if (isText(row) && row.streamedThrough !== undefined) return [{ type: 'text', text: streamedText(log, row) }]
  const body = bodyAt(log, row.position)
  if (body?.kind === 'request') return [{ type: 'text', text: body.system ?? '' }]
  if (body?.kind === 'answer') {
    return [{ type: 'text', text: textOf(body.blocks, row.kind === 'thinking' ? 'reasoning' : 'text') }]
  }
  if (body?.kind === 'stream') return [{ type: 'text', text: body.stream.failure?.message ?? '' }]
  if (body && 'failure' in body) return [{ type: 'text', text: body.failure?.message ?? '' }]
  if (body && 'said' in body && body.said) return body.said
  return body && 'blocks' in body ? body.blocks : []
}

function streamedText(log: Excerpt, row: TextRow): string {
  let text = ''
  for (let position = row.position; position <= row.streamedThrough!; position++) {
    const body = bodyAt(log, position)
    if (body?.kind === 'stream') text += (row.kind === 'thinking' ? body.stream.reasoning : body.stream.text) ?? ''
  }
  return text
}

/** The strings in a value, without the quoting of JSON. */
function stringsIn(value: unknown, depth = 8): string[] {
  if (typeof value === 'string') return [value]
  if (typeof value !== 'object' || value === null || depth === 0) return []
  return Object.values(value).flatMap((child) => stringsIn(child, depth - 1))
}

/** What a row says, or what a call was asked. */
export function ownText(log: Excerpt, row: Row): string {
  if (row.kind === 'note' && row.topic !== 'compaction') return row.text
  if (row.kind === 'turn' || row.kind === 'cut' || row.kind === 'finding') return ''
  if (row.kind !== 'call') return textOf(blocksOf(log, row))
  const call = callOf(log, row)
  return stringsIn(call?.args ?? string(call?.arguments) ?? row.subject).join('\n')
}

/** The output of a call's job, or the reports of its subagent, which later rows hold. */
export function laterOutputs(log: Log, { work }: CallRow): Block[][] {
  return (work?.outputRowIds ?? []).map((rowId) => {
    const row = log.session.rows[rowId]!
    return row.kind === 'call' ? (resultOf(log, row)?.blocks ?? []) : blocksOf(log, row)
  })
}

export function outputText(log: Log, row: Row): string {
  return row.kind === 'call' ? withoutEscapes(textOf(resultOf(log, row)?.blocks ?? [])) : ''
}

/** An error's code is shown beside its text, which need not hold it. */
function withCode(text: string, row: Row): string {
  const code = 'detail' in row && /^\D/.test(row.detail ?? '') ? row.detail! : ''
  return text.includes(code) ? text : `${text}\n${code}`
}

export function searchedText(log: Log, row: Row): string {
  return row.kind === 'call' ? ownText(log, row) : withCode(ownText(log, row), row)
}

export function searchedOutput(log: Log, row: Row): string {
  return row.kind === 'call' ? withCode(outputText(log, row), row) : ''
}

/** The rows that got some of their text from a position on. */
export function rowsChangedSince(log: Log, position: number): Row[] {
  return log.session.rows.filter((row) => {
    const last = row.kind === 'call' ? row.resultPosition : isText(row) ? row.streamedThrough : undefined
    return (last ?? row.position) >= position
  })
}
