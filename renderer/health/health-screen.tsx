import type { TFunction } from 'i18next'
import { CircleCheck, RefreshCw } from 'lucide-react'
import { useMemo, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { FileHealth } from '#shared/health.ts'
import { refresh, useCall } from '../engine/queries.ts'
import { joined, lastPart } from '../locales/format.ts'
import { findingText } from '../locales/words.ts'
import { Bar } from '../ui/bar.tsx'
import { Button } from '../ui/button.tsx'
import { columnsFor, DataTable, type Columns } from '../ui/data-table.tsx'
import { Broken, Empty } from '../ui/empty.tsx'
import { Panes } from '../ui/panes.tsx'
import { EffectWord, FilePane } from './file-pane.tsx'
import { SavedCopy } from './saved-copy.tsx'
import { idOf, useHealth } from './store.ts'

function columnsOf(t: TFunction): Columns<FileHealth> {
  const column = columnsFor<FileHealth>()
  return [
    column.display({
      id: 'file',
      header: t('health.columns.file'),
      cell: ({
        row: {
          original: { session, path },
        },
      }) => (
        <>
          <p className="clip">{session?.title ?? (session ? t('untitled') : lastPart(path))}</p>
          <p className="mono dim clip" title={path}>
            {session?.origin.kind !== 'import'
              ? path.split(/[/\\]/).slice(-2).join('/')
              : joined(session.origin.name, t('session.imported'))}
          </p>
        </>
      ),
    }),
    column.display({
      id: 'why',
      header: t('health.columns.why'),
      cell: ({
        row: {
          original: { findings },
        },
      }) =>
        joined(
          findingText(findings[0]!).title,
          findings.length > 1 && t('session.moreFindings', { count: findings.length - 1 }),
        ),
      meta: { shownFromPx: 640 },
    }),
    column.display({
      id: 'effect',
      header: t('health.columns.effect'),
      cell: ({ row: { original } }) => <EffectWord effect={original.findings[0]!.effect} />,
      meta: { width: 132 },
    }),
  ]
}

function select(file: FileHealth): void {
  useHealth.setState({ selected: idOf(file) })
}

/** The files that DSH would refuse, or that would stop it starting, and what can be done about each. */
export function HealthScreen(): ReactNode {
  const { t } = useTranslation()
  const { data, error, isFetching } = useCall('health', [])
  const isIndexing = useCall('status', []).data?.waiting !== 0
  const { selected: wanted, saved } = useHealth()
  const columns = useMemo(() => columnsOf(t), [t])
  if (error) return <Broken error={error} />

  const { files = [], checked = 0 } = data ?? {}
  const selected = files.find((file) => idOf(file) === wanted) ?? files[0]
  const again = (
    <Button icon={RefreshCw} isPending={isFetching} onPress={() => refresh('health', 'repairPlan')}>
      {t('health.again')}
    </Button>
  )
  const list = (
    <main style={{ display: 'flex', flexDirection: 'column', height: '100%' }}>
      <Bar title={t('screens.health')} end={again}>
        <span className="dim">
          {data && joined(t('health.checked', { count: checked }), isIndexing && t('search.indexing'))}
        </span>
      </Bar>
      {selected && (
        <DataTable
          name="files"
          label={t('health.table')}
          columns={columns}
          rows={files}
          idOf={idOf}
          rowHeight={52}
          sorting={[]}
          onSort={() => {}}
          isSelected={(file) => file === selected}
          onPick={select}
          onOpen={select}
        />
      )}
      {data && !selected && !isIndexing && (
        <Empty
          icon={CircleCheck}
          title={t(checked > 0 ? 'health.none' : 'health.noLogs')}
          hint={t('health.noneHint')}
        />
      )}
      {saved && <SavedCopy saved={saved} />}
    </main>
  )
  return selected ? (
    <Panes id="health" at="end" sizePx={460} side={<FilePane key={idOf(selected)} file={selected} />}>
      {list}
    </Panes>
  ) : (
    list
  )
}
