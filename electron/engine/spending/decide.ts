import type { Cost, Money } from '#shared/cost.ts'
import { currencyOf } from '#shared/prices.ts'
import { limitFor, type Limit, type LimitRecord, type LimitScope, type Spender } from '#shared/spending.ts'

/** The moment at which a limit was last reached. The next is a whole limit later. */
export interface Mark {
  at: number
  spent: Money
  /** The tasks that waited for a slot then. Their prompts come later, but are no decision to go on. */
  queued: string[]
  /** Who has been told to go on since. */
  goneOn: string[]
}

export interface Observed extends Spender {
  /** Undefined if neither DSH nor herdr can say. */
  isRunning: boolean | undefined
  /** It has made a request since the last look. A log has a turn's prompt before its first request. */
  hasSpentMore: boolean
}

export interface Situation {
  now: number
  limits: Record<LimitScope, Limit>
  stops: boolean
  /** The day by its local midnight, and what it has cost. */
  today: { from: number; cost: Cost }
  spenders: Observed[]
  queued: string[]
  marks: Record<string, Mark>
  records: LimitRecord[]
}

/** Something to record, and whether its spender is to be stopped. */
export type Step = Omit<LimitRecord, 'id'> & { stops: boolean }

/** The amounts of a limit that have been spent, on top of `before`. */
function reached(limit: Limit, spent: Money, before: Money = {}): Money | undefined {
  const earlier = (sign: string): number =>
    Object.entries(before).find(([other]) => currencyOf(other) === currencyOf(sign))?.[1] ?? 0
  const parts = Object.entries(spent).flatMap(([sign, amount]) => {
    const allowed = limitFor(limit, sign)
    // A currency that was under its limit has no second allowance to start on.
    const start = allowed !== undefined && earlier(sign) >= allowed ? earlier(sign) : 0
    return allowed !== undefined && amount - start >= allowed - 1e-9 ? [[sign, allowed] as const] : []
  })
  return parts.length > 0 ? Object.fromEntries(parts) : undefined
}

function isUncounted(limit: Limit, { money, unpricedRequests }: Cost): boolean {
  if (Object.keys(limit).length === 0) return false
  return unpricedRequests > 0 || Object.keys(money).some((sign) => money[sign]! > 0 && !limitFor(limit, sign))
}

function named({ id, key, title, runsIn }: Spender): LimitRecord['spender'] {
  return { id, key, title, runsIn }
}

/** One limit, over one session or one day. */
function judge(
  { now, limits, stops, queued, records }: Situation,
  scope: LimitScope,
  spent: Cost,
  spenders: Observed[],
  earlier: Mark | undefined,
): { mark: Mark | undefined; steps: Step[] } {
  const limit = reached(limits[scope], spent.money)
  // A limit that has been raised above the spending holds nothing back.
  if (!limit) return { mark: undefined, steps: [] }
  const step = { at: now, scope, limit, spent, outcome: 'reached' } as const
  const stopsOf = (some: Observed[]): Step[] =>
    stops ? some.map((spender) => ({ ...step, spender: named(spender), stops: true })) : []
  const atWork = spenders.filter(({ isRunning, hasSpentMore }) => isRunning ?? hasSpentMore)

  if (!earlier || reached(limits[scope], spent.money, earlier.spent)) {
    const steps = stopsOf(atWork)
    if (steps.length === 0)
      steps.push({ ...step, spender: scope === 'session' ? named(spenders[0]!) : undefined, stops: false })
    return { mark: { at: now, spent: spent.money, queued, goneOn: [] }, steps }
  }

  const lastRecordOf = (id: string): LimitRecord | undefined =>
    records.findLast(({ at, spender, outcome }) => at >= earlier.at && spender?.id === id && outcome !== 'uncounted')
  const goesOn = ({ id, promptedAt = 0 }: Observed): boolean =>
    promptedAt > (lastRecordOf(id)?.at ?? (earlier.queued.includes(id) ? Infinity : earlier.at))
  const goneOn = [...new Set([...earlier.goneOn, ...spenders.filter(goesOn).map(({ id }) => id)])]
  // A subagent's end, a job's end, a goal or a schedule starts a turn that nobody asked for.
  const restarted = atWork.filter(({ id, hasSpentMore }) => hasSpentMore && !goneOn.includes(id))
  return { mark: { ...earlier, goneOn }, steps: stopsOf(restarted) }
}

/** What the limits call for now, and the marks to keep. */
export function decide(situation: Situation): { marks: Record<string, Mark>; steps: Step[] } {
  const { now, limits, today, spenders, records } = situation
  const day = `day ${today.from}`
  const marks = Object.fromEntries(Object.entries(situation.marks).filter(([name]) => !name.startsWith('day ')))
  const steps: Step[] = []
  const apply = (name: string, scope: LimitScope, spent: Cost, among: Observed[]): void => {
    const { mark, steps: called } = judge(situation, scope, spent, among, situation.marks[name])
    if (mark) marks[name] = mark
    else delete marks[name]
    // Both limits can be reached by one request, which is one stop.
    steps.push(...called.filter(({ spender }) => !spender || steps.every((other) => other.spender?.id !== spender.id)))
  }
  apply(day, 'day', today.cost, spenders)
  for (const spender of spenders) apply(`session ${spender.id}`, 'session', spender.cost, [spender])

  for (const spender of spenders) {
    const scope = (['session', 'day'] as const).find((name) => isUncounted(limits[name], spender.cost))
    const isTold = records.some((record) => record.outcome === 'uncounted' && record.spender?.id === spender.id)
    if (!scope || isTold) continue
    const about = { spender: named(spender), limit: limits[scope], spent: spender.cost }
    steps.push({ at: now, scope, outcome: 'uncounted', ...about, stops: false })
  }
  return { marks, steps }
}

/**
 * The records, once a stop has ended. A stop is tried again at each request, but a try that stops nothing is news only
 * once for each mark.
 */
export function withEnding(
  { marks, records }: Pick<Situation, 'marks' | 'records'>,
  ended: LimitRecord,
): LimitRecord[] {
  const { id, scope, outcome, spender } = ended
  const name = Object.keys(marks).find((key) =>
    scope === 'day' ? key.startsWith('day ') : key === `session ${spender?.id}`,
  )
  const previous = records.findLast((other) => other.id !== id && other.spender?.id === spender?.id)
  const isRepeat =
    ended.at > (marks[name ?? '']?.at ?? Infinity) &&
    (outcome === 'reached' || (outcome === 'not-stopped' && previous?.outcome === outcome))
  return records.flatMap((other) => (other.id !== id ? other : isRepeat ? [] : ended))
}
