import { isStanding, type Concern } from '#shared/concerns.ts'
import type { Cost } from '#shared/cost.ts'
import type { FileHealth } from '#shared/health.ts'
import { MARKS, type Activity, type ReadMark, type Subagent } from '#shared/inbox.ts'
import type { SessionEntry } from '#shared/library.ts'
import { can, workIdOf } from '#shared/origin.ts'
import type { PriceSettings } from '#shared/prices.ts'
import { isRefused, withEffect } from '#shared/verdict.ts'
import type { Marks, ReadMarks } from '../read-marks.ts'
import type { Costs } from './costs.ts'
import { isInScope, type Scope } from './filters.ts'
import { healthOfSession } from './health.ts'
import type { Library } from './library.ts'
import { asItStands } from './session-list.ts'

/** What the logs say of a session with its subagents, or of a task. */
export interface Digest {
  entry: SessionEntry
  /** At any depth. */
  subagents: SessionEntry[]
  cost: Cost
  /** Those of the last turn that stand, and those that still go on in a subagent. */
  concerns: { concern: Concern; by?: Subagent }[]
  /** The answer says that the tests or the build pass, and a run shows it. */
  isChecked: boolean
  readUpTo: number
  /** The user has said that a silence which began by then is fine. */
  calmUpTo: number
}

/** A log that has changed since unread began, and that some DSH refuses. */
export interface Refusal {
  entry: SessionEntry
  file: FileHealth
  modifiedMs: number
}

export interface Digests {
  digests: Digest[]
  refusals: Refusal[]
  /** Unread sessions beyond those that are given. */
  more: number
  /** Every log has been indexed. */
  isComplete: boolean
}

/** What the engine asks of the library for the Inbox. */
export interface UnreadApi {
  digests(ids: string[]): Digests
  unread: Digester['unread']
  markRead: Digester['markRead']
  activitySince(from: number): Activity
}

/** Nobody reads more at once, and each costs a few queries. */
const MOST_UNREAD = 200

/** A turn that the user stopped, or left for a fork, is no news to them. */
function isUnread(entry: SessionEntry, marks: Marks): boolean {
  const { kind, lastTurn, ending } = entry
  if (!lastTurn || lastTurn.endedAt <= marks.unreadFrom || lastTurn.wasStopped) return false
  return (
    kind !== 'subagent' && ending !== 'forked' && can(entry, 'message') && lastTurn.endedAt > readUpTo(entry, marks)
  )
}

function readUpTo({ id = '' }: SessionEntry, { upTo, unreadFrom }: Marks): number {
  return upTo.get(MARKS.session(id)) ?? unreadFrom
}

function markOf({ id = '', lastTurn }: SessionEntry): ReadMark {
  return { name: MARKS.session(id), upTo: lastTurn!.endedAt }
}

function wentWell({ ending, concerns = 0 }: SessionEntry): boolean {
  return ending === 'completed' && concerns === 0
}

/** The library's part of the Inbox: which sessions have news, and what their logs say. */
export class Digester {
  readonly #library: Library
  readonly #costs: Costs
  readonly #marks: ReadMarks
  /** By key. It stands for a session that is half indexed, whose answer would otherwise come before the doubts about it. */
  #last = new Map<string, Digest>()

  constructor(library: Library, costs: Costs, marks: ReadMarks) {
    this.#library = library
    this.#costs = costs
    this.#marks = marks
  }

  /** Of the sessions that are unread, and of the sessions and tasks with some ids. A subagent's id stands for its parent. */
  async digests(ids: string[], settings: PriceSettings, scope: Scope = {}): Promise<Digests> {
    const { catalog } = this.#library
    const marks = this.#marks.current
    const wanted = new Set(ids)
    const { shown, older } = this.#unread(marks, scope)
    const named = catalog.entries().filter((entry) => wanted.has(workIdOf(entry) ?? ''))
    const heads = catalog.distinct([...shown, ...named.map((entry) => this.#headOf(entry))])
    const isComplete = this.#library.status.waiting === 0

    const paid = await this.#costs.ofSessions(heads, settings)
    const taskIds = heads.flatMap(({ origin }) => (origin.kind === 'task' ? origin.taskId : []))
    const paidByTasks = taskIds.length > 0 ? await this.#costs.ofTasks(taskIds, settings) : {}
    const digests = this.#library.withIndex(() =>
      heads.flatMap((entry, at) => {
        const cost = entry.origin.kind === 'task' ? paidByTasks[entry.origin.taskId]! : paid[at]!.total
        return this.#isHalfIndexed(entry) ? (this.#last.get(entry.key) ?? []) : this.#digestOf(entry, cost, marks)
      }),
    )
    this.#last = new Map(digests.map((digest) => [digest.entry.key, digest]))
    return { digests, refusals: this.#refusals(marks), more: older.length, isComplete }
  }

  /** Whether or not its last turn has ended. */
  isUnread(entry: SessionEntry): boolean {
    return isUnread(entry, this.#marks.current)
  }

  unread(key: string): { since: number; mark: ReadMark; isOpen: boolean } | null {
    const entry = this.#library.catalog.get(key)?.entry
    if (!entry || !this.isUnread(entry)) return null
    return { since: readUpTo(entry, this.#marks.current), mark: markOf(entry), isOpen: entry.ending === 'open' }
  }

  /** With `andOlder`, also the sessions that were too many to give. */
  markRead(marks: ReadMark[], andOlder: boolean): void {
    const older = andOlder ? this.#unread(this.#marks.current, {}).older : []
    this.#marks.add([...marks, ...older.filter(({ ending }) => ending !== 'open').map(markOf)])
  }

  async activitySince(from: number, settings: PriceSettings): Promise<Activity> {
    const { catalog } = this.#library
    const active = catalog.entries().filter((entry) => (entry.lastAt ?? 0) >= from && can(entry, 'count'))
    const heads = catalog.distinct(active).filter(({ kind }) => kind !== 'subagent')
    const taskIds = heads.flatMap(({ origin }) => (origin.kind === 'task' ? origin.taskId : []))
    const cost = await this.#costs.between({ from }, settings)
    return { sessions: heads.length - taskIds.length, agents: new Set(taskIds).size, cost }
  }

  /** What went well is the first to be left out. */
  #unread(marks: Marks, scope: Scope): { shown: SessionEntry[]; older: SessionEntry[] } {
    const all = this.#library.catalog
      .entries()
      .filter((entry) => isUnread(entry, marks) && isInScope(entry, scope))
      .sort((a, b) => Number(wentWell(a)) - Number(wentWell(b)) || b.lastTurn!.endedAt - a.lastTurn!.endedAt)
    return { shown: all.slice(0, MOST_UNREAD), older: all.slice(MOST_UNREAD) }
  }

  #headOf(entry: SessionEntry): SessionEntry {
    const parent = entry.kind === 'subagent' ? this.#library.catalog.family.parents.get(entry.key) : undefined
    return parent ? this.#headOf(parent) : entry
  }

  #isHalfIndexed({ key }: SessionEntry): boolean {
    const { index, catalog, concerns } = this.#library
    const { id, stamp } = catalog.get(key) ?? {}
    return index.isWriting && (stamp === undefined || !concerns.isJudged(id!))
  }

  #digestOf(entry: SessionEntry, cost: Cost, marks: Marks): Digest {
    const { catalog, concerns } = this.#library
    const subagents = this.#costs.withSubagents([entry]).slice(1)
    const own = concerns.of(entry.key)
    const standing = own.concerns.filter((concern) => concern.inLastTurn && isStanding(concern))
    // A parent is judged with its subagents' runs, so it may have said this already.
    const isSaid = ({ kind }: Concern): boolean => kind === 'stuck' && standing.some((other) => other.kind === kind)
    const theirs = subagents
      .filter((subagent) => subagent.ending === 'open' && subagent.concerns)
      .flatMap(({ id, key, title }) =>
        concerns
          .of(key)
          .concerns.filter((concern) => concern.isLive && concern.inLastTurn && isStanding(concern) && !isSaid(concern))
          .map((concern) => ({ concern, by: { id, key, title } })),
      )
    const read = readUpTo(entry, marks)
    return {
      entry: asItStands(catalog, entry),
      subagents: subagents.filter(({ ending, lastAt = 0 }) => ending === 'open' || lastAt > read),
      cost,
      concerns: [...standing.map((concern) => ({ concern })), ...theirs],
      isChecked: own.borneOut.some(({ inLastTurn }) => inLastTurn),
      readUpTo: read,
      calmUpTo: marks.upTo.get(MARKS.silence(workIdOf(entry) ?? '')) ?? 0,
    }
  }

  #refusals({ unreadFrom, upTo }: Marks): Refusal[] {
    const library = this.#library
    const { catalog, index, found } = library
    const flawed = library.withIndex(() => index.all<{ session: number }>('SELECT session FROM health'))
    const unreadable = catalog.entries().filter(({ problem }) => problem && problem.code !== 'STORAGE_FAILED')
    return [...flawed.flatMap(({ session }) => catalog.withId(session) ?? []), ...unreadable]
      .flatMap((entry) => {
        const { modifiedMs = 0 } = found.get(entry.key) ?? {}
        if (modifiedMs <= unreadFrom || !can(entry, 'message')) return []
        const file = healthOfSession(library, entry.key)!
        if (entry.problem) file.findings = [withEffect({ kind: 'unreadable', times: 1 }, 'refused')]
        file.findings = file.findings.filter(
          (finding) =>
            Object.values(finding.effects).some((effect) => isRefused({ effect })) &&
            !upTo.has(MARKS.refusal(entry.key, finding)),
        )
        return file.findings.length > 0 ? { entry, file, modifiedMs } : []
      })
      .sort((a, b) => b.modifiedMs - a.modifiedMs)
      .slice(0, MOST_UNREAD)
  }
}
