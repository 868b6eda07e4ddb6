import type { FindingKind } from '#shared/findings.ts'
import { withEffect, type HealthFinding } from '#shared/verdict.ts'
import { fields, integer, isObject, items, string, type Json } from '../../json.ts'
import { previewOf } from '../../log/model/session.ts'
import { envelopeOf, isMessage, NEWEST_VERSION, PACKED, shapesOf } from './events.ts'
import { headerOf, RETIRED } from './header.ts'
import { modernised } from './legacy.ts'
import { isFromLaterRelease, oldDshRefuses } from './old-dsh.ts'
import { follow, newOrder, type Order } from './order.ts'
import { newQueues, splice, type Queues } from './queues.ts'
import type { Flaw } from './shape.ts'
import { agrees, citesRightly, gistOf, putOn, type Surface } from './surface.ts'

/** Holds each record of a log to DSH's rules as it is read. It is plain data, and goes on from a snapshot. */
export interface Inspection {
  /** Undefined until the first record, and null if that is not a header of a known format. */
  header: Json | null | undefined
  version: number
  nextSeq: number
  /** Where the run of `seq` first broke. Nothing after it can be judged by what came before. */
  brokenAt: number | undefined
  /** Undefined after the first event that is out of order, since the rest would only follow from it. */
  order: Order | undefined
  surface: Surface | undefined
  queues: Queues | undefined
  /** The position of each request, by its `seq`. */
  requests: Map<unknown, number>
  /** Events still to be compared with earlier ones, which are read again for that. */
  pairs: { position: number; seq: number; earlier: number | undefined }[]
  /** The last mark of an inherited part's end, and a later receipt that names another session. */
  markedAt: number | undefined
  foreignAt: number | undefined
  findings: Map<string, HealthFinding>
}

/** Past so many, a finding counts towards another of its kind. */
const MAX_FINDINGS = 50
/** Each change of the queues goes through them all, so longer ones are not followed. */
const MAX_QUEUED = 200
const DELIVERY = 'session-log-deepseek/delivery-accepted'

export function newInspection(): Inspection {
  return {
    header: undefined,
    version: 0,
    nextSeq: 0,
    brokenAt: undefined,
    order: undefined,
    surface: { seqs: [], positions: [] },
    queues: newQueues(),
    requests: new Map(),
    pairs: [],
    markedAt: undefined,
    foreignAt: undefined,
    findings: new Map(),
  }
}

/** DSH 0.1.0 reads no format but 0. */
function refusal({ version }: Inspection, byOld: boolean): HealthFinding['effects'] {
  return byOld || version > 0 ? { old: 'refused', current: 'refused' } : { current: 'refused' }
}

function findingAt(
  kind: FindingKind,
  position: number,
  type: string,
  effects: HealthFinding['effects'],
  member?: string,
): HealthFinding {
  return withEffect(
    {
      kind,
      times: 1,
      line: position + 1,
      type: previewOf(type),
      ...(member !== undefined && { member: previewOf(member) }),
    },
    effects,
  )
}

function report({ findings }: Inspection, ...facts: Parameters<typeof findingAt>): void {
  const finding = findingAt(...facts)
  const common = `${finding.kind} ${finding.effects.old}`
  const own = `${common} ${finding.type} ${finding.member}`
  const key = findings.size < MAX_FINDINGS || findings.has(own) ? own : common
  const same = findings.get(key)
  if (same) same.times++
  else findings.set(key, finding)
}

function takeHeader(inspection: Inspection, header: Json, position: number): void {
  const version = integer(header.version) ?? -1
  inspection.header = header.type === 'session' && version >= 0 && version <= NEWEST_VERSION ? header : null
  if (!inspection.header) return
  inspection.version = version
  inspection.order = newOrder(version, integer(header.seedLength) ?? 0)
  const retired = RETIRED.find((key) => key in header)
  const flaw = headerOf(version).flawIn(header)
  if (!flaw) return
  const known = Object.fromEntries(
    Object.entries(header).filter(([key]) => headerOf(0).flawIn({ [key]: header[key] })?.kind !== 'extra-member'),
  )
  const effects: HealthFinding['effects'] = retired
    ? { old: version > 0 ? 'refused' : 'stops', current: 'stops' }
    : refusal(inspection, !!headerOf(0).flawIn(known))
  report(inspection, 'bad-header', position, retired ?? flaw.member, effects)
}

/** The commonest flaws have findings of their own. */
function kindOf(type: string, data: Json, { kind, member }: Flaw): FindingKind {
  if (type === 'subagent/descriptor' && member === 'version' && data.version === 2) return 'old-descriptor'
  if (kind === 'wrong-member' && /^(?:inserted\.|messages\.)?source\.kind$/.test(member)) return 'unknown-source'
  const isOfCall =
    /^(?:tool\/|tool-call|assistant\/)/.test(type) &&
    /(?:^|\.)(?:callId|toolCallId|(?:content|block)\.id)$/.test(member)
  return isOfCall && kind !== 'extra-member' ? 'no-call-id' : kind
}

/** Whether an event has the fields that DSH 0.2.1 asks for. */
function hasShape(inspection: Inspection, event: Json, type: string, position: number): boolean {
  const { version } = inspection
  const shape = shapesOf(version).get(type)
  const isPassedOver = !shape && event.ignorable === true && version >= 3
  const outer = envelopeOf(type, version).flawIn(event)
  const flaw = outer ?? shape?.flawIn(event.data)
  if (!flaw && (shape || isPassedOver)) return true
  const effects = refusal(inspection, version === 0 && oldDshRefuses(event))
  if (!shape && !isPassedOver)
    report(inspection, version < 3 ? 'unconvertible-event' : 'foreign-event', position, type, effects)
  else
    report(
      inspection,
      outer?.kind ?? kindOf(type, fields(event.data), flaw!),
      position,
      type,
      effects,
      outer?.member ?? (flaw!.member ? `data.${flaw!.member}` : 'data'),
    )
  return false
}

function followSurface(inspection: Inspection, surface: Surface, event: Json, position: number): void {
  const { type, seq, data } = event
  const { pairs, requests, version } = inspection
  if (isMessage(type, version)) {
    const earlier = putOn(surface, event, position)
    if (earlier !== undefined && type === 'tool/result') pairs.push({ position, seq: 0, earlier })
    const { headerSeq } = fields(data)
    if (headerSeq !== undefined && type === 'developer/message')
      pairs.push({ position, seq: 0, earlier: requests.get(headerSeq) })
  } else if (type === 'request/header') requests.set(seq, position)
  else if (type === 'image/offload') {
    for (const target of items(fields(data).targets)) {
      const cited = fields(target).seq as number
      pairs.push({ position, seq: cited, earlier: surface.positions[surface.seqs.indexOf(cited)] })
    }
  }
}

/** Whether a receipt of this format is for another session, as those that a fork inherits are. */
export function isForeignReceipt({ type, data }: Json, header: Json): boolean {
  return (
    type === DELIVERY &&
    (fields(data).sessionFormatVersion ?? 0) === header.version &&
    fields(data).sessionId !== header.id
  )
}

function followLineage(inspection: Inspection, event: Json, position: number): void {
  const header = inspection.header!
  if (event.type === 'session/end-seed' && fields(event.data).inherited === true) {
    inspection.markedAt = position
    if (header.parentSession !== undefined) inspection.foreignAt = undefined
  } else if (isForeignReceipt(event, header)) {
    const isInherited = header.parentSession !== undefined && (event.seq as number) < (integer(header.seedLength) ?? 0)
    if (!isInherited) inspection.foreignAt ??= position
  }
}

function inspectEvent(inspection: Inspection, record: Json, type: string, position: number): void {
  const { version, surface, queues } = inspection
  const event = version === 0 ? modernised(record) : record
  const isShaped = hasShape(inspection, event, event.type as string, position)
  if (version === 0 && isFromLaterRelease(event)) {
    const isDescriptor = type === 'subagent/descriptor'
    report(inspection, isDescriptor ? 'new-descriptor' : 'later-release', position, type, {
      old: isDescriptor ? 'refused' : 'unknown',
    })
  }
  if (!surface) return
  if (!isShaped) {
    inspection.order = undefined
    // 0.1.0 takes most of these, and its own few rules of order still hold.
    if (version > 0 || oldDshRefuses(event)) return void (inspection.surface = undefined)
  }
  if (isMessage(event.type, version) && !citesRightly(surface, event, version)) {
    inspection.surface = undefined
    return report(inspection, 'bad-reference', position, type, refusal(inspection, true))
  }
  if (type === 'agent/inbox/spliced' && queues && !splice(queues, fields(event.data))) {
    inspection.queues = undefined
    report(inspection, 'bad-queue', position, type, refusal(inspection, true))
  }
  if (type === 'agent/inbox/spliced' && Object.values(queues ?? {}).flat().length > MAX_QUEUED)
    inspection.queues = undefined
  const isKnown = shapesOf(version).has(event.type as string)
  const disorder = isKnown && inspection.order && follow(inspection.order, surface, event, position)
  if (disorder) {
    inspection.order = undefined
    report(inspection, disorder, position, type, refusal(inspection, false))
  }
  if (!isKnown) return
  followSurface(inspection, surface, event, position)
  followLineage(inspection, event, position)
}

/** How many numbers a record takes. */
export function countOf(record: Json): number {
  const key = PACKED.get(record.type as string)
  return key ? Math.max(1, items(fields(record.data)[key]).length) : 1
}

export function seqOf(record: Json): number | undefined {
  return integer(PACKED.has(record.type as string) ? record.seq0 : record.seq)
}

export function inspect(inspection: Inspection, record: unknown, position: number): void {
  if (inspection.header === undefined) return takeHeader(inspection, fields(record), position)
  if (!inspection.header) return
  const type = isObject(record) ? string(record.type) : undefined
  if (type === undefined || seqOf(record as Json) !== inspection.nextSeq) {
    inspection.brokenAt ??= position
    inspection.surface = undefined
  }
  if (type === undefined) return
  inspection.nextSeq += countOf(record as Json)
  try {
    inspectEvent(inspection, record as Json, type, position)
  } catch (error) {
    // JSON can be nested more deeply than it can be compared or printed, by us or by DSH.
    if (!(error instanceof RangeError)) throw error
    inspection.surface = undefined
    report(inspection, 'wrong-member', position, type, refusal(inspection, true), 'data')
  }
}

/** What has been found so far, as if the log ended here. `recordAt` reads a line again. */
export function findingsIn(
  inspection: Inspection,
  recordAt: (position: number) => Json,
  gistAt = (position: number) => gistOf(recordAt(position), inspection.version),
): HealthFinding[] {
  const { header, version, order, surface, markedAt, foreignAt } = inspection
  for (const { position, seq, earlier } of inspection.pairs.splice(0)) {
    const event = recordAt(position)
    const gist = earlier === undefined ? undefined : gistAt(earlier)
    if (!agrees(event, seq, gist, version))
      report(inspection, 'bad-reference', position, event.type as string, refusal(inspection, true))
  }
  const findings = Array.from(inspection.findings.values(), (finding) => ({ ...finding }))
  if (!header || !surface) return findings
  const { crossedAt } = order?.compaction ?? {}
  const byCurrent = refusal(inspection, false)
  if (crossedAt !== undefined) findings.push(findingAt('unpaired-event', crossedAt, 'compaction/start', byCurrent))
  if (foreignAt !== undefined)
    findings.push(findingAt('wrong-member', foreignAt, DELIVERY, byCurrent, 'data.sessionId'))
  if (markedAt !== undefined && header.isSeeded === false)
    findings.push(findingAt('bad-header', 0, 'isSeeded', byCurrent))
  if ((integer(header.seedLength) ?? 0) > inspection.nextSeq)
    findings.push(findingAt('bad-header', 0, 'seedLength', refusal(inspection, true)))
  return findings
}
