import type { Change, Loss } from '#shared/verdict.ts'
import type { Log } from '../../log/log.ts'
import { findingsOf, isUnverified } from '../../log/model/findings.ts'
import { Notes, wordsOf } from './notes.ts'
import { branchOf, hasGapBefore, type Line, type Survey } from './survey.ts'

/** Which of a log's events a plan keeps, and what that choice alone loses and changes. */
export interface Selection {
  kind: 'whole' | 'first-branch' | 'second-branch' | 'cut'
  lines: Line[]
  loses: Loss[]
  changes: Change[]
}

/** What is wrong with a log's bytes, by the lines that it touches. */
export interface Damage {
  /** The positions of the unreadable lines, but for what is left of a header or of an unfinished end. */
  bad: number[]
  isDoubted: (line: Line) => boolean
  /** The file ends in a damaged frame, so it cannot be known how many events are lost. */
  lacksEnd: boolean
  changes: Change[]
}

/** As long as the checksum that ends a frame. */
const ZERO_RUN = Buffer.alloc(4)

export function damageOf(log: Log, survey: Survey): Damage {
  const { file, reading, session } = log
  const findings = findingsOf(session)
  const endsInZeros = file.read(Math.max(0, file.size - ZERO_RUN.length), ZERO_RUN.length).equals(ZERO_RUN)
  // A write that was cut short, or whose end never reached the disk.
  const tail = findings.find(
    ({ kind, frame }) => kind === 'torn-tail' || (kind !== 'bad-magic' && frame === reading.frames && endsInZeros),
  )
  const others = findings.filter(
    (finding) => finding !== tail && ['recovered-frame', 'lost-frame', 'bad-utf8'].includes(finding.kind),
  )
  const last = session.unverified.at(-1)
  const isOfTail =
    tail &&
    last?.to === log.lineCount &&
    others.every(({ rowId, times }) => times === 1 && session.rows[rowId!]!.position < last.from)
  const tailFrom = isOfTail ? last.from : (tail?.line ?? Infinity) - 1

  const [first] = survey.lines
  const isOfHeader = (position: number): boolean => !survey.header && first?.seq === 0 && position < first.position
  const changes: Change[] = []
  const magic = findings.filter(({ kind }) => kind === 'bad-magic')
  if (magic.length > 0) changes.push({ kind: 'restore-magic', frame: magic[0]!.frame })
  const lost = others.find(({ kind, frame }) => kind === 'lost-frame' && frame !== 1)
  if (lost) changes.push({ kind: 'drop-frame', frame: lost.frame })
  if (survey.blank > 0) changes.push({ kind: 'drop-blank', lines: survey.blank })
  if (tail)
    changes.push({
      kind: 'cut-tail',
      bytes: tail.bytes,
      events: survey.lines.filter(({ position }) => position >= tailFrom).length,
    })
  return {
    bad: survey.bad.filter((position) => position < tailFrom && !isOfHeader(position)),
    isDoubted: ({ position }) => position < tailFrom && isUnverified(session, position),
    lacksEnd:
      reading.sealed &&
      !tail &&
      others.some(({ frame, times }) => frame !== undefined && (times > 1 || frame === reading.frames)),
    changes,
  }
}

function tallyOf(log: Log, lines: Line[]): Omit<Loss, 'kind'> {
  const count = (worth: Line['worth']): number => lines.filter((line) => line.worth === worth).length
  const telling = lines.values().filter(({ worth }) => worth === 'prompts' || worth === 'answers')
  const text = telling.map(({ position }) => wordsOf(log.events(position)[0])).find(Boolean) ?? ''
  return { prompts: count('prompts'), answers: count('answers'), calls: count('calls'), events: lines.length, text }
}

/** The events that a branch leaves out, without those that it has a copy of. */
function leftOutOf(log: Log, { lines }: Survey, kept: Line[]): Line[] {
  if (kept.length === lines.length) return []
  const bySeq = new Map(kept.map((line) => [line.seq, line]))
  const isKept = new Set(kept)
  return lines.filter((line) => {
    const twin = bySeq.get(line.seq)
    return !isKept.has(line) && !(twin?.type === line.type && log.line(twin.position) === log.line(line.position))
  })
}

function damageIn(log: Log, damage: Damage, lines: Line[]): Loss[] {
  const losses = new Notes<Loss>()
  for (const position of damage.bad) losses.add({ kind: 'line', line: position + 1, text: log.line(position) })
  for (const line of lines) {
    const at = { line: line.position + 1 }
    if (hasGapBefore(line)) losses.add({ kind: 'events', ...at, events: line.seq - (line.parent?.next ?? 0) })
    if (damage.isDoubted(line)) losses.add({ kind: 'unverified', ...at })
  }
  if (damage.lacksEnd) losses.add({ kind: 'end' })
  return losses.all
}

/** One selection if a branch holds all of the conversation, and otherwise the two fullest branches, the fuller first. */
export function branchesOf(log: Log, survey: Survey, damage: Damage): Selection[] {
  const tips = survey.tips.length > 0 ? survey.tips.toReversed() : [undefined]
  const branches = tips.map((tip) => {
    const lines = branchOf(tip)
    const leftOut = leftOutOf(log, survey, lines)
    return { lines, leftOut, lost: leftOut.filter(({ worth }) => worth).length }
  })
  const fullest = branches.toSorted((a, b) => a.lost - b.lost)
  const chosen = fullest.slice(0, fullest[0]!.lost === 0 ? 1 : 2)
  const partsAt = chosen.map(({ leftOut }) => leftOut[0]?.position ?? Infinity)
  return chosen.map(({ lines, leftOut, lost }, index) => {
    const changes = [...damage.changes]
    const loses = damageIn(log, damage, lines)
    const line = partsAt[index]! + 1
    const repeats = survey.lines.length - lines.length - leftOut.length
    if (survey.misnumbered > 0) changes.push({ kind: 'renumber', events: survey.misnumbered })
    if (repeats > 0) changes.push({ kind: 'drop-repeats', events: repeats })
    if (lost > 0) loses.unshift({ kind: 'branch', line, ...tallyOf(log, leftOut) })
    else if (leftOut.length > 0) changes.push({ kind: 'drop-recovery', events: leftOut.length, line })
    const kind =
      lost === 0
        ? 'whole'
        : partsAt[index]! > partsAt[1 - index]! || (partsAt[0] === partsAt[1] && index === 0)
          ? 'first-branch'
          : 'second-branch'
    return { kind, lines, loses, changes }
  })
}

/** All of a selection that comes before the first thing that it loses. */
export function cutOf(log: Log, { lines, changes, loses: own }: Selection, loses: Loss[]): Selection | undefined {
  const line = Math.min(...loses.map((loss) => (loss.kind === 'branch' ? Infinity : (loss.line ?? Infinity))))
  const index = lines.findIndex(({ position }) => position + 1 >= line)
  if (index <= 0) return undefined
  const kept = lines.slice(0, index)
  const turns = kept.filter(({ type }) => type === 'turn/end').length
  const isKept = ({ kind }: Change): boolean => kind !== 'cut-tail' && kind !== 'drop-frame'
  return {
    kind: 'cut',
    lines: kept,
    loses: [
      { kind: 'rest', line, turns, ...tallyOf(log, lines.slice(index)) },
      ...own.filter(({ kind }) => kind === 'branch'),
    ],
    changes: changes.filter(isKept),
  }
}
