import type * as Library from '@pydantic/genai-prices'
import type { Price } from '#shared/prices.ts'

/** Agents' names for providers that the library knows by another. */
const ALIASES = new Map([
  ['amazon-bedrock', 'aws'],
  ['azure-openai-responses', 'azure'],
  ['bedrock', 'aws'],
  ['vertex', 'google'],
  ['google-vertex', 'google'],
  ['moonshot', 'moonshotai'],
  ['openai-codex', 'openai'],
  ['togetherai', 'together'],
  ['fireworks-ai', 'fireworks'],
  ['xai', 'x-ai'],
])

const DAY_MS = 86_400_000

/** Every provider's list prices but DeepSeek's, in dollars, from the data that is bundled with the library. */
export class OtherProviders {
  readonly #library: typeof Library
  /** Asking the library takes a hundred times as long as the arithmetic. Its prices change only at midnight, UTC. */
  readonly #known = new Map<string, Library.ModelPrice | undefined>()

  private constructor(library: typeof Library) {
    this.#library = library
  }

  /** It is a megabyte of code, which most users never need. */
  static async load(): Promise<OtherProviders> {
    return new OtherProviders(await import('@pydantic/genai-prices'))
  }

  price(provider: string, model: string, time: number, promptTokens: number): Price | undefined {
    const key = `${provider}\n${model}\n${Math.floor(time / DAY_MS)}`
    if (!this.#known.has(key)) this.#known.set(key, this.#find(provider, model, time))
    const prices = this.#known.get(key)
    const rate = (name: string): number | undefined => {
      const price = prices?.[`${name}_mtok`]
      if (typeof price !== 'object') return price
      return price.tiers.findLast(({ start }) => promptTokens > start)?.price ?? price.base
    }
    const input = rate('input')
    if (input === undefined) return undefined
    return {
      input,
      cached: rate('cache_read') ?? input,
      output: rate('output') ?? 0,
      cacheWrite: rate('cache_write') ?? input,
    }
  }

  #find(provider: string, model: string, time: number): Library.ModelPrice | undefined {
    const { calcPrice, findProvider } = this.#library
    const providerId = ALIASES.get(provider) ?? provider
    const found = calcPrice({}, model, { providerId, timestamp: new Date(time) })
    // The library takes `my-openai-proxy` for OpenAI, and gives DeepSeek's prices to some who resell its models.
    if (found?.provider.id !== providerId) return undefined
    if (findProvider({ providerId: 'deepseek' })?.models.includes(found.model)) return undefined
    // This is how it says that a model is free.
    return Object.keys(found.model_price).length === 0 ? { input_mtok: 0 } : found.model_price
  }
}
