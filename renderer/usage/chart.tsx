import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { moneyText } from '#shared/cost.ts'
import type { Dates } from '#shared/library.ts'
import type { Spend, UsageRow } from '#shared/usage.ts'
import { compact, day, joined } from '../locales/format.ts'
import { calendarOf } from './calendar.ts'
import styles from './chart.module.css'
import type { Measure } from './store.ts'

const LABELS = 7

/** From the bottom of a column up. */
const LAYERS = {
  tokens: ['cachedTokens', 'inputTokens', 'outputTokens'],
  output: ['outputTokens'],
  cost: ['cost'],
} as const satisfies Record<Measure, (keyof Spend)[]>

/** The next round number: 1 to 6 or 8, with any number of zeros. Half of each is round too. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value))
  return [1, 2, 3, 4, 5, 6, 8, 10].find((step) => step * unit >= value)! * unit
}

/** A column for each day. The table holds the same figures for a screen reader. */
export function Chart({
  days,
  dates,
  measure,
  currency,
}: {
  days: UsageRow[]
  dates: Dates
  measure: Measure
  /** Costs are drawn in one currency at a time. */
  currency: string
}): ReactNode {
  const { t } = useTranslation()
  const layers: readonly (keyof Spend)[] = LAYERS[measure]
  const byDay = new Map(days.map(({ key, total }) => [key, { ...total, cost: total.cost.money[currency] }]))
  const drawn = calendarOf([...byDay.keys()], dates)
  const calendar = drawn.days.map((key) => ({ key, spend: byDay.get(key) }))
  const heights = calendar.map(({ spend }) => layers.reduce((sum, layer) => sum + (spend?.[layer] ?? 0), 0))
  const top = roundUp(Math.max(...heights) || 2)
  const format = (value: number): string =>
    measure === 'cost' ? moneyText(value, currency, top < 0.1 ? 4 : 2) : compact(value)
  const labelEvery = Math.ceil(calendar.length / LABELS)
  return (
    <figure className={styles.chart} aria-label={t('usage.chart')}>
      <div className={styles.scale} aria-hidden>
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{format(value)}</span>
        ))}
      </div>
      <div className={styles.columns}>
        {calendar.map(({ key, spend }, index) => (
          <div
            key={key}
            role={spend && 'img'}
            title={joined(
              day(key),
              ...layers.map((layer) => spend && `${t(`usage.${layer}`)} ${format(spend[layer] ?? 0)}`),
            )}
          >
            {layers.map((layer) => (
              <span key={layer} data-layer={layer} style={{ height: `${(100 * (spend?.[layer] ?? 0)) / top}%` }} />
            ))}
            {(calendar.length - 1 - index) % labelEvery === 0 && <time aria-hidden>{day(key, false)}</time>}
          </div>
        ))}
      </div>
      <figcaption>
        {layers.map((layer) => (
          <span key={layer}>
            <span data-layer={layer} />
            {t(`usage.${layer}`)}
          </span>
        ))}
        {drawn.isCut && <span>{t('usage.chartFrom', { day: day(drawn.days[0]!) })}</span>}
      </figcaption>
    </figure>
  )
}
