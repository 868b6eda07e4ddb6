import type { Row, Topic, TurnRow } from '#shared/rows.ts'
import type { Session } from './model/session.ts'

/** A longer text between two steps is worth reading by itself. */
const REMARK_CHARS = 160
/** Notes about the steps. The others are about the session, and stay in view. */
const AMONG_STEPS = new Set<Topic>(['approval', 'hook', 'job', 'unknown'])

/** A part of the conversation with at most one line of steps: a turn, or the rest of one after the user has steered it. */
export interface Stretch {
  /** Its rows, without the one at `to`. */
  from: number
  to: number
  /** The index of its first item while every line is folded. */
  start: number
  turnRowId: number | undefined
  /** It is the last of its turn. */
  endsTurn: boolean
  /** The rows that show while it is folded. */
  said: number[]
  /** The row where its line of steps stands. */
  firstStep: number | undefined
  /** Its latest answer, if that is a few words between two steps. */
  remark: number | undefined
}

export function foldedLength({ said, firstStep, endsTurn }: Stretch): number {
  return said.length + Number(firstStep !== undefined) + Number(endsTurn)
}

export function turnIn(rows: Row[], stretch: Stretch | undefined): TurnRow | undefined {
  return stretch?.turnRowId === undefined ? undefined : (rows[stretch.turnRowId] as TurnRow)
}

/** A reading's stretches, brought up to its last row. Rows are only ever appended, so only the last stretch changes. */
export function outlineOf({ outline, session: { rows } }: { outline: Stretch[]; session: Session }): Stretch[] {
  for (let id = outline.at(-1)?.to ?? 0; id < rows.length; id++) addToStretches(outline, rows, rows[id]!)
  return outline
}

function addToStretches(stretches: Stretch[], rows: Row[], row: Row): void {
  const stretch = stretchFor(stretches, rows, row)
  const { said, firstStep } = stretch
  stretch.to = row.id + 1
  const isStep =
    row.kind === 'call' ||
    row.kind === 'thinking' ||
    row.kind === 'error' ||
    (row.kind === 'report' && firstStep !== undefined)
  if (
    (isStep || row.kind === 'answer') &&
    stretch.turnRowId !== undefined &&
    said.length === 0 &&
    firstStep === undefined
  ) {
    // Nobody has asked anything, so what the model was told, such as a job's end, stands in the prompt's place.
    const cause = rows
      .slice(stretch.from, row.id)
      .find((told) => told.kind === 'context' && told.source !== 'system-prompt')
    if (cause) said.push(cause.id)
  }
  if (isStep) {
    const last = rows[said.at(-1) ?? -1]
    if (last?.kind === 'answer' && last.id > (firstStep ?? Infinity) && last.preview.length <= REMARK_CHARS)
      stretch.remark = row.kind === 'call' ? last.id : stretch.remark
    stretch.firstStep ??= row.id
    return
  }
  if (row.kind === 'turn' || row.kind === 'context' || (row.kind === 'note' && AMONG_STEPS.has(row.topic))) return
  if (row.kind === 'answer' && stretch.remark !== undefined) {
    said.splice(said.lastIndexOf(stretch.remark), 1)
    stretch.remark = undefined
  }
  said.push(row.id)
}

function stretchFor(stretches: Stretch[], rows: Row[], row: Row): Stretch {
  const last = stretches.at(-1)
  const isPastTurn = row.position > (turnIn(rows, last)?.endPosition ?? Infinity)
  const isSteered = row.kind === 'prompt' && last?.firstStep !== undefined
  // A cut stands alone, since it is all that shows of a folded history.
  const isAtCut = row.kind === 'cut' || rows[row.id - 1]?.kind === 'cut'
  if (last && row.kind !== 'turn' && !isPastTurn && !isSteered && !isAtCut) return last
  const goesOn = isSteered && !isPastTurn
  const turnRowId = row.kind === 'turn' ? row.id : goesOn ? last.turnRowId : undefined
  if (goesOn) last.endsTurn = false
  const stretch: Stretch = {
    from: row.id,
    to: row.id,
    start: last ? last.start + foldedLength(last) : 0,
    turnRowId,
    endsTurn: turnRowId !== undefined,
    said: [],
    firstStep: undefined,
    remark: undefined,
  }
  stretches.push(stretch)
  return stretch
}
