import type { SortingState } from '@tanstack/react-table'
import type { TFunction } from 'i18next'
import { useMemo, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import { compareCosts, decimalsFor, isPriced, noCost, type Cost } from '#shared/cost.ts'
import { useCall } from '../engine/queries.ts'
import { duration, joined, lastPart, when } from '../locales/format.ts'
import { CostText } from '../ui/cost.tsx'
import { columnsFor, DataTable, type Columns } from '../ui/data-table.tsx'
import { useKept } from '../window/kept.ts'
import { showAgent, useNavigation } from '../window/navigation.ts'
import styles from './agent-table.module.css'
import { CheckWord, MergeWord, useWarnings } from './evidence-words.tsx'
import { useEvidence } from './evidence.ts'
import { AgentStatus, ChangeCounts } from './status.tsx'
import { byNeed } from './store.ts'

function placeOf({ machine, project = '' }: AgentRow): string {
  return joined(machine, lastPart(project))
}

function Name({ agent }: { agent: AgentRow }): ReactNode {
  const { name, kind, model } = agent
  return (
    <>
      <p className="clip" title={name}>
        {name}
      </p>
      <p className={`dim clip ${styles.narrow}`}>{joined(kind, model, placeOf(agent))}</p>
    </>
  )
}

function CheckCell({ agent }: { agent: AgentRow }): ReactNode {
  return <CheckWord bare evidence={useEvidence(agent)} />
}

function ConcernsCell({ agent }: { agent: AgentRow }): ReactNode {
  const warnings = useWarnings(agent, useEvidence(agent))
  return (
    warnings.length > 0 && (
      <span data-tone="unsure" title={warnings.join('\n')}>
        {warnings.length}
      </span>
    )
  )
}

function MergeCell({ agent }: { agent: AgentRow }): ReactNode {
  return <MergeWord merge={useEvidence(agent).merge} />
}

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
    meta: { width: 60, numeric: true, shownFromPx: 640 },
  })
  return [
    column.accessor('name', { header: t('agents.columns.name'), cell: ({ row }) => <Name agent={row.original} /> }),
    column.accessor('status', {
      header: t('agents.columns.status'),
      cell: ({ row }) => <AgentStatus agent={row.original} />,
      meta: { width: 88 },
    }),
    column.accessor(({ kind, model }) => joined(kind, model), {
      id: 'kind',
      header: t('agents.new.kind'),
      meta: { width: 128, shownFromPx: 1120 },
    }),
    column.accessor(placeOf, {
      id: 'folder',
      header: t('agents.task.folder'),
      meta: { width: 88, shownFromPx: 1120 },
    }),
    column.accessor(({ check }) => check?.status ?? '', {
      id: 'check',
      header: t('attempts.columns.check'),
      cell: ({ row }) => <CheckCell agent={row.original} />,
      meta: { width: 72 },
    }),
    column.display({
      id: 'concerns',
      header: t('concerns.title'),
      cell: ({ row }) => <ConcernsCell agent={row.original} />,
      meta: { width: 60, numeric: true, shownFromPx: 480 },
    }),
    column.accessor(({ changes }) => changes?.files ?? 0, {
      id: 'changes',
      header: t('agents.task.changes'),
      cell: ({ row }) => <ChangeCounts agent={row.original} />,
      meta: { width: 110, numeric: true, shownFromPx: 640 },
    }),
    column.accessor(({ workedMs }) => workedMs ?? 0, {
      id: 'time',
      header: t('attempts.columns.time'),
      cell: ({ row }) => duration(row.original.workedMs),
      meta: { width: 48, numeric: true, shownFromPx: 780 },
    }),
    ...(Object.values(costs).some(isPriced) ? [cost] : []),
    column.display({
      id: 'merge',
      header: t('attempts.columns.merge'),
      cell: ({ row }) => <MergeCell agent={row.original} />,
      meta: { width: 104, shownFromPx: 780 },
    }),
    column.accessor(({ createdAt }) => createdAt ?? 0, {
      id: 'started',
      header: t('agents.columns.started'),
      cell: ({ row }) => when(row.original.createdAt),
      meta: { width: 64, numeric: true, shownFromPx: 1120 },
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
      rowHeight={48}
      isSelected={({ id }) => id === selected}
      onPick={({ id }) => showAgent(id)}
      onOpen={({ id }) => showAgent(id)}
    />
  )
}
