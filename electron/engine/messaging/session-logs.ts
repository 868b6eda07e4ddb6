import type { Remote } from '#shared/api.ts'
import type { AskContext, Progress } from '#shared/messaging.ts'
import type { CallRow, TurnRow } from '#shared/rows.ts'
import { head } from '#shared/text.ts'
import { findSession } from '../library/discovery.ts'
import { prettyJson } from '../json.ts'
import { Log, type Snapshot } from '../log/log.ts'
import { descentOf } from '../log/model/lineage.ts'
import type { Session } from '../log/model/session.ts'
import { progressOf } from '../views/delivery.ts'
import { titleOf } from '../views/facts.ts'
import { callOf, outputText, ownText } from '../views/texts.ts'
import { visible } from '../visible.ts'
import {
  editablePrompt,
  hasRun,
  lastParked,
  lastTurn,
  promptIndex,
  type EditablePrompt,
  type LastTurn,
  type ParkedPrompt,
} from './logged-prompts.ts'

/** What the logs say about the sessions of a running DSH. Reading a log never loads its session. */
export interface LogFacts {
  /** By message id, for those that the session's log has. */
  progress(sessionId: string, ids: string[]): Record<string, Progress & { rowId?: number }>
  /** The text of the answer to a message. */
  reply(sessionId: string, id: string): string | undefined
  /** The session's name, and the unanswered call that an approval is about. */
  context(sessionId: string, call?: { tool: string; callId?: string }): AskContext
  standing(sessionId: string): Standing | undefined
  /** The `seq` of the event that ends a turn. */
  endOfTurn(sessionId: string, turn: number): number | undefined
  promptIndex(sessionId: string, rowId: number): number | undefined
  editablePrompt(sessionId: string, index: number): EditablePrompt | undefined
  lastTurn(sessionId: string): LastTurn | undefined
  lastParked(sessionId: string): ParkedPrompt | undefined
  /** Whether a command of this name has run since a time. */
  hasRun(sessionId: string, name: string, since: number): boolean
}

/** Their names, for passing them on to another thread. */
export const LOG_FACTS: Record<keyof LogFacts, true> = {
  progress: true,
  reply: true,
  context: true,
  standing: true,
  endOfTurn: true,
  promptIndex: true,
  editablePrompt: true,
  lastTurn: true,
  lastParked: true,
  hasRun: true,
}

/** What matters about a session for sending to it, and for forking it. */
export interface Standing {
  isSideThread: boolean
  isReadOnly: boolean
  settings: Session['settings']
  /** The messages that a fork took over from its parent's queues, and would run. */
  inheritedIds: string[]
  hasFinishedTurn: boolean
  /** One that it did not inherit, finished or not. */
  hasOwnTurn: boolean
  createdAt: number | undefined
  /** Where it was started, which is the root of its sandbox. */
  folder: string | undefined
  /** That of the first event which the log does not have yet. */
  nextSeq: number
  /** What the model was told in reply to its latest question. Empty while that waits. */
  told: string
  /** What it was asked, and the last event at which it has no call under way. */
  openTurn: { prompts: string[]; cutSeq: number | undefined } | undefined
}

/** A log stays open this long after its last use, so that a session that is being followed costs only its new bytes. */
const KEPT_MS = 30_000
const CALL_CHARS = 100_000

export class SessionLogs {
  readonly #roots: () => string[]
  readonly #snapshotOf: (key: string) => Promise<Snapshot | undefined>
  readonly #open = new Map<string, { log: Log; path: string; timer: NodeJS.Timeout }>()
  #turn: Promise<unknown> = Promise.resolve()

  constructor(
    roots: () => string[],
    snapshotOf: (key: string) => Promise<Snapshot | undefined> = () => Promise.resolve(undefined),
  ) {
    this.#roots = roots
    this.#snapshotOf = snapshotOf
  }

  readonly facts: Remote<LogFacts> = {
    progress: async (sessionId, ids) =>
      (await this.ask(sessionId, ({ session }) =>
        Object.fromEntries(
          ids.flatMap((id) => {
            const progress = progressOf(session, id)
            return progress ? [[id, progress]] : []
          }),
        ),
      )) ?? {},
    reply: (sessionId, id) =>
      this.ask(sessionId, (log) => {
        const { state, rowId = -1 } = progressOf(log.session, id) ?? {}
        return state === 'answered' ? ownText(log, log.session.rows[rowId]!) : undefined
      }),
    context: async (sessionId, call) =>
      (await this.ask(sessionId, (log, key) => ({ key, ...contextOf(log, call) }))) ?? {},
    standing: (sessionId) => this.ask(sessionId, standingOf),
    endOfTurn: (sessionId, number) =>
      this.ask(
        sessionId,
        ({ session: { rows, turns } }) =>
          turns.rowIds.map((id) => rows[id] as TurnRow).findLast(({ turn }) => turn === number)?.endSeq,
      ),
    promptIndex: (sessionId, rowId) => this.ask(sessionId, (log) => promptIndex(log, rowId)),
    editablePrompt: (sessionId, index) => this.ask(sessionId, (log) => editablePrompt(log, index)),
    lastTurn: (sessionId) => this.ask(sessionId, lastTurn),
    lastParked: (sessionId) => this.ask(sessionId, lastParked),
    hasRun: async (sessionId, name, since) => (await this.ask(sessionId, (log) => hasRun(log, name, since))) ?? false,
  }

  /** One question at a time, since each may reopen a log. A log that is missing or unreadable proves nothing. */
  ask<T>(sessionId: string, question: (log: Log, key: string) => T): Promise<T | undefined> {
    const answer = async (): Promise<T | undefined> => {
      const found = findSession(this.#roots(), sessionId)
      if (!found) return undefined
      const { key, source } = found
      const kept = this.#open.get(key)
      this.#open.delete(key)
      clearTimeout(kept?.timer)
      let log = kept?.log
      try {
        if (kept?.path !== source.path || !kept.log.refresh(source.path)) {
          log?.close()
          log = undefined
        }
        log ??= await Log.open(source, { snapshot: await this.#snapshotOf(key) })
        await log.read({ settled: false })
        const result = question(log, key)
        this.#open.set(key, { log, path: source.path, timer: setTimeout(() => this.#close(key), KEPT_MS).unref() })
        return result
      } catch {
        log?.close()
        return undefined
      }
    }
    return (this.#turn = this.#turn.then(answer)) as Promise<T | undefined>
  }

  #close(key: string): void {
    this.#open.get(key)?.log.close()
    this.#open.delete(key)
  }
}

/** Until a fork's log says where the copy ends, all of it is its parent's. */
function hasOwnTurn({ header, lineage, totals }: Session): boolean {
  return totals.turns > 0 && (!header?.inherited || lineage.cutSeq !== undefined)
}

function standingOf(log: Log): Standing {
  const { session } = log
  const { rows, turns, queues, settings } = session
  const open = rows.slice(turns.open ?? rows.length)
  const prompts = open.filter(({ kind }) => kind === 'prompt')
  const calls = open.filter((row): row is CallRow => row.kind === 'call' && row.origin === 'model')
  const busyStep = calls.find(({ resultSeq }) => resultSeq === undefined)?.step
  const cutSeqs = [
    ...prompts.map(({ seq }) => seq),
    ...calls.map((call) => (call.step === busyStep ? -1 : (call.resultSeq ?? -1))),
  ]
  const cutSeq = cutSeqs.reduce((latest, seq) => Math.max(latest, seq), -1)
  const asked = rows.findLast((row) => row.kind === 'call' && row.does === 'ask')
  return {
    isSideThread: descentOf(session).kind === 'side-thread',
    isReadOnly: settings.sandbox === 'read-only',
    settings,
    inheritedIds: [...queues.steer, ...queues.queue].filter(({ inherited }) => inherited).map(({ id }) => id),
    hasFinishedTurn: turns.rowIds.some((rowId) => rowId !== turns.open),
    hasOwnTurn: hasOwnTurn(session),
    createdAt: session.header?.createdAt,
    folder: session.header?.cwd,
    nextSeq: session.sequence.next ?? 0,
    told: asked ? outputText(log, asked) : '',
    openTurn: open[0] && { prompts: prompts.map((row) => ownText(log, row)), cutSeq: cutSeq < 0 ? undefined : cutSeq },
  }
}

function contextOf(log: Log, wanted: { tool: string; callId?: string } | undefined): AskContext {
  const { session } = log
  const { directory = session.header?.cwd, sandbox } = session.settings
  const named = { title: titleOf(session), directory, isReadOnly: sandbox === 'read-only' }
  const running = Array.from(session.calls.running.keys(), (rowId) => session.rows[rowId] as CallRow)
  const candidates = running.filter(({ tool, callId }) =>
    wanted?.callId === undefined ? tool === wanted?.tool : callId === wanted.callId,
  )
  // Showing the wrong command for an approval is worse than showing none.
  if (candidates.length !== 1) return named
  const row = candidates[0]!
  const { args, action } = callOf(log, row) ?? {}
  const shell = action?.kind === 'shell' ? action : undefined
  const command = shell?.command
  const text = visible(command ?? prettyJson(args) ?? row.subject)
  const language = shell && command !== undefined ? shell.language : 'json'
  const lines = text.trimEnd().split('\n').length
  const call = { text: head(text, CALL_CHARS), language, lines, omittedChars: Math.max(0, text.length - CALL_CHARS) }
  return { ...named, directory: shell?.directory ?? directory, rowId: row.id, call }
}
