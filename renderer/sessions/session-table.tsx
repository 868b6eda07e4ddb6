import type { TFunction } from 'i18next'
import { FileDown } from 'lucide-react'
import { useMemo, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { PricedEntry, TableQuery } from '#shared/library.ts'
import { importedAs } from '#shared/origin.ts'
import { useCall } from '../engine/queries.ts'
import { useWindow } from '../engine/use-window.ts'
import { compact, dateAndTime, lastPart, when } from '../locales/format.ts'
import { originText } from '../locales/words.ts'
import { SessionOutcome } from '../messaging/session-outcome.tsx'
import { Bar } from '../ui/bar.tsx'
import { Button } from '../ui/button.tsx'
import { CostText } from '../ui/cost.tsx'
import { columnsFor, DataTable, type Columns } from '../ui/data-table.tsx'
import { Broken, Empty } from '../ui/empty.tsx'
import { COMMANDS } from '../window/commands.ts'
import { openSession, showSettings } from '../window/navigation.ts'
import { NoSessionMatches, SessionFilters } from './filters.tsx'
import { nameOf } from './list-row.tsx'
import { useSessionFilter, useSessions } from './store.ts'

function columnsOf(t: TFunction): Columns<PricedEntry> {
  const column = columnsFor<PricedEntry>()
  const number = (
    id: TableQuery['sortBy'],
    width: number,
    cell: (entry: PricedEntry) => ReactNode,
    shownFromPx?: 880,
  ) =>
    column.accessor(id, {
      header: t(`list.columns.${id}`),
      cell: ({ row }) => cell(row.original),
      sortDescFirst: true,
      meta: { width, numeric: true, shownFromPx },
    })
  return [
    column.display({
      id: 'title',
      header: t('list.columns.title'),
      cell: ({ row: { original: entry } }) => (
        <>
          {nameOf(entry) ?? t('untitled')}
          {entry.kind !== 'session' && <span className="dim"> · {t(`kinds.${entry.kind}`)}</span>}
          {entry.origin.kind !== 'live' && (
            <span className="dim"> · {importedAs(entry) ?? originText(entry.origin)}</span>
          )}
          {entry.interrupted && <span data-tone="unsure"> · {t('list.wasInterrupted')}</span>}
        </>
      ),
    }),
    column.display({
      id: 'project',
      header: t('list.columns.project'),
      cell: ({ row }) => (
        <span className="dim" title={row.original.project}>
          {lastPart(row.original.project ?? '')}
        </span>
      ),
      meta: { width: 120, shownFromPx: 880 },
    }),
    column.display({
      id: 'outcome',
      header: t('list.columns.outcome'),
      cell: ({ row }) => <SessionOutcome entry={row.original} />,
      meta: { width: 104 },
    }),
    number('turns', 56, ({ turns }) => turns.toLocaleString(), 880),
    number('toolCalls', 56, ({ toolCalls }) => toolCalls.toLocaleString(), 880),
    number('failures', 68, ({ failures }) => (
      <span data-tone={failures > 0 ? 'failed' : 'benign'}>{failures.toLocaleString()}</span>
    )),
    number('tokens', 64, ({ tokens }) => compact(tokens), 880),
    // Rows come a page at a time, so the decimals cannot depend on them.
    number('cost', 92, ({ cost }) => <CostText cost={cost} decimals={4} />),
    number('lastAt', 96, ({ lastAt }) => (
      <time className="dim" title={dateAndTime(lastAt)}>
        {when(lastAt)}
      </time>
    )),
  ]
}

/** Every session at a glance. It is also the first screen, so it welcomes a user who has none. */
export function SessionTable(): ReactNode {
  const { t } = useTranslation()
  const { sortBy, descending } = useSessions()
  const { filter, isFiltering } = useSessionFilter()
  const window = useWindow('table', [{ filter, sortBy, descending }])
  const { data: status } = useCall('status', [])
  const columns = useMemo(() => columnsOf(t), [t])
  const sorting = useMemo(() => [{ id: sortBy, desc: descending }], [sortBy, descending])

  if (window.error) return <Broken error={window.error} />
  if (!status || status.sessions === 0) return status?.waiting === 0 && <Welcome home={status.homes.join(', ')} />
  return (
    <main style={{ display: 'contents' }}>
      <Bar title={t('commands.all-sessions')}>
        <span className="dim">{t('counts.sessions', { count: window.total })}</span>
      </Bar>
      <Bar>
        <SessionFilters />
      </Bar>
      {window.total === 0 && isFiltering ? (
        <NoSessionMatches />
      ) : (
        <DataTable
          name="table"
          label={t('commands.all-sessions')}
          columns={columns}
          rows={window}
          idOf={({ key }) => key}
          rowHeight={36}
          sorting={sorting}
          onSort={([sort]) =>
            useSessions.setState({ sortBy: sort!.id as TableQuery['sortBy'], descending: sort!.desc })
          }
          onOpen={({ key }) => openSession(key)}
        />
      )}
    </main>
  )
}

function Welcome({ home }: { home: string }): ReactNode {
  const { t } = useTranslation()
  return (
    <Empty icon={FileDown} title={t('welcome.title')} hint={t('welcome.hint', { home })}>
      <Button primary onPress={COMMANDS.samples}>
        {t('commands.samples')}
      </Button>
      <Button onPress={COMMANDS.open}>{t('commands.open')}</Button>
      <Button onPress={() => showSettings('general')}>{t('welcome.addFolder')}</Button>
    </Empty>
  )
}
