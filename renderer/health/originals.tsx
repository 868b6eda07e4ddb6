import type { TFunction } from 'i18next'
import { useMemo, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { ListedOriginal } from '#shared/health.ts'
import { dateAndTime, joined } from '../locales/format.ts'
import { Button } from '../ui/button.tsx'
import { columnsFor, DataTable, type Columns } from '../ui/data-table.tsx'
import type { Question } from './confirm.tsx'
import { nameOf } from './words.ts'

function columnsOf(t: TFunction, undo: (original: ListedOriginal) => void): Columns<ListedOriginal> {
  const column = columnsFor<ListedOriginal>()
  return [
    column.display({
      id: 'file',
      header: t('health.originals.label'),
      cell: ({ row: { original } }) => (
        <>
          <p className="clip">{nameOf(original.title, original.path)}</p>
          <p className="mono dim clip selectable" title={original.kept}>
            {original.kept}
          </p>
        </>
      ),
    }),
    column.display({
      id: 'what',
      header: t('health.repair'),
      cell: ({ row: { original } }) =>
        joined(
          t(original.target === undefined ? 'health.originals.aside' : 'health.originals.repaired'),
          dateAndTime(original.repairedAt),
        ),
      meta: { width: 240 },
    }),
    column.display({
      id: 'undo',
      header: t('health.confirm.undo.button'),
      cell: ({ row: { original } }) =>
        original.canUndo ? (
          <Button onPress={() => undo(original)}>{t('health.originals.undo')}</Button>
        ) : (
          <span className="dim">{t('health.originals.wentOn')}</span>
        ),
      meta: { width: 120 },
    }),
  ]
}

/** Undoes what is left of one Repair all. */
export function UndoAll(props: {
  originals: ListedOriginal[]
  batch: string | undefined
  ask: (question: Question) => void
}): ReactNode {
  const { t } = useTranslation()
  const originals = props.originals.filter(({ batch, canUndo }) => canUndo && batch && batch === props.batch)
  if (originals.length === 0) return null
  return <Button onPress={() => props.ask({ kind: 'undo-all', originals })}>{t('health.run.undo')}</Button>
}

/** The files that repairs took out of DSH's folders. */
export function Originals({ rows, ask }: { rows: ListedOriginal[]; ask: (question: Question) => void }): ReactNode {
  const { t } = useTranslation()
  const columns = useMemo(() => columnsOf(t, (original) => ask({ kind: 'undo', original })), [t, ask])
  return (
    <DataTable
      name="originals"
      label={t('health.originals.label')}
      columns={columns}
      rows={rows}
      idOf={({ id }) => id}
      rowHeight={52}
      sorting={[]}
      onSort={() => {}}
      onOpen={(original) => original.canUndo && ask({ kind: 'undo', original })}
    />
  )
}
