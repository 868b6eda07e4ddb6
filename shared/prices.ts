import type { Usage } from './usage.ts'

/** For a million tokens of each kind. */
export type Price = Record<keyof Usage, number>

const AMOUNT = String.raw`(\d{1,9}(?:\.\d{0,12})?|\.\d{1,12})`

/** One model's prices, as the settings hold them: `model = uncached, cached, output`. */
export const PRICE_LINE = new RegExp(String.raw`^(\S(?:.*\S)?) *= *${AMOUNT} *, *${AMOUNT} *, *${AMOUNT}$`)

/** The model and its three amounts, as they were typed. */
export function priceParts(line: string): string[] {
  return PRICE_LINE.exec(line)?.slice(1) ?? []
}

export function parsePrices(lines: string[]): Map<string | undefined, Price> {
  return new Map(
    lines.map(priceParts).flatMap(([model, input, cached, output]) => {
      const price = { inputTokens: Number(input), cachedTokens: Number(cached), outputTokens: Number(output) }
      return model === undefined ? [] : [[model, price]]
    }),
  )
}

export function costOf({ inputTokens, cachedTokens, outputTokens }: Usage, price: Price): number {
  return (inputTokens * price.inputTokens + cachedTokens * price.cachedTokens + outputTokens * price.outputTokens) / 1e6
}
