/** The day from which the latest row of our table of DeepSeek's prices holds. */
export const PRICES_DATE = '2026-09-10'

/** Amounts by the sign of their currency. Nothing is ever converted, so two currencies are never added. */
export type Money = Record<string, number>

/** An estimate of what some requests cost. */
export interface Cost {
  /** Of the requests that have a price. Empty if none has. */
  money: Money
  /** What `money` leaves out. */
  unpricedRequests: number
  unpricedTokens: number
}

/** A session's own requests, and those of its subagents at any depth. */
export interface SessionCost {
  total: Cost
  own: Cost
  subagents: Cost
}

export function noCost(): Cost {
  return { money: {}, unpricedRequests: 0, unpricedTokens: 0 }
}

export function addCost(sum: Cost, { money, unpricedRequests, unpricedTokens }: Cost): Cost {
  for (const sign in money) sum.money[sign] = (sum.money[sign] ?? 0) + money[sign]!
  sum.unpricedRequests += unpricedRequests
  sum.unpricedTokens += unpricedTokens
  return sum
}

export function sumCosts(costs: Cost[]): Cost {
  return costs.reduce(addCost, noCost())
}

export function isPriced(cost: Cost | null | undefined): cost is Cost {
  return Object.keys(cost?.money ?? {}).length > 0
}

/** For sorting, the cheapest first. Amounts are compared only within a currency, and the currencies by their signs. */
export function compareCosts(a: Cost, b: Cost): number {
  for (const sign of Object.keys({ ...a.money, ...b.money }).toSorted()) {
    const difference = (a.money[sign] ?? -1) - (b.money[sign] ?? -1)
    if (difference !== 0) return difference
  }
  return 0
}

export type Decimals = 2 | 4

/** The decimals for a whole column, so that its points line up and its small amounts still differ. */
export function decimalsFor(costs: (Cost | undefined)[]): Decimals {
  return costs.some((cost) => Object.values(cost?.money ?? {}).some((amount) => amount > 0 && amount < 0.1)) ? 4 : 2
}

const formats = new Map<Decimals, Intl.NumberFormat>()

/** English and Chinese write numbers alike. What is not free never shows as zero. */
export function moneyText(
  amount: number,
  sign: string,
  decimals: Decimals = amount > 0 && amount < 0.01 ? 4 : 2,
): string {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals }
  if (!formats.has(decimals)) formats.set(decimals, new Intl.NumberFormat('en', digits))
  const least = 10 ** -decimals
  const isTiny = amount > 0 && amount < least / 2
  return `${isTiny ? '<' : ''}${sign}${formats.get(decimals)!.format(isTiny ? least : amount)}`
}

/** Such as `$0.07`, `$1.20 + ¥3.00`, or `≥ $0.07` where some requests have no price. Empty if none has. */
export function costText(cost: Cost | null | undefined, decimals?: Decimals): string {
  if (!isPriced(cost)) return ''
  const isFloor = cost.unpricedRequests > 0
  const amounts = Object.keys(cost.money)
    .toSorted()
    .map((sign) => moneyText(cost.money[sign]!, sign, decimals))
    // "At least less than" says nothing.
    .map((text) => (isFloor && text.startsWith('<') ? `${text.slice(1, -1)}0` : text))
  return `${isFloor ? '≥ ' : ''}${amounts.join(' + ')}`
}

/** A cost as the command line and the tools give it. */
export interface CostJson {
  text: string
  amounts: { currency: string; amount: number }[]
  unpricedRequests: number
  estimate: true
  pricesDate: string
}

export function costJson(cost: Cost): CostJson {
  const { money, unpricedRequests } = cost
  const amounts = Object.entries(money).map(([currency, amount]) => ({ currency, amount: rounded(amount) }))
  return { text: costText(cost), amounts, unpricedRequests, estimate: true, pricesDate: PRICES_DATE }
}

/** Without the noise that adding leaves in the last digits. */
export function rounded(amount: number): number {
  return Number(amount.toPrecision(12))
}
