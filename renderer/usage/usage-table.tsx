import type { SortingState } from '@tanstack/react-table'
import type { TFunction } from 'i18next'
import { ChevronDown, ChevronRight } from 'lucide-react'
import { useMemo, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { compareCosts, costText, decimalsFor, isPriced, type Decimals } from '#shared/cost.ts'
import { totalTokens, withChildren, type UsageQuery, type UsageRow } from '#shared/usage.ts'
import { day } from '../locales/format.ts'
import { CostText } from '../ui/cost.tsx'
import { columnsFor, DataTable, type Columns } from '../ui/data-table.tsx'
import { periodOfDay } from '../ui/periods.ts'
import { useKept } from '../window/kept.ts'
import { openSession } from '../window/navigation.ts'
import { useUsage } from './store.ts'
import styles from './usage.module.css'

type By = UsageQuery['by']

function nameOf({ key, session }: UsageRow, by: By, t: TFunction): string {
  if (session) return session.title ?? t('untitled')
  return by === 'day' ? day(key) : key || t(by === 'project' ? 'list.noProject' : 'usage.noModel')
}

/** A day or a project leads to its sessions, and a session opens. */
function open({ key, session }: UsageRow, by: By): void {
  if (session) openSession(session.key)
  else if (by === 'day') useUsage.setState({ by: 'session', period: periodOfDay(key) })
  else if (by === 'project' && key !== '') useUsage.setState({ by: 'session', project: key })
}

/** In a narrow table the figures give way, so that the names can still be read. */
const SHOWN_FROM_PX = {
  total: undefined,
  outputTokens: 640,
  inputTokens: 880,
  cachedTokens: 880,
  subagents: 880,
} as const

function columnsOf(t: TFunction, by: By, decimals: Decimals, costChars: number): Columns<UsageRow> {
  const column = columnsFor<UsageRow>()
  const count = (id: keyof typeof SHOWN_FROM_PX) =>
    column.accessor((row) => (id === 'subagents' || id === 'total' ? totalTokens(row[id]) : row.total[id]), {
      id,
      header: t(`usage.${id}`),
      cell: ({ getValue }) => (
        <span className={id === 'subagents' ? 'dim' : undefined}>
          {getValue() > 0 ? getValue().toLocaleString() : '–'}
        </span>
      ),
      meta: { width: 100, numeric: true, shownFromPx: SHOWN_FROM_PX[id] },
    })
  const cost = column.accessor(({ total }) => total.cost, {
    id: 'cost',
    header: t('usage.cost'),
    sortFn: (a, b) => compareCosts(a.original.total.cost, b.original.total.cost),
    sortDescFirst: true,
    cell: ({ getValue }) =>
      isPriced(getValue()) ? (
        <CostText cost={getValue()} decimals={decimals} />
      ) : (
        <span className="dim">{t('usage.noPrice')}</span>
      ),
    meta: { width: Math.max(92, 24 + 8 * costChars), numeric: true },
  })
  return [
    column.accessor((row) => (by === 'day' ? row.key : nameOf(row, by, t)), {
      id: 'name',
      header: t(`usage.by.${by}`),
      cell: ({ row }) => (
        <div className={styles.name} style={{ paddingLeft: 20 * row.depth }}>
          {by === 'session' && (
            <span className={styles.twisty}>
              {row.getCanExpand() && (row.getIsExpanded() ? <ChevronDown /> : <ChevronRight />)}
            </span>
          )}
          <span className="clip">{nameOf(row.original, by, t)}</span>
          {row.getCanExpand() && <span className="dim">{t('counts.subagents', { count: row.subRows.length })}</span>}
        </div>
      ),
    }),
    ...(['inputTokens', 'cachedTokens', 'outputTokens', 'total', 'subagents'] as const).map(count),
    cost,
  ]
}

export function UsageTable({ rows, by }: { rows: UsageRow[]; by: By }): ReactNode {
  const { t } = useTranslation()
  const [sorting, setSorting] = useKept<SortingState>(`${by} sorting`, [])
  const [picked, setPicked] = useKept<string | undefined>(`${by} picked`, undefined)
  const costs = useMemo(() => withChildren(rows).map(({ total }) => total.cost), [rows])
  const decimals = decimalsFor(costs)
  const costChars = useMemo(
    () => costs.reduce((most, cost) => Math.max(most, costText(cost, decimals).length), 0),
    [costs, decimals],
  )
  const columns = useMemo(() => columnsOf(t, by, decimals, costChars), [t, by, decimals, costChars])
  const idOf = ({ key, session }: UsageRow): string => session?.key ?? `${by} ${key}`
  return (
    <DataTable
      name={by}
      label={t('usage.table')}
      columns={columns}
      rows={rows}
      idOf={idOf}
      childrenOf={by === 'session' ? ({ children }) => children : undefined}
      rowHeight={32}
      sorting={sorting}
      onSort={setSorting}
      isSelected={(row) => idOf(row) === picked}
      onPick={(row) => setPicked(idOf(row))}
      onOpen={(row) => open(row, by)}
    />
  )
}
