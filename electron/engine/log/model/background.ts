import { isFailure } from '#shared/outcomes.ts'
import { delegates, type CallRow, type TextRow, type Work } from '#shared/rows.ts'
import { textOf, type Child, type Job, type Notice, type Result, type WorkEnd } from '../events/event.ts'
import { classifyEnd, type Verdict } from '../failures/classify.ts'
import { noteStretch } from './activity.ts'
import type { Pending } from './calls.ts'
import { addDeeds, reviseRuns } from './deeds.ts'
import { markPassed } from './passes.ts'
import { detached, elapsedMs, previewOf, setOutcome, type Place, type Session } from './session.ts'
import { lineOf, settle } from './settle.ts'

interface Started extends Pending {
  /** The most telling line of its output so far. */
  line: string | undefined
  hasEnded: boolean
  /** The end of what a check has printed so far. */
  printed: string
  /** How a check ended by its status alone, and where its deeds are. */
  ended?: { verdict: Verdict; time: number | undefined; deedsFrom: number }
}

/** The work that calls leave running: jobs and subagents. */
export interface Background {
  /** The latest call that set each one going, by the id of the job or the subagent. */
  started: Map<string, Started>
  /** Those that may still be running, by row. */
  open: Map<number, Started>
  /** Subagents' ids, by id and by name. */
  childIds: Map<string, string>
  /** The labels of workflows' members, by id. */
  memberLabels: Map<string, string>
  /** The notices that were seen as they were queued, and have not been read yet. */
  heard: Set<string>
}

export function newBackground(): Background {
  return { started: new Map(), open: new Map(), childIds: new Map(), memberLabels: new Map(), heard: new Set() }
}

const OUTPUTS = 20
const PRINTED_CHARS = 8192
/** With more calls than this under way, the log could hardly say whose child a subagent is. */
const CANDIDATES = 64

function rowOf({ rows }: Session, { rowId }: Pending): CallRow {
  return rows[rowId] as CallRow
}

/** The work that a successful result leaves running. Its id is absent where the result does not give it. */
function workOf(
  session: Session,
  call: Pending,
  { work: said = {} }: Result,
): { kind: Work['kind']; id?: string } | undefined {
  const { background } = session
  const row = rowOf(session, call)
  if (row.does === 'message') {
    // A message to a subagent that is at work joins that work. To one that has ended, it starts more.
    const id = background.childIds.get(call.target ?? '')
    return id !== undefined && !background.open.has(background.started.get(id)?.rowId ?? -1)
      ? { kind: 'subagent', id }
      : undefined
  }
  if (call.command !== undefined) {
    const id = call.asksForBackground ? said.jobId : said.movedToJob
    return call.asksForBackground || id !== undefined ? { kind: 'job', id: call.job?.id ?? id } : undefined
  }
  const kind = row.does === 'delegate' ? 'subagent' : 'job'
  const { jobId, child } = delegates(row) || call.asksForBackground ? said : {}
  if (child !== undefined) return { kind, id: background.childIds.get(child) ?? row.childIds?.[0] ?? child }
  const id = call.job?.id ?? jobId
  return id !== undefined && (jobId !== undefined || !call.job?.end) ? { kind, id } : undefined
}

/** If a call's work outlives this result, keeps the call open until that work ends, and returns true. */
export function goOn(session: Session, at: Place, call: Pending, result: Result): boolean {
  const { background } = session
  const work = result.isError ? undefined : workOf(session, call, result)
  if (!work) return false
  const row = rowOf(session, call)
  const started = {
    ...call,
    line: call.command === undefined ? undefined : lineOf(textOf(result.blocks)),
    hasEnded: false,
    printed: '',
  }
  notePrinted(started, textOf(result.blocks))
  row.work = { kind: work.kind, returnedMs: elapsedMs(row.time, at.time), outputRowIds: [] }
  setOutcome(session, row, 'background')
  background.open.set(row.id, started)
  if (work.id === undefined) return true
  const id = detached(work.id)
  background.started.set(id, started)
  if (result.work?.child !== undefined) {
    background.childIds.set(id, id)
    linkChild(row, id)
  }
  // A quick job can end before its call returns.
  if (call.job?.end) endWork(session, at, id, call.job.end)
  return true
}

function notePrinted(started: Started, text: string): void {
  if (started.intent?.checks.length)
    started.printed = detached(`${started.printed}\n${text.slice(-PRINTED_CHARS)}`.slice(-PRINTED_CHARS))
}

function endWork(session: Session, at: Place, id: string, end: WorkEnd): void {
  const started = session.background.started.get(id)
  if (!started || started.hasEnded) return
  const row = rowOf(session, started)
  const work = row.work!
  const isSubagent = work.kind === 'subagent'
  const output = (end.kind === 'failed' && !isSubagent ? end.reason : started.line) ?? ''
  started.hasEnded = true
  session.background.open.delete(row.id)
  Object.assign(work, { endPosition: at.position, endSeq: at.seq })
  const verdict = classifyEnd(end, started, isSubagent)
  started.ended = { verdict, time: at.time, deedsFrom: session.deeds.list.length }
  // An exit status that may be hidden is no pass until the output has been read.
  const isUnread = verdict.outcome === 'ok' && started.intent?.checks.some(({ isMasked }) => isMasked)
  const shown = addDeeds(session, at, started, verdict, started.printed)
  const attemptKey = isUnread && shown.outcome === 'ok' ? undefined : started.attemptKey
  settle(session, row, { ...shown, time: at.time, output, attemptKey })
  // A server runs until it is stopped, and nobody waits for that.
  if (end.kind !== 'stopped' && row.id >= session.lineage.ownFrom) noteStretch(session.activity, row.time, at.time)
}

export function noteJob(session: Session, at: Place, { jobId, callId, end }: Job): void {
  const call = session.calls.byId.get(callId ?? '')
  if (call && session.calls.running.has(call.rowId) && (!end || call.job?.id === jobId)) call.job = { id: jobId, end }
  else if (end) endWork(session, at, jobId, end)
}

/** A notice counts when it is queued. By the time it is read, a follow-up may have set the subagent going again. */
export function hear(session: Session, at: Place, notice: Notice | undefined, when: 'queued' | 'read'): void {
  if (!notice) return
  const { heard } = session.background
  const { messageId = '', workId, end } = notice
  if (!heard.has(messageId)) endWork(session, at, workId, end)
  if (when === 'read') heard.delete(messageId)
  else if (messageId !== '') heard.add(messageId)
}

function addOutput({ work }: CallRow, rowId: number): void {
  if (work!.outputRowIds.push(rowId) > OUTPUTS) work!.outputRowIds.shift()
}

export function addReport(session: Session, report: TextRow): void {
  const started = session.background.started.get(report.senderId ?? '')
  if (started) addOutput(rowOf(session, started), report.id)
}

/** The call that started the job which another call reads or stops. */
export function startOf(session: Session, { does }: CallRow, target: string | undefined): CallRow | undefined {
  const started = does === 'read-job' || does === 'stop-job' ? session.background.started.get(target ?? '') : undefined
  return started && rowOf(session, started)
}

/** Takes from a successful read or stop of a job what it shows of that job. */
export function learnOfJob(session: Session, at: Place, call: Pending, result: Result): void {
  const asking = rowOf(session, call)
  const row = startOf(session, asking, call.target)
  if (!row || result.isError) return
  const started = session.background.started.get(call.target!)!
  const text = textOf(result.blocks)
  if (asking.does === 'read-job') {
    addOutput(row, call.rowId)
    const line = started.command === undefined ? undefined : lineOf(text)
    if (line !== undefined && (started.line === undefined || lineOf(`${started.line}\n${line}`) !== started.line)) {
      started.line = line
      row.work!.lineRowId = call.rowId
    }
    notePrinted(started, text)
    if (started.ended && started.printed !== '') {
      const { verdict, time, deedsFrom } = started.ended
      const revised = reviseRuns(session, started, verdict, started.printed, deedsFrom)
      if (row.outcome === 'ok') settle(session, row, { ...revised, time, output: text, attemptKey: started.attemptKey })
    }
    if (started.hasEnded && isFailure(row.outcome)) row.tellingLine = started.line ?? row.tellingLine
  }
  // Where jobs have no events, this is all that the log will say.
  const end = result.work?.end ?? (asking.does === 'stop-job' ? { kind: 'stopped' } : undefined)
  if (!end || started.job || started.hasEnded) return
  endWork(session, at, call.target!, end)
  if (row.outcome === 'ok' && asking.does === 'read-job') markPassed(session, started.attemptKey, row.id)
}

/**
 * An interrupted subagent that has a message waiting stays loaded, and DSH sends no notice of its end. So the interrupt
 * stands as the end, until a notice says otherwise.
 */
export function learnOfInterrupt(session: Session, at: Place, call: Pending, result: Result): void {
  if (rowOf(session, call).does !== 'interrupt' || result.isError) return
  const { childIds, started } = session.background
  const id = childIds.get(call.target ?? '') ?? ''
  const work = started.get(id)
  if (!work || !session.background.open.has(work.rowId)) return
  endWork(session, at, id, { kind: 'stopped' })
  work.hasEnded = false
}

/** Work does not outlive the DSH that runs it, so once the session is loaded again, its end will not be logged. */
export function loseWork(session: Session): void {
  const { open } = session.background
  for (const started of open.values()) {
    const { line: output = '', attemptKey } = started
    settle(session, rowOf(session, started), { outcome: 'unknown', time: undefined, output, attemptKey })
  }
  open.clear()
}

function linkChild(row: CallRow, childId: string): void {
  if (!row.childIds?.includes(childId)) (row.childIds ??= []).push(childId)
}

/** Where no field ties a subagent to its call, it belongs to the only call under way that could have started it. */
export function addChild(session: Session, { childId, callId, name, label, isMember }: Child): void {
  const { background, calls } = session
  if (childId === '') return
  for (const key of [childId, name ?? childId]) background.childIds.set(key, childId)
  if (isMember && label) background.memberLabels.set(childId, previewOf(label))
  const named = callId === undefined ? undefined : calls.byId.get(callId)
  if (named) return linkChild(rowOf(session, named), childId)
  const underWay = [calls.running, background.open].flatMap((open) =>
    open
      .values()
      .take(CANDIDATES)
      .map((call) => rowOf(session, call))
      .toArray(),
  )
  const able = underWay.filter((row) => (row.work ? row.does === 'workflow' : delegates(row)))
  const labelled = able.filter(({ subject }) => subject === previewOf(label ?? ''))
  // A plugin's tool can start a subagent too.
  const others = underWay.filter(({ work }) => !work)
  const [only, ...rivals] = [labelled, able, others].find(({ length }) => length > 0) ?? []
  if (only && rivals.length === 0) linkChild(only, childId)
}
