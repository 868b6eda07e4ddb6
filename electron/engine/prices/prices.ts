import { addCost, noCost, type Cost } from '#shared/cost.ts'
import { currencyOf, parsePrices, type Price, type PriceSettings } from '#shared/prices.ts'
import { promptTokens, totalTokens } from '#shared/usage.ts'
import type { Tokens } from '../log/events/event.ts'
import { deepSeekPrice, isDeepSeek } from './deepseek.ts'
import { OtherProviders } from './other-providers.ts'

/** One request, or several that have the same price. */
export interface Bill extends Tokens {
  time: number | undefined
  provider: string | undefined
  model: string | undefined
  /** One, unless it says. */
  requests?: number
}

export type Pricer = (bill: Bill) => Cost

let others: Promise<OtherProviders> | undefined

function amountOf({ inputTokens, cachedTokens, outputTokens, cacheWriteTokens }: Tokens, price: Price): number {
  const written = cacheWriteTokens * price.cacheWrite
  const uncached = (inputTokens - cacheWriteTokens) * price.input
  return (uncached + written + cachedTokens * price.cached + outputTokens * price.output) / 1e6
}

/**
 * What prices these bills, and any others of the same models and providers. The first that has a price counts: the
 * user's own, our table of DeepSeek's, what the agent logged, the provider's list price.
 */
export async function pricerFor(bills: Bill[], { prices, currency }: PriceSettings): Promise<Pricer> {
  const own = parsePrices(prices)
  const isYuan = currencyOf(currency) === '¥'
  const dollar = currencyOf(currency) === '$' ? currency : '$'
  const needsLibrary = ({ provider, model, loggedDollars }: Bill): boolean =>
    provider !== undefined && !isDeepSeek(provider) && !own.has(model) && loggedDollars === undefined
  const library = bills.some(needsLibrary) ? await (others ??= OtherProviders.load()) : undefined

  return (bill) => {
    const { time, provider, model = '', loggedDollars, requests = 1 } = bill
    const paid = (sign: string, amount: number): Cost => ({ ...noCost(), money: { [sign]: amount } })
    const mine = own.get(model)
    if (mine) return paid(currency, amountOf(bill, mine))
    const isOfDeepSeek = isDeepSeek(provider)
    const dated = isOfDeepSeek && time ? deepSeekPrice(model, time, isYuan ? 'yuan' : 'dollars') : undefined
    if (dated) return paid(isYuan ? currency : dollar, amountOf(bill, dated))
    if (loggedDollars !== undefined) return paid(dollar, loggedDollars)
    const listed =
      provider && !isOfDeepSeek && library?.price(provider, model, time || Date.now(), promptTokens(bill) / requests)
    if (listed) return paid(dollar, amountOf(bill, listed))
    // A request that failed before it used anything is free at any price.
    return { money: {}, unpricedRequests: totalTokens(bill) > 0 ? requests : 0, unpricedTokens: totalTokens(bill) }
  }
}

/** What some requests cost, each at its own time and provider. */
export async function costOf(bills: Bill[], settings: PriceSettings): Promise<Cost> {
  const price = await pricerFor(bills, settings)
  return bills.reduce((sum, bill) => addCost(sum, price(bill)), noCost())
}
