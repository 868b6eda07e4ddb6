import type { TFunction } from 'i18next'
import { CircleCheck, RefreshCw } from 'lucide-react'
import { useMemo, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { idOf, stopsDsh, takenByRepairAll, type Health, type JudgedFile, type ListedOriginal } from '#shared/health.ts'
import { importedAs } from '#shared/origin.ts'
import type { Effect } from '#shared/verdict.ts'
import { refresh, useCall } from '../engine/queries.ts'
import { joined } from '../locales/format.ts'
import { findingText, originText } from '../locales/words.ts'
import { Bar } from '../ui/bar.tsx'
import { Button, IconButton } from '../ui/button.tsx'
import { Segments } from '../ui/choices.tsx'
import { columnsFor, DataTable, type Columns } from '../ui/data-table.tsx'
import { Broken, Empty } from '../ui/empty.tsx'
import { Panes } from '../ui/panes.tsx'
import { ConfirmDialog, type Question } from './confirm.tsx'
import { EffectWord, FilePane } from './file-pane.tsx'
import styles from './health.module.css'
import { Originals, UndoAll } from './originals.tsx'
import { Outcomes } from './outcomes.tsx'
import { useHealth } from './store.ts'
import { judgedByText, nameOf } from './words.ts'

function columnsOf(t: TFunction): Columns<JudgedFile> {
  const column = columnsFor<JudgedFile>()
  return [
    column.display({
      id: 'file',
      header: t('health.columns.file'),
      cell: ({ row }) => {
        const { session, path, findings } = row.original
        return (
          <>
            <p className="clip">{joined(nameOf(session?.title, path), session && originText(session.origin))}</p>
            <p className="dim clip">
              {joined(
                findingText(findings[0]!).title,
                findings.length > 1 && t('session.moreFindings', { count: findings.length - 1 }),
              )}
            </p>
          </>
        )
      },
    }),
    column.display({
      id: 'where',
      header: t('health.columns.where'),
      cell: ({ row }) => {
        const { session, path } = row.original
        return (
          <p className="mono dim clip" title={path}>
            {(session && importedAs(session)) ?? path.split(/[/\\]/).slice(-2).join('/')}
          </p>
        )
      },
      meta: { shownFromPx: 880 },
    }),
    column.display({
      id: 'effect',
      header: t('health.columns.effect'),
      cell: ({ row: { original } }) => <EffectWord effect={original.findings[0]!.effect} />,
      meta: { width: 168 },
    }),
  ]
}

function select(file: JudgedFile): void {
  useHealth.setState({ selected: idOf(file) })
}

/** What costs every session comes first. */
function Summary({ health, isIndexing }: { health: Health; isIndexing: boolean }): ReactNode {
  const { t } = useTranslation()
  const stoppers = health.files.filter(stopsDsh).length
  const having = (effect: Effect): number =>
    health.files.filter(({ findings }) => findings[0]!.effect === effect).length
  const [refused, upgrades] = [having('refused'), having('upgrade')]
  return (
    <div className={styles.summary}>
      {stoppers > 0 && <p data-tone="failed">{t('health.stoppers', { count: stoppers })}</p>}
      {refused > 0 && <p data-tone="unsure">{t('health.refused', { count: refused })}</p>}
      {upgrades > 0 && <p data-tone="unsure">{t('health.upgrades', { count: upgrades })}</p>}
      <p className="dim">
        {joined(
          t('health.checked', { count: health.checked }),
          isIndexing && t('search.indexing'),
          judgedByText(health),
        )}
      </p>
    </div>
  )
}

/** Repair all, or among the kept originals its Undo. */
function AllButton(props: {
  view: 'files' | 'originals'
  files: JudgedFile[]
  originals: ListedOriginal[]
  ask: (question: Question) => void
}): ReactNode {
  const { view, originals, ask } = props
  const { t } = useTranslation()
  const isRunning = useCall('repairRun', []).data?.state === 'running'
  const files = takenByRepairAll(props.files)
  if (isRunning) return null
  if (view === 'originals') {
    const last = originals.find(({ batch, canUndo }) => batch && canUndo)
    return <UndoAll originals={originals} batch={last?.batch} ask={ask} />
  }
  return files.length > 0 && <Button onPress={() => ask({ kind: 'all', files })}>{t('health.all')}</Button>
}

/** The files that DSH would refuse, or that would stop it, and the ways back for each. */
export function HealthScreen(): ReactNode {
  const { t } = useTranslation()
  const { data, error, isFetching } = useCall('health', [])
  const isIndexing = useCall('status', []).data?.waiting !== 0
  const originals = useCall('originals', []).data ?? []
  const { view: wantedView = 'files', selected: wanted } = useHealth()
  const [question, ask] = useState<Question>()
  const columns = useMemo(() => columnsOf(t), [t])
  if (error) return <Broken error={error} />

  const { files = [], checked = 0 } = data ?? {}
  const view = originals.length > 0 ? wantedView : 'files'
  const selected = view === 'files' ? (files.find((file) => idOf(file) === wanted) ?? files[0]) : undefined
  const end = (
    <>
      <AllButton view={view} files={files} originals={originals} ask={ask} />
      <IconButton
        icon={RefreshCw}
        label={t('health.again')}
        isPending={isFetching}
        onPress={() => refresh('health', 'repairs', 'originals')}
      />
    </>
  )
  const list = (
    <main className={styles.screen}>
      <Bar title={t('screens.health')} end={end}>
        {originals.length > 0 && (
          <Segments
            label={t('health.views.label')}
            value={view}
            options={[
              ['files', t('health.views.files')],
              ['originals', t('health.views.originals', { kept: originals.length })],
            ]}
            onChange={(next) => useHealth.setState({ view: next })}
          />
        )}
      </Bar>
      {data && view === 'files' && <Summary health={data} isIndexing={isIndexing} />}
      {view === 'originals' && <Originals rows={originals} ask={ask} />}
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
      {data && view === 'files' && !selected && !isIndexing && (
        <Empty
          icon={CircleCheck}
          title={t(checked > 0 ? 'health.none' : 'health.noLogs')}
          hint={checked > 0 && t(`verdict.checked.${data.dsh ?? 'current'}`)}
        />
      )}
      <Outcomes originals={originals} ask={ask} />
    </main>
  )
  return (
    <>
      <Panes
        id="health"
        at="end"
        sizePx={520}
        side={selected && <FilePane key={idOf(selected)} file={selected} ask={ask} />}
      >
        {list}
      </Panes>
      {question && <ConfirmDialog question={question} onClose={() => ask(undefined)} />}
    </>
  )
}
