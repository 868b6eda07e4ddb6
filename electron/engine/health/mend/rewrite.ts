import { DSHS, opensIn, type Change, type Dsh, type Loss } from '#shared/verdict.ts'
import { fields, parseJson, type Json } from '../../json.ts'
import type { Log } from '../../log/log.ts'
import type { Pacer } from '../../log/pacer.ts'
import { findingsIn, inspect, newInspection } from '../rules/inspection.ts'
import { isToldParent } from './header.ts'
import { Mender } from './mender.ts'
import type { Selection } from './selections.ts'
import { hasGapBefore, type Line } from './survey.ts'

/** A selection of a log's events, mended for one DSH. */
export interface Rewrite {
  header: Json
  changes: Change[]
  loses: Loss[]
  acceptedBy: Dsh[]
  /** The lines of the result, which are worked out again so that no log is ever held whole. */
  lines: () => Generator<string>
}

const LONG_NUMBER = /[:,[]-?\d{16}/

/** Parsing would round a plugin's large numbers. */
function keepingNumbers(_key: string, value: unknown, context?: { source?: string }): unknown {
  const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value)
  return isRounded ? (JSON as JSON & { rawJSON(text?: string): unknown }).rawJSON(context?.source) : value
}

function recordOf(log: Log, { position }: Line): Json {
  const text = log.line(position)
  const record = fields(parseJson(text))
  const isPlugins = LONG_NUMBER.test(text) && log.format.readEvents(record)[0]?.body.kind === 'unknown'
  return isPlugins ? { ...record, data: fields(JSON.parse(text, keepingNumbers)).data } : record
}

/** Settles where the inherited part ends. A side thread's descriptor, and any directory stamp before it, go after that. */
function withCut(
  log: Log,
  given: Json,
  lines: Line[],
  changes: Change[],
): { header: Json; lines: Line[]; markedAt?: number } {
  const isMarked = (given.version as number) >= 2
  const mark = isMarked
    ? lines.findLast((line) => line.type === 'session/end-seed' && fields(recordOf(log, line).data).inherited === true)
    : undefined
  const header = isMarked ? { ...given, isSeeded: mark !== undefined } : given
  if (header.isSeeded !== given.isSeeded)
    changes.push({ kind: 'assume', member: 'isSeeded', text: String(mark !== undefined) })
  const from = mark?.seq ?? (given.seedLength as number | undefined) ?? 0
  const descriptor = lines.findLastIndex(({ type }) => type === 'subagent/descriptor')
  if (given.origin !== 'subagent' || lines[descriptor]?.seq !== from - 1)
    return { header, lines, markedAt: mark?.position }

  const first = lines[descriptor - 1]?.type === 'working-directory/change' ? descriptor - 1 : descriptor
  const { seq: to, position } = lines[first]!
  changes.push({ kind: 'move-cut', from, to })
  if (!mark) return { header: { ...header, seedLength: to }, lines }
  return { header, lines: lines.filter((line) => line !== mark).toSpliced(first, 0, mark), markedAt: position }
}

/** Only a subagent that can be continued is told who its parent is. Any other is assumed to have ended for good. */
function addDescriptor(log: Log, { out }: Mender, lines: Line[], dsh: Dsh): void {
  const isContinuable = lines.some(({ type, position }) => type === 'user/message' && isToldParent(log.line(position)))
  const label = log.session.title || 'Subagent'
  // Whatever tools it was denied, it is now denied all.
  const mode = isContinuable ? { mode: 'continuable', toolFilter: { allow: [] } } : { mode: 'one-shot' }
  out.insert(
    'subagent/descriptor',
    { version: dsh === 'old' ? 2 : 3, provider: 'spawn', label, ...mode },
    {},
    'add-descriptor',
  )
}

/** Mends a selection without writing it, and holds the result to the same rules as any log. */
export async function rewrite(log: Log, given: Json, selection: Selection, dsh: Dsh, pacer: Pacer): Promise<Rewrite> {
  const changes: Change[] = []
  const { header: planned, lines, markedAt } = withCut(log, given, selection.lines, changes)
  const needsHead = lines.some((line) => line.type === 'system/message' || hasGapBefore(line))
  const newMender = (): Mender => new Mender({ header: planned, dsh, markedAt, needsHead })
  function* eventsBy(mender: Mender): Generator<Json> {
    for (const line of lines) {
      mender.take(recordOf(log, line), line)
      yield* mender.out.events.splice(0)
    }
    if (selection.kind === 'cut' || selection.loses.some(({ kind }) => kind === 'end')) mender.emptyQueues()
    mender.finish()
    if (planned.origin === 'subagent' && !mender.hasDescriptor) addDescriptor(log, mender, lines, dsh)
    yield* mender.out.events
  }

  // The header comes first, and before format 2 it says how many of the events are inherited.
  let header = planned
  if (planned.seedLength !== undefined) {
    const trial = newMender()
    for (const events = eventsBy(trial); trial.seedLength === undefined && !events.next().done;)
      if (pacer.isDue) await pacer.pause()
    header = { ...planned, seedLength: trial.seedLength }
    if (header.seedLength !== planned.seedLength)
      changes.push({ kind: 'set-member', type: 'session', member: 'seedLength', line: 1, events: 1 })
  }

  const mender = newMender()
  const inspection = newInspection()
  const compared = new Map<number, Json>()
  inspect(inspection, header, -1)
  for (const event of eventsBy(mender)) {
    const { length } = inspection.pairs
    const position = inspection.nextSeq
    inspect(inspection, event, position)
    if (inspection.pairs.length > length) compared.set(position, event)
    if (pacer.isDue) await pacer.pause()
  }
  const findings = findingsIn(
    inspection,
    (seq) => compared.get(seq)!,
    (seq) => mender.out.gists.get(seq),
  )
  return {
    header,
    changes: [...changes, ...mender.out.changes.all],
    loses: mender.losses.all,
    acceptedBy: DSHS.filter((one) => opensIn(findings, one) && (one === 'current' || header.version === 0)),
    *lines() {
      yield JSON.stringify(header)
      for (const event of eventsBy(newMender())) yield JSON.stringify(event)
    },
  }
}
