import type { TFunction } from 'i18next'
import { CircleCheck, SearchX } from 'lucide-react'
import { useMemo, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { headlineOf } from '#shared/concern-words.ts'
import { CONCERN_KINDS, isStanding, type SessionConcern } from '#shared/concerns.ts'
import { useCall } from '../engine/queries.ts'
import { dateAndTime, joined, lastPart, when } from '../locales/format.ts'
import { ConcernCard } from '../messaging/concern-card.tsx'
import { Bar } from '../ui/bar.tsx'
import { Button } from '../ui/button.tsx'
import { Select, Toggle } from '../ui/choices.tsx'
import { columnsFor, DataTable, type Columns } from '../ui/data-table.tsx'
import { DateFilter } from '../ui/dates.tsx'
import { Broken, Empty } from '../ui/empty.tsx'
import { Panes, SideHint } from '../ui/panes.tsx'
import { useDates } from '../ui/use-today.ts'
import { openSession } from '../window/navigation.ts'
import cells from './cells.module.css'
import styles from './occurrences.module.css'
import { clearFilters, useFailures } from './store.ts'
import { SubjectChoice } from './subject-choice.tsx'

const set = useFailures.setState

function columnsOf(t: TFunction): Columns<SessionConcern> {
  const column = columnsFor<SessionConcern>()
  const words = t('concerns', { returnObjects: true })
  return [
    column.accessor(({ concern }) => headlineOf(concern, words), {
      id: 'what',
      header: words.columns.what,
      cell: ({ row: { original }, getValue }) => {
        const { concern, entry } = original
        const state = !isStanding(concern) && (concern.isDismissed ? words.dismissed : words.settled)
        return (
          <div className={cells.cause}>
            <div className="clip" title={getValue()}>
              <strong>{getValue()}</strong>{' '}
              {concern.kind === 'unsupported-claim' && t('concerns.said', { quote: concern.quote })}
            </div>
            <div className="dim clip">
              {joined(entry.title ?? t('untitled'), t('ledger.turn', { turn: concern.turn ?? '?' }), state)}
            </div>
          </div>
        )
      },
    }),
    column.accessor(({ concern }) => words.kinds[concern.kind], {
      id: 'kind',
      header: t('failures.columns.kind'),
      cell: ({ row: { original }, getValue }) => (
        <span data-tone={isStanding(original.concern) ? 'unsure' : 'benign'}>{getValue()}</span>
      ),
      meta: { width: 140, shownFromPx: 640 },
    }),
    column.accessor(({ concern }) => concern.time ?? 0, {
      id: 'time',
      header: words.columns.when,
      cell: ({ row: { original } }) => (
        <time className="dim" title={dateAndTime(original.concern.time)}>
          {when(original.concern.time)}
        </time>
      ),
      meta: { width: 100, numeric: true },
    }),
  ]
}

function Evidence({ concern, entry }: SessionConcern): ReactNode {
  const { t } = useTranslation()
  return (
    <aside className={`scroll ${styles.pane}`} aria-label={t('concerns.evidence')}>
      <header>
        <h2 className="clip">{entry.title ?? t('untitled')}</h2>
        <p className="dim">
          {joined(
            entry.project && lastPart(entry.project),
            t('ledger.turn', { turn: concern.turn ?? '?' }),
            dateAndTime(concern.time),
          )}
        </p>
      </header>
      <div className={styles.concern}>
        <ConcernCard concern={concern} session={entry} />
      </div>
    </aside>
  )
}

/** The concerns of all sessions, beside their failures. */
export function ConcernsScreen(): ReactNode {
  const { t } = useTranslation()
  const { project, imports, period, concernKind: kind, withAll: all, concernId, concernSorting } = useFailures()
  const dates = useDates(period)
  const { data, error } = useCall('allConcerns', [{ project, kind, imports, all, ...dates }])
  const unfiltered = useCall('allConcerns', [{ imports, all }]).data?.items ?? []
  const projects = new Set([project, ...unfiltered.map(({ entry }) => entry.project)].flatMap((path) => path ?? []))
  const columns = useMemo(() => columnsOf(t), [t])
  if (error) return <Broken error={error} />

  const { items = [], total = 0 } = data ?? {}
  const selected = items.find(({ concern }) => concern.id === concernId) ?? items[0]
  const isFiltering = [project, kind, period.name].some(Boolean)
  return (
    <Panes
      id="failures"
      at="end"
      sizePx={400}
      side={selected ? <Evidence {...selected} /> : <SideHint>{t('concerns.sideHint')}</SideHint>}
    >
      <main style={{ display: 'contents' }}>
        <Bar title={t('failures.title')}>
          <SubjectChoice />
          <span className="dim">{total > items.length && t('failures.shown', { shown: items.length, total })}</span>
        </Bar>
        <Bar>
          <Select
            label={t('failures.project')}
            any={t('failures.anyProject')}
            value={project}
            options={[...projects].toSorted().map((path) => [path, path])}
            onChange={(value) => set({ project: value })}
          />
          <Select
            label={t('failures.kind')}
            any={t('failures.anyKind')}
            value={kind}
            options={CONCERN_KINDS.map((name) => [name, t(`concerns.kinds.${name}`)])}
            onChange={(value) => set({ concernKind: value })}
          />
          <DateFilter value={period} onChange={(value) => set({ period: value })} />
          <Toggle value={imports} onChange={(value) => set({ imports: value })}>
            {t('failures.withImports')}
          </Toggle>
          <Toggle value={all} onChange={(value) => set({ withAll: value })}>
            {t('concerns.withAll')}
          </Toggle>
        </Bar>
        {total > 0 && (
          <DataTable
            name="concerns"
            label={t('concerns.title')}
            columns={columns}
            rows={items}
            idOf={({ concern }) => concern.id}
            rowHeight={52}
            sorting={concernSorting}
            onSort={(value) => set({ concernSorting: value })}
            isSelected={(item) => item === selected}
            onPick={({ concern }) => set({ concernId: concern.id })}
            onOpen={({ concern, entry }) => openSession(entry.key, concern.rowId)}
          />
        )}
        {data?.total === 0 && isFiltering && (
          <Empty icon={SearchX} title={t('concerns.noMatch')}>
            <Button onPress={clearFilters}>{t('clearFilters')}</Button>
          </Empty>
        )}
        {data?.total === 0 && !isFiltering && (
          <Empty
            icon={CircleCheck}
            title={t('concerns.none')}
            hint={t(imports ? 'concerns.noneHint' : 'concerns.noneWithoutImports')}
          />
        )}
      </main>
    </Panes>
  )
}
