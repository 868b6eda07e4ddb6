import { fail } from '#shared/errors.ts'
import { FINDINGS, type FindingKind } from '#shared/findings.ts'
import type { Change, HealthFinding } from '#shared/verdict.ts'
import { partitionPoint } from '#shared/sorted.ts'
import { fields, integer, parseJson, type Json } from '../json.ts'
import type { Log } from '../log/log.ts'
import { isUnverified } from '../log/model/findings.ts'
import { previewOf } from '../log/model/session.ts'
import { Pacer } from '../log/pacer.ts'
import { Branches } from './branches.ts'
import { checkLog } from './check.ts'

/** How to correct a log. Every line that it does not name is copied as it is. */
export interface Plan {
  changes: Change[]
  dropped: Set<number>
  /** The text that goes in place of a line. */
  rewritten: Map<number, () => string>
}

const NOT_IN_THE_LOG: FindingKind[] = ['no-header', 'bad-header', 'missing-cut', 'version-mismatch']
/** As long as the checksum that ends a frame. */
const ZERO_RUN = Buffer.alloc(4)

/** The damage, if any, that only ends the file: a write that was cut short, or whose end never reached the disk. */
function tailOf({ file, reading }: Log, findings: HealthFinding[]): HealthFinding | undefined {
  const endsInZeros = file.read(Math.max(0, file.size - ZERO_RUN.length), ZERO_RUN.length).equals(ZERO_RUN)
  return findings.find(({ kind, frame }) => kind === 'torn-tail' || (frame === reading.frames && endsInZeros))
}

function declineIfLossy(log: Log, findings: HealthFinding[], tail: HealthFinding | undefined): void {
  const { name } = log.reading
  if (!log.format.allows.repair || findings.some(({ kind }) => kind === 'newer-version')) fail('other-writer', { name })
  for (const { kind, frame, line } of findings.filter((finding) => finding !== tail)) {
    if (frame !== undefined) fail('lost-text', { frame })
    if (kind === 'bad-json' || kind === 'bad-utf8') fail('lost-line', { line })
    if (kind === 'bad-event') fail('bad-event', { line })
    if (NOT_IN_THE_LOG.includes(kind)) fail('would-invent', { name: FINDINGS[kind].code })
  }
}

function withFields(line: string, changed: object): string {
  return JSON.stringify({ ...fields(parseJson(line)), ...changed })
}

/** DSH reads past an ignorable event only if it has the fields of any other, and no more. */
function isWellFormed({ type: _type, seq: _seq, ignorable: _ignorable, time, data, ...others }: Json): boolean {
  return integer(time) !== undefined && data !== undefined && Object.keys(others).length === 0
}

/** Added to the text where it can be, since parsing would round a plugin's large numbers. */
function asIgnorable(line: string): string {
  return 'ignorable' in fields(parseJson(line))
    ? withFields(line, { ignorable: true })
    : `${line.slice(0, -1)},"ignorable":true}`
}

/** Goes through the events once. Returns the positions of those that are kept, which are then in order of `seq`. */
async function planLines(
  log: Log,
  plan: Plan,
  tail: HealthFinding | undefined,
  signal?: AbortSignal,
): Promise<number[]> {
  const pacer = new Pacer(signal)
  const branches = new Branches()
  const unknown = new Map<string, number>()
  const positions: number[] = []
  let blank = 0
  let hasHeader = false
  for (let position = 0; position < log.lineCount; position++) {
    const line = log.line(position)
    const row = fields(parseJson(line))
    const [event] = log.format.readEvents(row)
    // Any other line that is not an event has been declined, so this one is empty or a part of the tail.
    if (!event) plan.dropped.add(position)
    else if (hasHeader) {
      branches.add(position, event)
      positions.push(position)
    }
    if (hasHeader && event?.body.kind === 'unknown' && !event.body.ignorable) {
      if (row.surfaceOp !== undefined) fail('unknown-message', { line: position + 1 })
      if (!isWellFormed(row)) fail('bad-event', { line: position + 1 })
      plan.rewritten.set(position, () => asIgnorable(log.line(position)))
      unknown.set(event.type, (unknown.get(event.type) ?? 0) + 1)
    }
    hasHeader ||= event !== undefined
    if (line === '') blank++
    if (pacer.isDue) await pacer.pause()
  }

  const { lost } = branches
  for (const position of lost) plan.dropped.add(position)
  const kept = positions.filter((position) => !plan.dropped.has(position))
  if (blank > 0) plan.changes.push({ kind: 'drop-blank', lines: blank })
  if (lost.length > 0) {
    plan.changes.push({ kind: 'drop-recovery', events: lost.length, line: lost.reduce((a, b) => Math.min(a, b)) + 1 })
  }
  for (const [type, events] of unknown) plan.changes.push({ kind: 'mark-ignorable', type: previewOf(type), events })
  if (tail) {
    const events = kept.filter((position) => isUnverified(log.session, position)).length
    plan.changes.push({ kind: 'cut-tail', bytes: tail.bytes, events })
  }
  return kept
}

/** Moves the cut back to before the thread's own directory stamp and descriptor. */
function planCut(log: Log, plan: Plan, kept: number[]): void {
  const from = log.session.lineage.cutSeq!
  const eventAt = (position: number | undefined) => log.events(position)[0]
  const cutIndex = partitionPoint(kept, (position) => (eventAt(position)?.seq ?? 0) < from)
  const moved = eventAt(kept[cutIndex - 2])?.type === 'working-directory/change' ? 2 : 1
  const to = from - moved
  plan.changes.push({ kind: 'move-cut', from, to })
  if (log.session.header!.inherited !== 'marked') {
    let header = 0
    while (plan.dropped.has(header)) header++
    plan.rewritten.set(header, () => withFields(log.line(header), { seedLength: to }))
    return
  }
  const slots = kept.slice(cutIndex - moved, cutIndex + 1)
  for (const [index, slot] of slots.entries()) {
    plan.rewritten.set(slot, () => withFields(log.line(slots.at(index - 1)!), { seq: to + index }))
  }
}

function framingChanges({ reading }: Log, kinds: FindingKind[], compress: boolean): Change[] {
  const isCompressed = reading.encoding === 'jsonl.zstd'
  if (isCompressed !== compress) return [{ kind: compress ? 'compress' : 'decompress' }]
  return kinds.includes('frame-bounds') ? [{ kind: 'reframe' }] : []
}

/** Works out the copy of a log that has been read to its end, or declines with the reason. It writes nothing. */
export async function planRepair(log: Log, compress: boolean, signal?: AbortSignal): Promise<Plan> {
  const findings = checkLog(log)
  const kinds = findings.map(({ kind }) => kind)
  const tail = tailOf(log, findings)
  declineIfLossy(log, findings, tail)

  const plan: Plan = { changes: framingChanges(log, kinds, compress), dropped: new Set(), rewritten: new Map() }
  // The bytes are already as wanted, and only their name is wrong.
  if (plan.changes.length === 0 && (kinds.includes('not-compressed') || kinds.includes('not-plain')))
    plan.changes.push({ kind: 'rename' })
  if (kinds.includes('byte-order-mark')) plan.changes.push({ kind: 'drop-mark' })
  const kept = await planLines(log, plan, tail, signal)
  if (kinds.includes('misplaced-descriptor')) planCut(log, plan, kept)
  if (plan.changes.length === 0 && kinds.includes('missing-descriptor'))
    fail('would-invent', { name: 'missing-descriptor' })
  return plan
}
