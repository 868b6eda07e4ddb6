import type { Judgement } from '#shared/concerns.ts'
import { noCost, sumCosts, type Cost, type SessionCost } from '#shared/cost.ts'
import type { ChangedFiles, FileEdit } from '#shared/explain.ts'
import type { SessionEntry } from '#shared/library.ts'
import type { PriceSettings } from '#shared/prices.ts'
import type { Row } from '#shared/rows.ts'
import type { Child } from '#shared/session.ts'
import { hasSubagents, type SessionSharing } from '#shared/share.ts'
import type { Log } from '../log/log.ts'
import { turnOf } from '../log/model/turns.ts'
import { evidenceOf, type Evidence } from '../views/concerns/evidence.ts'
import { withExtraCost } from '../views/concerns/extra-cost.ts'
import { judge } from '../views/concerns/judge.ts'
import { ownCost } from '../views/turn-cost.ts'
import type { DocumentBuilder } from './builder.ts'
import type { Span, Target } from './document.ts'
import { sourcesOfTitle } from './sources.ts'

/** A session or one of its subagents, while its log is open. */
export interface Member {
  key: string
  log: Log
  /** What each call started. */
  children: Map<number, Child[]>
}

/** A session, and all that it takes the library or the settings to know of it. */
export interface Family {
  root: Member
  title: string | undefined
  /** At any depth. */
  subagents: SessionEntry[]
  prices: PriceSettings
  /** The ids of the concerns of which the user said that they are fine. */
  dismissed: Set<string>
  /** Gives undefined if the subagent's log cannot be read. */
  open<T>(subagent: SessionEntry, work: (member: Member) => T | Promise<T>): Promise<T | undefined>
  files(): Promise<ChangedFiles>
  edits(path: string): Promise<FileEdit[]>
  imageOf(key: string, attachmentId: string): Promise<string | null>
}

/** What is said of a member outside its own conversation. */
export interface Profile extends Judgement {
  cost: SessionCost
  /** Those of the title's texts that show a word in it to be a secret. */
  titleSources: string[]
}

const LOOK_AHEAD_ROWS = 3
/** A subagent whose log cannot be read has made requests too. */
const UNKNOWN_COST: Cost = { ...noCost(), unpricedRequests: 1 }

/** A family as it is being shared: what is known of each member, and where in the document its rows are. */
export class Handover {
  readonly builder: DocumentBuilder
  readonly family: Family
  readonly choices: Required<SessionSharing>
  /** By key. A subagent whose log cannot be read has none. */
  readonly profiles = new Map<string, Profile>()
  readonly #numbers: Map<string, number>

  constructor(builder: DocumentBuilder, family: Family, sharing: SessionSharing) {
    this.builder = builder
    this.family = family
    const images = sharing.images && sharing.format === 'html'
    this.choices = { ...sharing, subagents: hasSubagents(sharing), images }
    this.#numbers = new Map(family.subagents.map(({ key }, index) => [key, index + 1]))
  }

  /** From the logs themselves, since the index can be behind the rows that are shared. */
  async judge(): Promise<void> {
    const { root, subagents, prices, dismissed } = this.family
    const read = new Map<string, { evidence: Evidence; titleSources: string[]; own: Cost }>()
    const take = async ({ key, log }: Member): Promise<void> => {
      const [evidence, titleSources] = [evidenceOf(log), sourcesOfTitle(log)]
      read.set(key, { evidence, titleSources, own: await ownCost(log.session, prices) })
    }
    for (const subagent of subagents) await this.family.open(subagent, take)
    await take(root)
    const byParent = Map.groupBy(subagents, ({ parentId }) => parentId)
    for (const [key, { evidence, titleSources, own }] of read) {
      const below = new Set(key === root.key ? subagents : byParent.get(evidence.sessionId))
      for (const { id } of below) for (const child of byParent.get(id) ?? []) below.add(child)
      const theirs = [...below].flatMap((by) => (read.has(by.key) ? { by, evidence: read.get(by.key)!.evidence } : []))
      const { concerns, borneOut } = judge(evidence, theirs)
      const priced = await Array.fromAsync(concerns, (concern) =>
        withExtraCost({ ...concern, isDismissed: dismissed.has(concern.id) }, prices),
      )
      const ofSubagents = sumCosts([...below].map((one) => read.get(one.key)?.own ?? UNKNOWN_COST))
      const cost = { own, subagents: ofSubagents, total: sumCosts([own, ofSubagents]) }
      this.profiles.set(key, { titleSources, cost, concerns: priced, borneOut })
    }
  }

  shows({ kind }: Row): boolean {
    const { calls, background } = this.choices
    return kind === 'call' ? calls : kind === 'thinking' || kind === 'context' ? background : true
  }

  /** A title may be the start of a prompt, so one whose log cannot be read cannot be redacted. */
  titleOf(key: string, title: string | undefined): Span {
    const sources = this.profiles.get(key)?.titleSources
    return title && sources ? this.builder.text(title, sources) : this.builder.label('untitled')
  }

  subagentAt(key: string): Target | undefined {
    const number = this.#numbers.get(key)
    return number !== undefined && this.choices.subagents ? `subagent-${number}` : undefined
  }

  /** For a row that is shown. */
  rowAt(key: string, rowId: number): Target {
    const number = this.#numbers.get(key)
    return number === undefined ? `row-${rowId}` : `subagent-${number}-row-${rowId}`
  }

  /** For any row. One that is left out leads to what follows it, or else to its turn. */
  near({ key, log: { session } }: Member, rowId: number): Target | undefined {
    const following = session.rows.slice(rowId, rowId + LOOK_AHEAD_ROWS).find((row) => this.shows(row))
    const row = following ?? turnOf(session, rowId)
    return row && Math.min(row.id, rowId) >= session.lineage.ownFrom ? this.rowAt(key, row.id) : undefined
  }
}
