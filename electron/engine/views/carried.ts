import { noCost, type Cost, type Money } from '#shared/cost.ts'
import type { Carried, CarriedItem } from '#shared/explain.ts'
import type { PriceSettings } from '#shared/prices.ts'
import { partitionPoint } from '#shared/sorted.ts'
import { promptTokens } from '#shared/usage.ts'
import type { Log } from '../log/log.ts'
import { onBranch } from '../log/model/branches.ts'
import type { Charge } from '../log/model/charges.ts'
import type { Session } from '../log/model/session.ts'
import { costOf } from '../prices/prices.ts'
import { measure, setUpAt, sumOf } from './context-size.ts'
import { placesOf, type MessagePlace } from './model-saw.ts'

/** Every request is given the whole context again, so a thing in it is paid for as often as it is carried. */

const TOOLS = 500

/** `carried` is its size in each request, added up. */
type Item = Omit<CarriedItem, 'cost'>

/** Counts the session's own requests between two lines. With a message, only those on a branch that has it. */
function requestCounter(session: Session): (from: number, to: number, message?: MessagePlace) => number {
  // One that failed before the model read it reports no size, and is not charged.
  const own = session.requests.spans.filter(
    ({ rowId, failed, contextTokens }) => rowId >= session.lineage.ownFrom && (!failed || contextTokens !== undefined),
  )
  const branches = [...Map.groupBy(own, ({ position }) => onBranch(session, position))]
  return (from, to, message) => {
    let count = 0
    for (const [has, spans] of branches) {
      const upTo = (line: number): number => partitionPoint(spans, ({ position }) => position <= line)
      if (!message || has(message)) count += upTo(to) - upTo(from)
    }
    return count
  }
}

/** Every message that was ever in the context, and the line at which something took its place. */
function staysOf({ surface }: Session): (MessagePlace & { until: number })[] {
  return [
    ...surface.replacements.flatMap(({ removed, position }) =>
      placesOf(removed).map((place) => ({ ...place, until: position })),
    ),
    ...placesOf(surface).map((place) => ({ ...place, until: Infinity })),
  ]
}

/**
 * Shares out what the prompts cost. A thing is sent uncached once, and comes from the cache after that, which can be
 * fifty times cheaper. What was uncached beyond that, as after a break of the cache, falls on all that was carried.
 */
async function sharesOf(
  charges: Charge[],
  items: Item[],
  settings: PriceSettings,
): Promise<{ prompts: Cost; costOfItem: (item: Item) => Cost }> {
  const bills = charges.map((charge) => ({ ...charge, outputTokens: 0, loggedDollars: undefined }))
  const allCached = bills.map((bill) => ({
    ...bill,
    inputTokens: 0,
    cacheWriteTokens: 0,
    cachedTokens: promptTokens(bill),
  }))
  const [prompts, ifCached] = await Promise.all([costOf(bills, settings), costOf(allCached, settings)])
  const carried = items.reduce((sum, item) => sum + item.carried, 0)
  const once = sumOf(items)
  const reported = bills.reduce((sum, bill) => sum + promptTokens(bill), 0)
  const uncached = bills.reduce((sum, bill) => sum + bill.inputTokens, 0)
  const firstTimes = Math.min(1, (once / carried) * (reported / uncached)) || 0
  const costOfItem = (item: Item): Cost => {
    const money: Money = {}
    for (const [sign, paid] of Object.entries(prompts.money)) {
      const forFirstTimes = Math.max(0, paid - ifCached.money[sign]!) * firstTimes
      money[sign] = (forFirstTimes * item.tokens) / once + ((paid - forFirstTimes) * item.carried) / carried
    }
    return { ...noCost(), money, unpricedRequests: prompts.unpricedRequests }
  }
  return { prompts, costOfItem }
}

/** What the session's own requests carried, with the largest `count` of those things. */
export async function carriedBy(log: Log, count: number, settings: PriceSettings): Promise<Carried> {
  const { session } = log
  const requestsIn = requestCounter(session)
  const tools = new Map<string, Carried['tools'][number]>()
  const setUp = new Map<'system' | 'tools', Item>()
  const carry = (role: 'system' | 'tools', position: number, tokens: number, requests: number): void => {
    const item = setUp.get(role) ?? {
      role,
      position,
      rowId: undefined,
      source: undefined,
      preview: '',
      tokens,
      requests: 0,
      carried: 0,
    }
    setUp.set(role, {
      ...item,
      position,
      tokens,
      requests: item.requests + requests,
      carried: item.carried + tokens * requests,
    })
  }
  const { headers } = session.surface
  for (const [index, position] of headers.entries()) {
    const requests = requestsIn(position - 1, (headers[index + 1] ?? Infinity) - 1)
    if (requests === 0) continue
    const { system, tools: offered } = setUpAt(log, position)
    if (system) carry('system', position, system.tokens, requests)
    carry('tools', position, sumOf(offered), requests)
    for (const { name, tokens } of offered)
      tools.set(name, { name, tokens, carried: (tools.get(name)?.carried ?? 0) + tokens * requests, calls: 0 })
  }
  for (const row of session.rows.slice(session.lineage.ownFrom)) {
    const called = row.kind === 'call' ? tools.get(row.tool) : undefined
    if (called) called.calls++
  }

  const stays = staysOf(session)
    .map((stay) => ({ ...stay, requests: requestsIn(stay.position, stay.until, stay) }))
    .filter(({ requests }) => requests > 0)
  const messages = (await measure(log, stays)).map((message, index): Item => {
    const { requests } = stays[index]!
    return { ...message, requests, carried: message.tokens * requests }
  })
  const items = [...setUp.values(), ...messages]
    .filter(({ carried }) => carried > 0)
    .toSorted((a, b) => b.carried - a.carried)
  const byPart = { system: 0, tools: 0, injected: 0, summary: 0, user: 0, assistant: 0, tool: 0 }
  for (const { role, carried } of items) byPart[role] += carried
  const { prompts, costOfItem } = await sharesOf(session.charges, items, settings)
  const unused = [...tools.values()].filter(({ calls }) => calls === 0)
  const definitions = setUp.get('tools')
  return {
    requests: requestsIn(-1, Infinity),
    reportedTokens: promptTokens(session.totals),
    cost: prompts,
    byPart,
    items: items.slice(0, count).map((item) => ({ ...item, cost: costOfItem(item) })),
    itemCount: items.length,
    tools: [...tools.values()].toSorted((a, b) => b.carried - a.carried).slice(0, TOOLS),
    unusedCost:
      definitions && unused.length > 0
        ? costOfItem({
            ...definitions,
            tokens: Math.min(definitions.tokens, sumOf(unused)),
            carried: unused.reduce((sum, tool) => sum + tool.carried, 0),
          })
        : noCost(),
  }
}
