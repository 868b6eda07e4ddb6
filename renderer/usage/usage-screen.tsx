import { ChartColumn, Coins, SearchX } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { costText, isPriced, PRICES_DATE } from '#shared/cost.ts'
import { GROUPINGS, promptTokens, totalTokens, type UsageRow } from '#shared/usage.ts'
import { useCall } from '../engine/queries.ts'
import { compact, joined, percent } from '../locales/format.ts'
import { Bar } from '../ui/bar.tsx'
import { Button } from '../ui/button.tsx'
import { Segments, Select } from '../ui/choices.tsx'
import { DateFilter } from '../ui/dates.tsx'
import { Broken, Empty } from '../ui/empty.tsx'
import { useDates } from '../ui/use-today.ts'
import { Chart } from './chart.tsx'
import { PricesDialog } from './prices-dialog.tsx'
import { useUsage } from './store.ts'
import { UsageTable } from './usage-table.tsx'
import styles from './usage.module.css'

const set = useUsage.setState

export function UsageScreen(): ReactNode {
  const { t } = useTranslation()
  const { by, project, period, measure: wanted, currency: wantedSign } = useUsage()
  const dates = useDates(period)
  const [isPricing, setPricing] = useState(false)
  const settings = useCall('settings', []).data?.values
  const isIndexing = useCall('status', []).data?.waiting !== 0
  const { data, error } = useCall('usage', [{ by, project, ...dates }])
  if (error) return <Broken error={error} />
  if (!data || !settings) return <main />

  const { rows, count, sum, days, projects, models } = data
  const signs = Object.keys(sum.total.cost.money).toSorted()
  const currency = signs.find((sign) => sign === wantedSign) ?? signs[0] ?? ''
  const measure = wanted === 'cost' && signs.length === 0 ? 'tokens' : wanted
  const measures: [string, string][] = [
    ['tokens', t('usage.measures.tokens')],
    ['output', t('usage.measures.output')],
    ...signs.map((sign): [string, string] => [
      `cost${sign}`,
      joined(t('usage.measures.cost'), signs.length > 1 && sign),
    ]),
  ]
  const prices = (
    <Button icon={Coins} isDisabled={models.length === 0} onPress={() => setPricing(true)}>
      {t('usage.prices')}
    </Button>
  )
  return (
    <main className={styles.usage}>
      <Bar title={t('screens.usage')} end={prices}>
        <Segments
          label={t('usage.groupBy')}
          value={by}
          options={GROUPINGS.map((name) => [name, t(`usage.by.${name}`)])}
          onChange={(value) => set({ by: value })}
        />
        <Select
          label={t('failures.project')}
          any={t('failures.anyProject')}
          value={project}
          options={projects.map((path) => [path, path])}
          onChange={(value) => set({ project: value })}
        />
        <DateFilter value={period} onChange={(value) => set({ period: value })} />
      </Bar>
      {count > 0 && (
        <>
          <div className={styles.top}>
            <Totals sum={sum} />
            <Segments
              label={t('usage.measure')}
              value={measure === 'cost' ? `cost${currency}` : measure}
              options={measures}
              onChange={(value) =>
                set(
                  value === 'tokens' || value === 'output'
                    ? { measure: value }
                    : { measure: 'cost', currency: value.slice('cost'.length) },
                )
              }
            />
          </div>
          <Chart days={days} dates={data.dates} measure={measure} currency={currency} />
          <UsageTable key={data.by} rows={rows} by={data.by} />
        </>
      )}
      {count === 0 && (project ?? period.name) && (
        <Empty icon={SearchX} title={t('usage.noMatch')}>
          <Button onPress={() => set({ project: undefined, period: {} })}>{t('clearFilters')}</Button>
        </Empty>
      )}
      {count === 0 && !(project ?? period.name) && <Empty icon={ChartColumn} title={t('usage.none')} />}
      <p className={styles.note}>
        {isIndexing && <span data-tone="unsure">{t('search.indexing')} </span>}
        {count > rows.length && `${t('failures.shown', { shown: rows.length, total: count })} `}
        {t('usage.note')} {t('usage.estimate', { date: PRICES_DATE })}
      </p>
      {isPricing && <PricesDialog models={models} settings={settings} onClose={() => setPricing(false)} />}
    </main>
  )
}

function Totals({ sum: { total, subagents } }: { sum: UsageRow }): ReactNode {
  const { t } = useTranslation()
  const figure = (
    name: 'inputTokens' | 'cachedTokens' | 'outputTokens' | 'subagents',
    value: number,
    note?: string | false,
  ): ReactNode => (
    <div>
      <dt>{joined(t(`usage.${name}`), note)}</dt>
      <dd title={value.toLocaleString()}>{compact(value)}</dd>
    </div>
  )
  return (
    <dl className={styles.totals}>
      {figure('inputTokens', total.inputTokens)}
      {figure(
        'cachedTokens',
        total.cachedTokens,
        total.cachedTokens > 0 && percent(total.cachedTokens, promptTokens(total)),
      )}
      {figure('outputTokens', total.outputTokens)}
      {totalTokens(subagents) > 0 &&
        figure('subagents', totalTokens(subagents), percent(totalTokens(subagents), totalTokens(total)))}
      <div>
        <dt>
          {joined(
            t('usage.cost'),
            total.cost.unpricedRequests > 0 && t('usage.unpriced', { count: total.cost.unpricedRequests }),
          )}
        </dt>
        <dd>{isPriced(total.cost) ? costText(total.cost) : '–'}</dd>
      </div>
    </dl>
  )
}
