import { comparablePath } from '#shared/paths.ts'
import type { CallRow } from '#shared/rows.ts'
import { head } from '#shared/text.ts'
import { textOf, type Answer, type Call, type CallKey, type Result, type WorkEnd } from '../events/event.ts'
import { prettyJson, string } from '../../json.ts'
import type { Intent } from '../checks/command.ts'
import { classify, type Attempted } from '../failures/classify.ts'
import { fullPath } from '../paths.ts'
import { formatOf } from '../formats/formats.ts'
import { goOn, learnOfInterrupt, learnOfJob, startOf } from './background.ts'
import { addDeeds, intendedBy } from './deeds.ts'
import { watchForLoop } from './loops.ts'
import { attemptKey, awaitPass } from './passes.ts'
import { addRow, openTurn, previewOf, setOutcome, type Place, type Session } from './session.ts'
import { settle } from './settle.ts'

export interface Pending extends Attempted {
  rowId: number
  attemptKey: string
  asksForBackground: boolean
  intent: Intent | undefined
  /** The job or the agent that the call is about. */
  target: string | undefined
  /** The job that the call runs as. In the foreground, it ends just before the result. */
  job?: { id: string; end: WorkEnd | undefined }
}

export interface Calls {
  /** The first row for each turn, step and id. */
  known: Map<string, number>
  /** Calls without a result, oldest first. */
  pending: Map<string, Pending[]>
  /** Those of them that belong to the current turn, by row. */
  running: Map<number, Pending>
  /** The current turn's latest call with each id. */
  byId: Map<string, Pending>
  /** The calls that the latest answer asked for. One that recovery closes as not started has no other record. */
  requested: { callId: string; tool: string; arguments: string }[]
  /** The current turn's calls that were aborted, by whom is not known yet. */
  aborted: number[]
  /** Failures whose attempt has not passed since. */
  unpassed: Map<string, number[]>
  /** Rows by the id of their approval. */
  approvals: Map<string, number>
  /** Running calls that wait for the user. */
  waitingForUser: Set<number>
  duplicates: number
}

export function newCalls(): Calls {
  return {
    known: new Map(),
    pending: new Map(),
    running: new Map(),
    byId: new Map(),
    requested: [],
    aborted: [],
    unpassed: new Map(),
    approvals: new Map(),
    waitingForUser: new Set(),
    duplicates: 0,
  }
}

const COMMAND_CHARS = 4096
const ARGUMENT_CHARS = 64 * 1024

/** Ids alone need not be unique. Calls inside a program name no turn or step, so they take the current turn. */
function keyOf({ turns }: Session, { turn, step, callId, rootCallId }: CallKey): string {
  return rootCallId === undefined ? `${turn ?? turns.number} ${step} ${callId}` : `${turns.number} nested ${callId}`
}

function callRow({ rows }: Session, rowId: number | undefined): CallRow | undefined {
  return rowId === undefined ? undefined : (rows[rowId] as CallRow)
}

export function noteRequested({ calls }: Session, answer: Answer): void {
  calls.requested = answer.blocks
    .filter((block) => block.type === 'tool-call')
    .map((block) => ({ callId: block.callId, tool: block.tool, arguments: head(block.arguments, ARGUMENT_CHARS) }))
}

function addCallRow(
  session: Session,
  at: Place,
  { callId, step, turn }: Call | Result,
  { tool, does, subject, origin }: Pick<CallRow, 'tool' | 'does' | 'subject' | 'origin'>,
): CallRow {
  const row = addRow<CallRow>(session, at, {
    kind: 'call',
    tool,
    does,
    subject,
    callId,
    step,
    origin,
    outcome: 'no-result',
  })
  row.turn = turn ?? row.turn
  return row
}

export function addCall(session: Session, at: Place, call: Call): void {
  const { calls } = session
  const { tool, callId, args, action } = call
  const does = action.kind
  const target = 'target' in action ? action.target : undefined
  const subject = previewOf(call.subject)
  const origin = call.rootCallId === undefined ? 'model' : 'nested'
  const row = addCallRow(session, at, call, { tool, does, subject, origin })
  setOutcome(session, row, 'no-result')
  const job = startOf(session, row, target)
  if (job) row.jobRowId = job.id
  if (!args) row.invalidArguments = true
  if (origin === 'model') countCall(session)
  else row.parentRowId = calls.byId.get(call.rootCallId!)?.rowId
  if (does === 'ask') calls.waitingForUser.add(row.id)

  const key = keyOf(session, call)
  const twin = callRow(session, calls.known.get(key))
  if (!twin) calls.known.set(key, row.id)
  else if (origin === 'model') {
    twin.ambiguous = row.ambiguous = true
    calls.duplicates++
  }

  const { command, directory } = action.kind === 'shell' ? action : {}
  const what =
    command === undefined
      ? (string(call.arguments) ?? prettyJson(args))
      : `${folderOf(session, directory)} ${command.trim()}`
  const pending: Pending = {
    rowId: row.id,
    attemptKey: attemptKey(tool, what ?? ''),
    command: command && head(command, COMMAND_CHARS),
    isEdit: does === 'edit',
    asksForBackground: call.inBackground,
    intent: intendedBy(session, at, row.id, call),
    target,
  }
  calls.byId.set(callId, pending)
  calls.running.set(row.id, pending)
  const queue = calls.pending.get(key)
  if (queue) queue.push(pending)
  else calls.pending.set(key, [pending])
}

/** Where a command runs: the session can have moved, and the call can name a folder from there. */
function folderOf({ settings, header }: Session, workdir = ''): string {
  return comparablePath(fullPath(settings.directory ?? header?.cwd, workdir))
}

function countCall(session: Session): void {
  session.totals.calls++
  const turn = openTurn(session)
  if (turn) turn.calls++
}

/** Returns the row that shows the result. */
export function addResult(session: Session, at: Place, result: Result): CallRow {
  const { calls } = session
  const key = keyOf(session, result)
  const queue = calls.pending.get(key)
  const pending = queue?.shift()
  if (queue?.length === 0) calls.pending.delete(key)
  const row = callRow(session, pending?.rowId) ?? addUnpaired(session, at, result, key)
  calls.running.delete(row.id)
  calls.waitingForUser.delete(row.id)

  row.resultPosition = at.position
  row.resultSeq = at.seq
  const output = textOf(result.blocks)
  const goesOn = pending && goOn(session, at, pending, result)
  if (pending) watchForLoop(session, row, pending, result, output)
  if (goesOn) return row

  const asked = pending ?? { command: row.does === 'shell' ? row.subject : undefined }
  const verdict = classify(result, { ...asked, jobEnd: pending?.job?.end }, row.approval?.decision)
  if (result.isError) row.isError = true
  const { outcome, detail } = pending ? addDeeds(session, at, pending, verdict, output) : verdict
  // Recovery writes its results with a made-up time.
  const time = pending && outcome !== 'unknown' && outcome !== 'not-started' ? at.time : undefined
  settle(session, row, { outcome, detail, time, output, attemptKey: pending?.attemptKey })
  if (pending) {
    learnOfJob(session, at, pending, result)
    learnOfInterrupt(session, at, pending, result)
  }
  if (!result.isError) return row

  if (outcome === 'cancelled' && result.fault === 'aborted') calls.aborted.push(row.id)
  const program = calls.byId.get(result.rootCallId ?? '')
  if (program) program.hasNestedError = true
  return row
}

/** A row for a result whose call is missing, never started, or already answered. */
function addUnpaired(session: Session, at: Place, result: Result, key: string): CallRow {
  const { calls } = session
  const { callId } = result
  const first = callRow(session, calls.known.get(key))
  const asked = calls.requested.find((request) => request.callId === callId)
  const tool = first?.tool ?? result.tool ?? asked?.tool ?? ''
  const call = formatOf(session).tools.describe(tool, asked?.arguments)
  const does = first?.does ?? call.action.kind
  const subject = first?.subject ?? previewOf(call.args ? call.subject : '')
  const origin = result.rootCallId !== undefined ? 'nested' : first ? 'repeat' : 'result-only'
  const row = addCallRow(session, at, result, { tool, does, subject, origin })
  if (origin === 'nested') row.parentRowId = calls.byId.get(result.rootCallId!)?.rowId
  if (!first) calls.known.set(key, row.id)
  else if (origin === 'repeat') {
    first.ambiguous = row.ambiguous = true
    row.firstRowId = first.id
  }
  return row
}

/** A pruned copy repeats an earlier result, exit marker included, so it only marks that one. */
export function markPruned(session: Session, result: Result): CallRow | undefined {
  const row = callRow(session, session.calls.known.get(keyOf(session, result)))
  if (row) row.pruned = true
  return row
}

/** Settles what the end of a turn decides. An abort is the user's cancellation only if the turn ended by it. */
export function closeCalls(session: Session, byUser: boolean): void {
  const { calls } = session
  if (!byUser) for (const rowId of calls.aborted) setOutcome(session, callRow(session, rowId)!, 'tool-error')
  for (const { attemptKey: key, rowId } of calls.running.values()) awaitPass(session, key, rowId)
  calls.aborted.length = 0
  for (const open of [calls.running, calls.byId, calls.waitingForUser]) if (open.size > 0) open.clear()
}
