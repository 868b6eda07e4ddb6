import type { SendMode } from '#shared/messaging.ts'
import type { Row, TurnRow } from '#shared/rows.ts'
import { textOf, type Block } from '../log/events/event.ts'
import type { Log } from '../log/log.ts'
import { turnOf } from '../log/model/turns.ts'
import { bodyAt } from '../views/texts.ts'

/** The user's messages as a log has them, whole enough to be sent again. */

export interface Written {
  text: string
  images: { attachmentId: string; name: string | undefined }[]
  /** The name of an attachment that is not an image, which only DSH's own page can send. */
  file: string | undefined
}

export interface EditablePrompt extends Written {
  /** Nothing was said before it. */
  isFirst: boolean
  /** The last event of the history that it met. */
  cutSeq: number
  wasPlanning: boolean
}

export interface LastTurn extends Written, Pick<TurnRow, 'turn' | 'ending'> {
  hasParked: boolean
}

export interface ParkedPrompt extends Written {
  id: string
  requestId: string
  mode: SendMode
}

function writtenIn(blocks: Block[]): Written {
  return {
    text: textOf(blocks),
    images: blocks.filter((block) => block.type === 'image'),
    file: blocks.find((block) => block.type === 'other')?.label,
  }
}

function isTyped(row: Row): boolean {
  return row.kind === 'prompt' && row.from === undefined
}

/** With any frame that it came in. */
function promptBlocks(log: Log, { position }: Row): Block[] {
  const body = bodyAt(log, position)
  return body?.kind === 'prompt' ? body.blocks : []
}

/** A message that no model was given has no row. It is in the latest event that put it in a queue. */
function queuedBlocks(log: Log, id: string): Block[] {
  for (let position = log.lineCount - 1; position >= 0; position--) {
    if (!log.line(position).includes(id)) continue
    const inserted = log.bodies(position).flatMap((body) => (body.kind === 'splice' ? body.inserted : []))
    const message = inserted.find((other) => other.id === id)
    if (message) return message.blocks
  }
  return []
}

/**
 * A prompt enters the queue just before its turn starts, and a fork that has that event runs it again. What else
 * happened since the last turn, such as a compaction or `/plan`, is part of what the prompt met.
 */
function seqBefore(log: Log, turn: TurnRow): number {
  let position = turn.position - 1
  while (log.bodies(position).some(({ kind }) => kind === 'splice')) position--
  return log.events(position).at(-1)?.seq ?? turn.seq - 1
}

/** How many prompts the user typed before the one in a row. Unlike the row's id, this outlasts a conversion of the log. */
export function promptIndex({ session: { rows } }: Log, rowId: number): number | undefined {
  return rows[rowId] && isTyped(rows[rowId]) ? rows.slice(0, rowId).filter(isTyped).length : undefined
}

export function editablePrompt(log: Log, index: number): EditablePrompt | undefined {
  const { session } = log
  const row = session.rows.filter(isTyped)[index]
  const turn = row && turnOf(session, row.id)
  // Where two hosts wrote, a `seq` names two events.
  if (!row || !turn || row.branch !== undefined) return undefined
  const opens = !session.rows
    .slice(turn.id, row.id)
    .some(({ kind }) => kind !== 'turn' && kind !== 'context' && kind !== 'note')
  const planMode = session.rows
    .slice(0, row.id)
    .findLast((other) => other.kind === 'note' && other.topic === 'plan-mode')
  return {
    ...writtenIn(promptBlocks(log, row)),
    isFirst: opens && turn.id === session.turns.rowIds[0],
    cutSeq: opens ? seqBefore(log, turn) : row.seq - 1,
    wasPlanning: planMode?.kind === 'note' && planMode.text === 'on',
  }
}

/** With all that the user asked of it, also what it took from the queue and never read. */
export function lastTurn(log: Log): LastTurn | undefined {
  const { rows, queues } = log.session
  const turn = turnOf(log.session, rows.length - 1)
  if (!turn) return undefined
  const read = rows.slice(turn.id).filter(isTyped)
  const taken = [...queues.sent].filter(([, { state, rowId }]) => state === 'taken' && rowId === turn.id)
  const blocks = [...read.flatMap((row) => promptBlocks(log, row)), ...taken.flatMap(([id]) => queuedBlocks(log, id))]
  return { ...writtenIn(blocks), turn: turn.turn, ending: turn.ending, hasParked: queues.queue.length > 0 }
}

/** The last that a client sent. DSH's own notices wait in the same queues, and cannot be sent. */
export function lastParked(log: Log): ParkedPrompt | undefined {
  for (const mode of ['queue', 'steer'] as const) {
    const { id, requestId } = log.session.queues[mode].findLast((waiting) => waiting.requestId !== undefined) ?? {}
    if (id !== undefined && requestId !== undefined) return { ...writtenIn(queuedBlocks(log, id)), id, requestId, mode }
  }
  return undefined
}

/** A command has no id of ours in the log, so it is known by its name and its time. */
export function hasRun({ session }: Log, name: string, since: number): boolean {
  return session.rows.some(
    (row) =>
      row.kind === 'note' &&
      row.topic === 'command' &&
      (row.time ?? 0) >= since &&
      row.text.split(' ')[0] === `/${name}`,
  )
}
