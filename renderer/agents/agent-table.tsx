import type { SortingState } from '@tanstack/react-table'
import type { TFunction } from 'i18next'
import { useMemo, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import { compareCosts, decimalsFor, isPriced, noCost, type Cost } from '#shared/cost.ts'
import { useCall } from '../engine/queries.ts'
import { joined, lastPart, when } from '../locales/format.ts'
import { CostText } from '../ui/cost.tsx'
import { columnsFor, DataTable, type Columns } from '../ui/data-table.tsx'
import { useKept } from '../window/kept.ts'
import { showAgent, useNavigation } from '../window/navigation.ts'
import { AgentStatus, ChangeCounts } from './status.tsx'
import { byNeed } from './store.ts'

function columnsOf(t: TFunction, costs: Record<string, Cost> = {}): Columns<AgentRow> {
  const column = columnsFor<AgentRow>()
  const costOf = ({ id }: AgentRow): Cost => costs[id] ?? noCost()
  const decimals = decimalsFor(Object.values(costs))
  const cost = column.accessor(costOf, {
    id: 'cost',
    header: t('usage.cost'),
    sortFn: (a, b) => compareCosts(costOf(a.original), costOf(b.original)),
    sortDescFirst: true,
    cell: ({ row }) => <CostText cost={costOf(row.original)} decimals={decimals} />,
    meta: { width: 84, numeric: true, shownFromPx: 640 },
  })
  return [
    column.accessor('name', { header: t('agents.columns.name') }),
    column.accessor('status', {
      header: t('agents.columns.status'),
      cell: ({ row }) => <AgentStatus agent={row.original} />,
      meta: { width: 96 },
    }),
    column.accessor(({ kind, model }) => joined(kind, model), {
      id: 'kind',
      header: t('agents.new.kind'),
      meta: { width: 80, shownFromPx: 640 },
    }),
    column.accessor(({ machine, project = '' }) => joined(machine, lastPart(project)), {
      id: 'folder',
      header: t('agents.task.folder'),
      meta: { shownFromPx: 640 },
    }),
    column.accessor(({ changes }) => changes?.files ?? 0, {
      id: 'changes',
      header: t('agents.task.changes'),
      cell: ({ row }) => <ChangeCounts agent={row.original} />,
      meta: { width: 110, numeric: true, shownFromPx: 480 },
    }),
    ...(Object.values(costs).some(isPriced) ? [cost] : []),
    column.accessor(({ createdAt }) => createdAt ?? 0, {
      id: 'started',
      header: t('agents.columns.started'),
      cell: ({ row }) => when(row.original.createdAt),
      meta: { width: 64, numeric: true, shownFromPx: 480 },
    }),
  ]
}

export function AgentTable({ agents }: { agents: AgentRow[] }): ReactNode {
  const { t } = useTranslation()
  const selected = useNavigation(({ place }) => place.agent)
  const [sorting, setSorting] = useKept<SortingState>('sorting', [])
  const { data: costs } = useCall('taskCosts', [agents.map(({ id }) => id)])
  return (
    <DataTable
      name="table"
      label={t('agents.layouts.table')}
      columns={useMemo(() => columnsOf(t, costs), [t, costs])}
      rows={useMemo(() => byNeed(agents), [agents])}
      idOf={({ id }) => id}
      sorting={sorting}
      onSort={setSorting}
      rowHeight={36}
      isSelected={({ id }) => id === selected}
      onPick={({ id }) => showAgent(id)}
      onOpen={({ id }) => showAgent(id)}
    />
  )
}
