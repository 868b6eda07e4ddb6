import type { Concern } from '#shared/concerns.ts'
import type { PriceSettings } from '#shared/prices.ts'
import { costOf } from '../../prices/prices.ts'

/** Gives a broken cache what it cost: its tokens at the full price, less their price from the cache. */
export async function withExtraCost(concern: Concern, settings: PriceSettings): Promise<Concern> {
  if (concern.kind !== 'cache-break') return concern
  const nothing = { inputTokens: 0, cachedTokens: 0, cacheWriteTokens: 0, outputTokens: 0 }
  const [paid, cached] = await Promise.all([
    costOf(
      concern.misses.map(({ tokens, written, ...at }) => ({
        ...nothing,
        ...at,
        inputTokens: tokens,
        cacheWriteTokens: written,
      })),
      settings,
    ),
    costOf(
      concern.misses.map(({ tokens, ...at }) => ({ ...nothing, ...at, cachedTokens: tokens })),
      settings,
    ),
  ])
  for (const sign in cached.money) paid.money[sign] = Math.max(0, paid.money[sign]! - cached.money[sign]!)
  return { ...concern, extraCost: paid }
}
