import type { TFunction } from 'i18next'
import { CircleCheck, Download, SearchX } from 'lucide-react'
import { useMemo, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { nameOfGroup } from '#shared/failure-groups.ts'
import type { Cause, FailureGroup } from '#shared/library.ts'
import { withSeverity } from '#shared/outcomes.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { dateAndTime, joined, percent, when } from '../locales/format.ts'
import { outcomeText, outcomeTone } from '../locales/words.ts'
import { useLoadedSessions } from '../messaging/loaded.tsx'
import { Bar } from '../ui/bar.tsx'
import { Button } from '../ui/button.tsx'
import { Select, Toggle } from '../ui/choices.tsx'
import { columnsFor, DataTable, type Columns } from '../ui/data-table.tsx'
import { DateFilter } from '../ui/dates.tsx'
import { Broken, Empty } from '../ui/empty.tsx'
import { Panes, SideHint } from '../ui/panes.tsx'
import { TextField } from '../ui/text-field.tsx'
import { tellSaved } from '../window/commands.ts'
import { attempt } from '../window/notices.ts'
import { CauseCell } from './cells.tsx'
import { ConcernsScreen } from './concerns-screen.tsx'
import { Occurrences } from './occurrences.tsx'
import { clearFilters, useFailures, useFilter } from './store.ts'
import { SubjectChoice } from './subject-choice.tsx'

const set = useFailures.setState

function idOf({ tool, kind, cause }: Cause): string {
  return `${tool} ${kind} ${cause}`
}

function select({ tool, kind, cause }: Cause): void {
  set({ selected: { tool, kind, cause } })
}

function columnsOf(t: TFunction): Columns<FailureGroup> {
  const column = columnsFor<FailureGroup>()
  return [
    column.accessor((group) => `${group.tool} ${nameOfGroup(group)}`, {
      id: 'cause',
      header: t('failures.columns.cause'),
      cell: ({ row: { original } }) => <CauseCell group={original} />,
    }),
    column.accessor('kind', {
      header: t('failures.columns.kind'),
      cell: ({ row: { original } }) => <span data-tone={outcomeTone(original.kind)}>{outcomeText(original.kind)}</span>,
      meta: { width: 116 },
    }),
    column.accessor('count', { header: t('failures.columns.count'), meta: { width: 60, numeric: true } }),
    column.accessor('sessions', { header: t('failures.columns.sessions'), meta: { width: 72, numeric: true } }),
    column.accessor(({ passedLater, count }) => passedLater / count, {
      id: 'passed',
      header: t('failures.columns.passed'),
      cell: ({
        row: {
          original: { passedLater, count },
        },
      }) => (
        <span data-tone={passedLater === count ? 'ok' : passedLater === 0 ? 'benign' : undefined}>
          {percent(passedLater, count)}
        </span>
      ),
      meta: { width: 92, numeric: true, shownFromPx: 880 },
    }),
    column.accessor('lastAt', {
      header: t('failures.columns.lastAt'),
      cell: ({ row: { original } }) => (
        <time className="dim" title={dateAndTime(original.lastAt)}>
          {when(original.lastAt)}
        </time>
      ),
      meta: { width: 88, numeric: true, shownFromPx: 880 },
    }),
  ]
}

export function FailuresScreen(): ReactNode {
  return useFailures().subject === 'concerns' ? <ConcernsScreen /> : <CausesScreen />
}

function CausesScreen(): ReactNode {
  const { t } = useTranslation()
  const state = useFailures()
  const { project, tool, kind, text, imports, period, sorting } = state
  const filter = useFilter(state, useLoadedSessions())
  const { data, error } = useCall('failures', [filter])
  const columns = useMemo(() => columnsOf(t), [t])
  if (error) return <Broken error={error} />

  const { groups = [], projects = [], tools = [], total = 0 } = data ?? {}
  const selected = groups.find((group) => state.selected && idOf(group) === idOf(state.selected)) ?? groups[0]
  const isFiltering = [project, tool, kind, text, period.name].some(Boolean)
  const exportCsv = (
    <Button icon={Download} isDisabled={total === 0} onPress={() => attempt(api.saveFailures(filter).then(tellSaved))}>
      {t('failures.exportCsv')}
    </Button>
  )
  return (
    <Panes
      id="failures"
      at="end"
      sizePx={400}
      side={
        selected ? (
          <Occurrences key={idOf(selected)} filter={filter} group={selected} />
        ) : (
          <SideHint>{t('failures.sideHint')}</SideHint>
        )
      }
    >
      <main style={{ display: 'contents' }}>
        <Bar title={t('failures.title')} end={exportCsv}>
          <SubjectChoice />
          <span className="dim">
            {joined(
              t('counts.causes', { count: total }),
              total > groups.length && t('failures.shown', { shown: groups.length, total }),
            )}
          </span>
        </Bar>
        <Bar
          end={
            <TextField
              type="search"
              label={t('failures.filter')}
              value={text}
              onChange={(value) => set({ text: value })}
            />
          }
        >
          <Select
            label={t('failures.project')}
            any={t('failures.anyProject')}
            value={project}
            options={projects.map((path) => [path, path])}
            onChange={(value) => set({ project: value })}
          />
          <Select
            label={t('failures.tool')}
            any={t('failures.anyTool')}
            value={tool}
            options={tools.map((name) => [name, name])}
            onChange={(value) => set({ tool: value })}
          />
          <Select
            label={t('failures.kind')}
            any={t('failures.anyKind')}
            value={kind}
            options={withSeverity('failed', 'unsure').map((outcome) => [outcome, outcomeText(outcome)])}
            onChange={(value) => set({ kind: value })}
          />
          <DateFilter value={period} onChange={(value) => set({ period: value })} />
          <Toggle value={imports} onChange={(value) => set({ imports: value })}>
            {t('failures.withImports')}
          </Toggle>
        </Bar>
        {total > 0 && (
          <DataTable
            name="causes"
            label={t('failures.label')}
            columns={columns}
            rows={groups}
            idOf={idOf}
            rowHeight={52}
            sorting={sorting}
            onSort={(value) => set({ sorting: value })}
            isSelected={(group) => group === selected}
            onPick={select}
            onOpen={select}
          />
        )}
        {data?.total === 0 && isFiltering && (
          <Empty icon={SearchX} title={t('failures.noMatch')}>
            <Button onPress={clearFilters}>{t('clearFilters')}</Button>
          </Empty>
        )}
        {data?.total === 0 && !isFiltering && (
          <Empty
            icon={CircleCheck}
            title={t('failures.none')}
            hint={t(imports ? 'failures.noneHint' : 'failures.noneWithoutImports')}
          />
        )}
      </main>
    </Panes>
  )
}
