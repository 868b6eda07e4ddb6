import type { SortingState } from '@tanstack/react-table'
import type { TFunction } from 'i18next'
import { ChevronDown, ChevronRight, CircleCheck, SearchX, Share } from 'lucide-react'
import { useMemo, useRef, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { isStanding } from '#shared/concerns.ts'
import type { Named } from '#shared/failure-groups.ts'
import type { Occurrence } from '#shared/library.ts'
import { isFailure } from '#shared/outcomes.ts'
import type { SessionFailure } from '#shared/session.ts'
import { useCall } from '../engine/queries.ts'
import { CauseCell, MemberLines, Passes } from '../failures/cells.tsx'
import { SubjectSegments, type Subject } from '../failures/subject-choice.tsx'
import { outcomeText, outcomeTone } from '../locales/words.ts'
import { ViewedConcerns } from '../messaging/turn-concerns.tsx'
import { Bar } from '../ui/bar.tsx'
import { IconButton } from '../ui/button.tsx'
import { Toggle } from '../ui/choices.tsx'
import { columnsFor, DataTable, type Columns } from '../ui/data-table.tsx'
import { Empty } from '../ui/empty.tsx'
import { TextField } from '../ui/text-field.tsx'
import { useKeys } from '../ui/use-keys.ts'
import { useKept } from '../window/kept.ts'
import { showOverlay } from '../window/overlays.ts'
import { useViewing } from '../window/viewing.ts'
import styles from './failure-table.module.css'

const CONCERNS = 200

/** A cause, which selects its first occurrence, or one of the occurrences under it. */
interface Line {
  group: SessionFailure
  shown: Occurrence
  isChild: boolean
}

function childrenOf({ group, isChild }: Line): Line[] | undefined {
  return isChild || group.count === 1 ? undefined : group.occurrences.map((shown) => ({ group, shown, isChild: true }))
}

function described({ tool, cause, count, occurrences }: SessionFailure): Named & { tool: string } {
  const { subject, tellingLine } = occurrences[0]!
  // Those that are not listed may differ too.
  const countOf = (part: 'subject' | 'tellingLine'): number =>
    new Set(occurrences.map((occurrence) => occurrence[part])).size + count - occurrences.length
  const example = subject || (tellingLine ?? '')
  return {
    tool,
    cause,
    example,
    tellingLine,
    subjectCount: countOf('subject'),
    tellingLineCount: countOf('tellingLine'),
  }
}

function idOf({ group, shown, isChild }: Line): string {
  return isChild ? String(shown.rowId) : `${group.tool} ${group.kind} ${group.cause}`
}

function columnsOf(t: TFunction): Columns<Line> {
  const column = columnsFor<Line>()
  return [
    column.accessor(({ group }) => `${group.tool} ${group.cause}`, {
      id: 'cause',
      header: t('failures.columns.cause'),
      cell: ({ row }) => {
        const { group, shown, isChild } = row.original
        return isChild ? (
          <div className={styles.occurrence}>
            <span>{t('ledger.turn', { turn: shown.turn ?? '?' })}</span>
            <MemberLines {...shown} />
          </div>
        ) : (
          <div className={styles.cause}>
            <span className="dim">
              {row.getCanExpand() && (row.getIsExpanded() ? <ChevronDown /> : <ChevronRight />)}
            </span>
            <CauseCell group={described(group)} />
          </div>
        )
      },
    }),
    column.accessor(({ group }) => group.kind, {
      id: 'kind',
      header: t('failures.columns.kind'),
      cell: ({
        row: {
          original: { group, shown, isChild },
        },
      }) => {
        const isAlike = isChild || group.occurrences.every(({ detail }) => detail === shown.detail)
        return (
          <span data-tone={outcomeTone(group.kind)}>{outcomeText(group.kind, isAlike ? shown.detail : undefined)}</span>
        )
      },
      meta: { width: 116, shownFromPx: 480 },
    }),
    column.accessor(({ group }) => group.count, {
      id: 'count',
      header: t('failures.columns.count'),
      cell: ({ row: { original } }) => !original.isChild && original.group.count,
      meta: { width: 56, numeric: true },
    }),
    column.accessor(({ group }) => group.neverPassed / group.count, {
      id: 'later',
      header: t('failures.columns.later'),
      cell: ({
        row: {
          original: { group, shown, isChild },
        },
      }) =>
        isFailure(group.kind) && (
          <Passes
            edited={isChild ? Number(shown.afterTestEdit) : group.afterTestEdit}
            count={isChild ? 1 : group.count}
            passed={isChild ? Number(shown.passedLater) : group.count - group.neverPassed}
          />
        ),
      meta: { width: 104, numeric: true },
    }),
  ]
}

/** A session's failures by cause, and beside them its concerns. */
export function FailureTable(): ReactNode {
  const { t } = useTranslation()
  const { key } = useViewing()
  const [subject, setSubject] = useKept<Subject>('failures subject', 'failures')
  const concerns = useCall('concerns', [key]).data?.concerns ?? []
  const choice = concerns.length > 0 && (
    <SubjectSegments value={subject} onChange={setSubject} count={concerns.filter(isStanding).length} />
  )
  if (!choice || subject === 'failures') return <Causes choice={choice} />
  const shown = new Set<object>(concerns.slice(0, CONCERNS))
  return (
    <>
      <Bar>{choice}</Bar>
      <div className={`scroll ${styles.concerns}`}>
        <ViewedConcerns where={(anchor) => shown.has(anchor)} />
      </div>
      {concerns.length > shown.size && (
        <p className={styles.note}>{t('failures.shown', { shown: shown.size, total: concerns.length })}</p>
      )}
    </>
  )
}

function Causes({ choice }: { choice: ReactNode }): ReactNode {
  const { t } = useTranslation()
  const { key, isLoaded, rowId: selected, select, jump } = useViewing()
  const [withBenign, setWithBenign] = useKept('failures with benign', false)
  const [text, setText] = useKept('failures filter', '')
  const [sorting, setSorting] = useKept<SortingState>('failures sorting', [])
  const input = useRef<HTMLInputElement>(null)
  useKeys({ '/': () => input.current?.select() })
  const { data } = useCall('sessionFailures', [key, withBenign, isLoaded])
  const columns = useMemo(() => columnsOf(t), [t])

  const lines = useMemo(() => {
    const holds = (value: string | undefined): boolean =>
      value?.toLowerCase().includes(text.trim().toLowerCase()) ?? false
    const matches = ({ tool, kind, occurrences }: SessionFailure): boolean =>
      holds(tool) ||
      holds(outcomeText(kind)) ||
      occurrences.some(({ subject, tellingLine, detail }) =>
        [subject, tellingLine, outcomeText(kind, detail)].some(holds),
      )
    return (data?.items ?? []).filter(matches).map((group) => ({ group, shown: group.occurrences[0]!, isChild: false }))
  }, [data, text])

  const picked = data?.items.flatMap(({ occurrences }) => occurrences).find(({ rowId }) => rowId === selected)
  const share = (
    <IconButton
      icon={Share}
      label={t('share.group')}
      isDisabled={!picked}
      onPress={() => showOverlay({ kind: 'share', subject: { key, what: 'group', rowId: picked!.rowId } })}
    />
  )
  return (
    <>
      <Bar
        end={
          <>
            <TextField ref={input} type="search" label={t('failures.filter')} value={text} onChange={setText} />
            {share}
          </>
        }
      >
        {choice}
        <Toggle value={withBenign} onChange={setWithBenign}>
          {t('failures.withBenign')}
        </Toggle>
      </Bar>
      {data?.total === 0 && <Empty icon={CircleCheck} title={t('failures.none')} hint={t('failures.noneHint')} />}
      {data && data.total > 0 && lines.length === 0 && <Empty icon={SearchX} title={t('failures.noMatch')} />}
      {lines.length > 0 && (
        <DataTable
          name="failures"
          label={t('failures.label')}
          columns={columns}
          rows={lines}
          idOf={idOf}
          childrenOf={childrenOf}
          rowHeight={52}
          sorting={sorting}
          onSort={setSorting}
          isSelected={({ group, shown, isChild }) => shown.rowId === selected && (isChild || group.count === 1)}
          onPick={({ shown }) => select(shown.rowId)}
          onOpen={({ shown }) => jump(shown.rowId)}
        />
      )}
      {data && data.total > data.items.length && (
        <p className={styles.note}>{t('failures.shown', { shown: data.items.length, total: data.total })}</p>
      )}
    </>
  )
}
