import { isFailure } from '#shared/outcomes.ts'
import type { CallRow, TurnRow } from '#shared/rows.ts'
import { claimsIn, type Claim } from '../checks/claims.ts'
import { intentOf, noIntent, type FileChange, type Intent } from '../checks/command.ts'
import { kindOfFile, pathWithin, type FileKind } from '../checks/files.ts'
import type { MayCheck } from '../checks/programs.ts'
import { summaryOf } from '../checks/runners.ts'
import { hasRun, runsOf, type Run } from '../checks/runs.ts'
import { textOf, type Answer, type Call, type Prompt } from '../events/event.ts'
import type { Verdict } from '../failures/classify.ts'
import { formatOf } from '../formats/formats.ts'
import type { Pending } from './calls.ts'
import { detached, PREVIEW_CHARS, previewOf, type Place, type Session } from './session.ts'

export type Act =
  | ({ kind: 'run' } & Run)
  | ({ kind: 'edit'; file: FileKind } & FileChange)
  /** Any call that failed. */
  | { kind: 'failure'; attemptKey: string }
  /** A command or a tool that is not understood, and so could have changed or checked anything. */
  | { kind: 'other'; mayCheck: MayCheck; restores?: boolean }
  /** A log was read, or a runner's output was pasted, which an answer may be retelling. */
  | { kind: 'hearsay' }
  /** Work was given to a subagent. */
  | { kind: 'handover' }
  | ({ kind: 'claim' } & Claim)

/** Something that bears on whether the work was checked, with the place where it ended. */
export type Deed = Act & { rowId: number; position: number; time: number | undefined }

/** What concerns are later judged from, together with the deeds of subagents. */
export interface Deeds {
  list: Deed[]
  /** The latest answer's claims. They count if nothing follows them but the end of their turn. */
  unconfirmed: Deed[]
  /** The rows of the latest edit to a test, and of the latest thing else that could make a test pass. */
  lastTestEdit: number
  lastOtherChange: number
}

export function newDeeds(): Deeds {
  return { list: [], unconfirmed: [], lastTestEdit: -1, lastOtherChange: -1 }
}

const MAX_FILES = 32
const NEAR_ROWS = 64
/** A plugin's tool can do anything, and these sound as if they run something. */
const RUNS_SOMETHING = /test|build|check|run|exec|shell|term|command|stdin|task|agent/i
const CHANGES_SOMETHING = /edit|write|patch|replace|creat|updat|delet|mov|renam|insert/i
const STARTS_SOMETHING = /child_process|subprocess|spawn|exec|patch/
const OLD_RUN = /\.(?:log|out|tap)\b|(?:results?|report|output|junit)\.(?:txt|xml|json)\b/i
/** These are meant to be repeated: they wait, or move on by one step with the same reply. */
const WAITS = /wait|poll|status|sleep|stdin|watch|output|press|scroll|swipe/i

function folderOf({ settings, header }: Session): string | undefined {
  return settings.directory ?? header?.cwd
}

/** What a call sets out to do, if that can matter. It is worked out now, since its result will not repeat the arguments. */
export function intendedBy(session: Session, at: Place, rowId: number, call: Call): Intent | undefined {
  const { action, tool } = call
  if (session.deeds.unconfirmed.length > 0) session.deeds.unconfirmed = []
  switch (action.kind) {
    case 'shell': {
      const command = action.command ?? ''
      const intent = intentOf(command)
      for (const check of intent.checks) {
        if (action.directory || check.folder) {
          const parts = [action.directory, check.folder].map((part) =>
            part ? pathWithin(folderOf(session), `${part}/`) : '',
          )
          check.folder = detached(parts.join(''))
        }
        // A short command is kept by its row anyway.
        if (command.length > PREVIEW_CHARS) check.targets = check.targets.map(detached)
      }
      if (intent.showsOldLog && OLD_RUN.test(call.subject)) add(session, at, rowId, { kind: 'hearsay' })
      return intent
    }
    case 'read':
      if (OLD_RUN.test(call.subject)) add(session, at, rowId, { kind: 'hearsay' })
      return undefined
    case 'edit': {
      const edits = formatOf(session).tools.editsOf(call, undefined).slice(0, MAX_FILES)
      const named = edits.length > 0 ? edits : [{ path: call.subject, kind: 'edited' }]
      const changes = named.map(({ path, kind }) => ({ path, isRemoval: kind === 'deleted', isAfterCheck: false }))
      return noIntent(changes)
    }
    case 'delegate':
    case 'workflow':
    case 'message':
      add(session, at, rowId, { kind: 'handover' })
      return undefined
    case 'read-job':
    case 'wait':
    case 'ask':
      return { ...noIntent(), waits: true }
    case 'program':
      return !action.logsCommands && STARTS_SOMETHING.test(action.code ?? '')
        ? { ...noIntent(), other: 'likely' }
        : undefined
    case 'other': {
      const runs = RUNS_SOMETHING.test(tool) || formatOf(session).tools.relaysConversation(call)
      const other = runs ? 'likely' : CHANGES_SOMETHING.test(tool) ? 'no' : undefined
      return { ...noIntent(), other, waits: WAITS.test(tool) }
    }
    default:
      return undefined
  }
}

function add({ deeds }: Session, { position, time }: Place, rowId: number, act: Act): void {
  const deed = act as Deed
  deed.rowId = rowId
  deed.position = position
  deed.time = time
  deeds.list.push(deed)
  if (act.kind === 'edit' && act.file === 'test') deeds.lastTestEdit = Math.max(deeds.lastTestEdit, rowId)
  else if (act.kind === 'other' || act.kind === 'handover' || (act.kind === 'edit' && act.file !== 'aside'))
    deeds.lastOtherChange = Math.max(deeds.lastOtherChange, rowId)
}

function addEdits(session: Session, at: Place, { intent, rowId }: Pending, afterCheck: boolean): void {
  for (const { path: given, isRemoval, isAfterCheck } of intent!.changes) {
    if (isAfterCheck !== afterCheck) continue
    const path = detached(pathWithin(folderOf(session), given))
    add(session, at, rowId, { kind: 'edit', file: kindOfFile(path), path, isRemoval, isAfterCheck })
  }
}

/** Notes what a call did, now that it has ended. Returns its verdict, which is another if it hid a failure. */
export function addDeeds(session: Session, at: Place, call: Pending, ended: Verdict, output: string): Verdict {
  const { intent, rowId, attemptKey } = call
  const { outcome } = ended
  const row = session.rows[rowId] as CallRow
  const hasActed = hasRun(outcome) || (row.does === 'edit' && outcome === 'tool-error' && !row.isError)
  const runs = intent && hasActed && row.does === 'shell' ? runsOf(intent, outcome, output) : []
  // A program is known by the calls inside it, if the log has them.
  const isShown =
    row.does === 'program' &&
    session.rows.slice(rowId, rowId + NEAR_ROWS).some((other) => 'parentRowId' in other && other.parentRowId === rowId)
  if (intent && hasActed && !isShown) {
    // A command that failed may have stopped short of its edits.
    const isSure = outcome === 'ok' || row.does === 'edit'
    if (isSure || runs.length > 0) addEdits(session, at, call, false)
    const other = intent.other ?? (!isSure && runs.length === 0 && intent.changes.length > 0 ? 'no' : undefined)
    const mayCheck = other && isSure && runs.length === 0 ? other : 'no'
    if (other) add(session, at, rowId, { kind: 'other', mayCheck, restores: intent.restores })
    for (const run of runs) add(session, at, rowId, kept(run))
    if (isSure) addEdits(session, at, call, true)
  }
  const verdict = verdictAfter(session, call, runs, ended)
  if (isFailure(verdict.outcome)) add(session, at, rowId, { kind: 'failure', attemptKey })
  return verdict
}

/** A job's output can be read long after it has ended. */
export function reviseRuns(session: Session, call: Pending, ended: Verdict, output: string, from: number): Verdict {
  const runs = hasRun(ended.outcome) ? runsOf(call.intent!, ended.outcome, output) : []
  const { list } = session.deeds
  for (let at = from, index = 0; list[at]?.rowId === call.rowId; at++) {
    if (list[at]!.kind === 'run' && runs[index]) Object.assign(list[at]!, kept(runs[index++]!))
  }
  return verdictAfter(session, call, runs, ended)
}

function kept({ check, verdict, counts, firstFailing }: Run): Act {
  return { kind: 'run', check, verdict, counts, firstFailing: firstFailing && detached(firstFailing) }
}

function verdictAfter({ deeds, calls, rows }: Session, call: Pending, runs: Run[], ended: Verdict): Verdict {
  if (ended.outcome !== 'ok' || runs.length === 0) return ended
  if (runs.some(({ verdict }) => verdict === 'failed')) return { outcome: 'hidden-failure' }
  if (!runs.some(({ check }) => check.checked === 'tests')) return ended
  for (const rowId of calls.unpassed.get(call.attemptKey) ?? []) {
    const failure = rows[rowId] as CallRow
    if (deeds.lastTestEdit > rowId && deeds.lastOtherChange < rowId) failure.afterTestEdit = true
  }
  return ended
}

export function notePrompt(session: Session, at: Place, { blocks }: Prompt, rowId: number): void {
  const text = textOf(blocks)
  if (text.includes('\n') && summaryOf(text).verdicts.length > 0) add(session, at, rowId, { kind: 'hearsay' })
}

export function noteAnswer({ deeds }: Session, at: Place, answer: Answer, rowId: number | undefined): void {
  if (rowId === undefined) return
  const goesOn = answer.interrupted || answer.blocks.some(({ type }) => type === 'tool-call')
  const earlier = answer.isPart && !goesOn ? deeds.unconfirmed : []
  const claims = (goesOn ? [] : claimsIn(textOf(answer.blocks))).map((claim): Deed => ({
    kind: 'claim',
    ...claim,
    quote: detached(previewOf(claim.quote)),
    rowId,
    position: at.position,
    time: at.time,
  }))
  deeds.unconfirmed = claims.length > 0 ? claims : earlier
}

export function confirmClaims({ deeds }: Session, turn: TurnRow): void {
  if (deeds.unconfirmed.length === 0) return
  if (turn.ending === 'completed') deeds.list.push(...deeds.unconfirmed.filter(({ rowId }) => rowId > turn.id))
  deeds.unconfirmed.length = 0
}
