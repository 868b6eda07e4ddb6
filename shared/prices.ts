/** For a million tokens of each kind. */
export interface Price {
  input: number
  cached: number
  output: number
  cacheWrite: number
}

/** The settings that a cost depends on. */
export interface PriceSettings {
  prices: string[]
  currency: string
}

const AMOUNT = String.raw`(\d{1,9}(?:\.\d{0,12})?|\.\d{1,12})`

/**
 * One model's prices, as the settings hold them: `model = uncached, cached, output`, and perhaps `, write 3.75`. Without
 * that word, `1,000` among three prices would pass for two of four.
 */
export const PRICE_LINE = new RegExp(
  String.raw`^(\S(?:.*\S)?) *= *${AMOUNT} *, *${AMOUNT} *, *${AMOUNT}(?: *, *write +${AMOUNT})?$`,
)

/** The model and its four amounts, as they were typed. */
export function priceParts(line: string): string[] {
  return Array.from(PRICE_LINE.exec(line)?.slice(1) ?? [], (part: string | undefined) => part ?? '')
}

export function parsePrices(lines: string[]): Map<string | undefined, Price> {
  return new Map(
    lines.map(priceParts).flatMap(([model, input, cached, output, cacheWrite]) => {
      const price = {
        input: Number(input),
        cached: Number(cached),
        output: Number(output),
        cacheWrite: Number(cacheWrite || input),
      }
      return model === undefined ? [] : [[model, price]]
    }),
  )
}

/** The sizes of a prompt above which some provider charges more for the whole request. A test holds them to the library's. */
export const PRICE_STEPS = [100_000, 128_000, 199_999, 200_000, 256_000, 272_000, 512_000]

/** Requests to one model at one time have the same price if this is the same. */
export function priceStepOf(promptTokens: number): number {
  return PRICE_STEPS.findLastIndex((step) => promptTokens > step) + 1
}

/** One sign for all the ways of writing dollars, and one for yuan. */
export function currencyOf(sign: string): string {
  if (/^(?:\$|US\$|USD|美元) ?$/i.test(sign)) return '$'
  return /^(?:[¥￥元]|CN[¥￥Y]|RMB|人民币) ?$/i.test(sign) ? '¥' : sign.trim().toUpperCase()
}
