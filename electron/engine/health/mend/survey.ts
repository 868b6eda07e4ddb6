import { fields, isObject, parseJson, string, type Json } from '../../json.ts'
import type { Log } from '../../log/log.ts'
import type { Pacer } from '../../log/pacer.ts'
import { countOf, seqOf } from '../rules/inspection.ts'
import { worthOf, type Worth } from './notes.ts'

/** An event's line, and the one that its writer had seen last. */
export interface Line {
  position: number
  type: string
  seq: number
  /** The `seq` that comes after it. */
  next: number
  turn: unknown
  worth: Worth
  parent?: Line
  /** The turn that is open after it. */
  openTurn?: unknown
}

export interface Survey {
  header: { record: Json; position: number } | undefined
  lines: Line[]
  /** The last line of each writer's branch. The one that was written to last comes last. */
  tips: Line[]
  blank: number
  /** The positions of the lines that are not events. */
  bad: number[]
  /** How many events have a number that does not fit their place. */
  misnumbered: number
}

/** More than two writers are rare. Past this many, the numbers are noise, and the rest is taken in the file's order. */
const MAX_TIPS = 16
/** Finding the place of a line that is out of order takes a walk back through the log. */
const MAX_MOVES = 200

export function hasGapBefore({ seq, parent }: Line): boolean {
  return seq > (parent?.next ?? 0)
}

export function branchOf(tip: Line | undefined): Line[] {
  const lines: Line[] = []
  for (let line = tip; line; line = line.parent) lines.push(line)
  return lines.toReversed()
}

/** By chance, one writer's next number can fit on the other's events. Its turn then does not. */
function fitsTurn(tip: Line, { type, turn }: Line): boolean {
  return type === 'turn/start' ? tip.openTurn === undefined : typeof turn !== 'number' || turn === tip.openTurn
}

function attach(line: Line, parent: Line | undefined): void {
  line.parent = parent
  line.openTurn = line.type === 'turn/end' ? undefined : typeof line.turn === 'number' ? line.turn : parent?.openTurn
}

function renumber(survey: Survey, line: Line, seq: number, count: number): void {
  Object.assign(line, { seq, next: seq + count })
  survey.misnumbered++
}

function link(survey: Survey, line: Line, following: Line | undefined): void {
  const { tips } = survey
  const current = tips.at(-1)
  const expected = current?.next ?? 0
  const count = line.next - line.seq
  const isOnTip = tips.some(({ next }) => next === line.seq)
  if (!isOnTip && following?.seq === expected + count && line.next !== following.seq)
    renumber(survey, line, expected, count)
  else if (line.seq < 0) renumber(survey, line, expected, following?.seq === expected ? 0 : count)

  const exact = tips.filter(({ next }) => next === line.seq)
  let parent = exact.findLast((tip) => fitsTurn(tip, line)) ?? exact.at(-1)
  if (!parent && (line.seq > expected || tips.length >= MAX_TIPS)) parent = current
  if (parent) tips.splice(tips.indexOf(parent), 1)
  else {
    let child: Line | undefined
    for (parent = current; parent && parent.next > line.seq; parent = parent.parent) child = parent
    if (child && child.seq >= line.next && survey.misnumbered < MAX_MOVES) {
      // It belongs in a gap, as when two lines have changed places.
      attach(line, parent)
      child.parent = line
      survey.misnumbered++
      return
    }
  }
  attach(line, parent)
  tips.push(line)
}

/** Goes through a log once, and works out which event follows which. */
export async function surveyOf(log: Log, pacer: Pacer): Promise<Survey> {
  const survey: Survey = { header: undefined, lines: [], tips: [], blank: 0, bad: [], misnumbered: 0 }
  const { lines } = survey
  for (let position = 0; position < log.lineCount; position++) {
    const text = log.line(position)
    const record = parseJson(text)
    const type = string(fields(record).type)
    if (text === '') survey.blank++
    else if (!isObject(record) || type === undefined) survey.bad.push(position)
    else if (type === 'session' && !survey.header && lines.length === 0) survey.header = { record, position }
    else if (type === 'session') {
      if (text !== (survey.header && log.line(survey.header.position))) survey.bad.push(position)
    } else {
      const seq = Math.max(-1, seqOf(record) ?? -1)
      const [event] = log.format.readEvents(record)
      // A plugin's message to the model is conversation, whatever it is called.
      const worth = worthOf(event!) ?? (event!.body.kind === 'unknown' && record.surfaceOp ? 'part' : undefined)
      lines.push({ position, type, seq, next: seq + countOf(record), turn: fields(record.data).turn, worth })
    }
    if (pacer.isDue) await pacer.pause()
  }
  for (const [index, line] of lines.entries()) link(survey, line, lines[index + 1])
  return survey
}
