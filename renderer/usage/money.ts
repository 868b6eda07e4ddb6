import i18next from 'i18next'
import type { Spend } from '#shared/usage.ts'

export function money(amount: number, currency: string): string {
  const digits = amount > 0 && amount < 0.1 ? 4 : 2
  return (
    currency + amount.toLocaleString(i18next.language, { minimumFractionDigits: digits, maximumFractionDigits: digits })
  )
}

/** Where some of the tokens have no price, the cost is only a floor. */
export function costText({ cost, unpricedTokens }: Spend, currency: string): string {
  return cost === undefined ? '' : `${unpricedTokens > 0 ? '≥ ' : ''}${money(cost, currency)}`
}
