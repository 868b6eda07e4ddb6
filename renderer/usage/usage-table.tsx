import type { SortingState } from '@tanstack/react-table'
import type { TFunction } from 'i18next'
import { ChevronDown, ChevronRight } from 'lucide-react'
import { useMemo, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { totalTokens, type UsageQuery, type UsageRow } from '#shared/usage.ts'
import { day } from '../locales/format.ts'
import { columnsFor, DataTable, type Columns } from '../ui/data-table.tsx'
import { periodOfDay } from '../ui/periods.ts'
import { useKept } from '../window/kept.ts'
import { openSession } from '../window/navigation.ts'
import { costText } from './money.ts'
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

function columnsOf(t: TFunction, by: By, currency: string | undefined): Columns<UsageRow> {
  const column = columnsFor<UsageRow>()
  const count = (id: 'inputTokens' | 'cachedTokens' | 'outputTokens' | 'subagents' | 'total') =>
    column.accessor((row) => (id === 'subagents' || id === 'total' ? totalTokens(row[id]) : row.total[id]), {
      id,
      header: t(`usage.${id}`),
      cell: ({ getValue }) => (
        <span className={id === 'subagents' ? 'dim' : undefined}>
          {getValue() > 0 ? getValue().toLocaleString() : '–'}
        </span>
      ),
      meta: { width: 100, numeric: true, shownFromPx: id === 'subagents' ? 640 : undefined },
    })
  const cost = column.accessor(({ total }) => total.cost ?? 0, {
    id: 'cost',
    header: t('usage.cost'),
    cell: ({ row }) => costText(row.original.total, currency!) || <span className="dim">{t('usage.noPrice')}</span>,
    meta: { width: 92, numeric: true },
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
    ...(currency === undefined ? [] : [cost]),
  ]
}

/** Without a `currency`, nothing has a price. */
export function UsageTable({
  rows,
  by,
  currency,
}: {
  rows: UsageRow[]
  by: By
  currency: string | undefined
}): ReactNode {
  const { t } = useTranslation()
  const [sorting, setSorting] = useKept<SortingState>(`${by} sorting`, [])
  const [picked, setPicked] = useKept<string | undefined>(`${by} picked`, undefined)
  const columns = useMemo(() => columnsOf(t, by, currency), [t, by, currency])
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
