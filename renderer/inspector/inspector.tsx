import { Copy, Share, X } from 'lucide-react'
import { useRef, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { isAttempt } from '#shared/rows.ts'
import type { Content, Detail, Overview } from '#shared/session.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { clock, duration, joined } from '../locales/format.ts'
import { outcomeText, outcomeTone } from '../locales/words.ts'
import { PresenceWord } from '../messaging/presence.tsx'
import { RowActions } from '../messaging/row-actions.tsx'
import { Boundary } from '../ui/boundary.tsx'
import { IconButton } from '../ui/button.tsx'
import { Segments } from '../ui/choices.tsx'
import { Broken } from '../ui/empty.tsx'
import styles from '../ui/inspector.module.css'
import { Part } from '../ui/part.tsx'
import { useKeptScroll } from '../ui/use-kept-scroll.ts'
import { useKept } from '../window/kept.ts'
import { attempt, tell } from '../window/notices.ts'
import { showOverlay } from '../window/overlays.ts'
import { useRunning, useViewing } from '../window/viewing.ts'
import { CostView } from './carried.tsx'
import { ContentView, plainText } from './content.tsx'
import { Explanation } from './explanation.tsx'
import { useSeeking, Whereabouts, type View } from './found.tsx'
import { CompactionView, ModelContextView } from './model-context.tsx'
import { SessionSummary } from './summary.tsx'

export function Inspector({ overview }: { overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const { key, rowId } = useViewing()
  const { data: detail, error } = useCall('detail', rowId === undefined ? undefined : [key, rowId])
  const [view, setView] = useKept<View>('row tab', 'result')
  return (
    <aside className={styles.inspector} aria-label={t('inspector.label')}>
      {rowId === undefined && <WholeSession overview={overview} />}
      {error && !overview.reading && <Broken error={error} />}
      {detail && !error && (
        <Boundary key={detail.row.id}>
          <RowDetail detail={detail} overview={overview} view={view} onView={setView} />
        </Boundary>
      )}
    </aside>
  )
}

type SummaryTab = 'summary' | 'cost' | 'context'

export function useSummaryTab(): [SummaryTab, (tab: SummaryTab) => void] {
  return useKept<SummaryTab>('summary tab', 'summary')
}

function WholeSession({ overview }: { overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const [view, setView] = useSummaryTab()
  const scroll = useKeptScroll(view)
  const { modelView } = overview.allows
  const options = [
    ['summary', t('summary.title')],
    ['cost', t('usage.cost')],
    ...(modelView ? [['context', t('context.tabNow')] as const] : []),
  ] as const
  return (
    <>
      <header className={styles.whole}>
        <Segments label={t('inspector.tabs.label')} value={view} options={options} onChange={setView} />
      </header>
      <div ref={scroll} className={`scroll ${styles.body}`} tabIndex={0}>
        {view === 'summary' && <SessionSummary overview={overview} />}
        {view === 'cost' && <CostView hasContext={modelView} />}
        {view === 'context' && <ModelContextView rowId={undefined} />}
      </div>
    </>
  )
}

interface RowDetailProps {
  detail: Detail
  overview: Overview
  view: View
  onView: (view: View) => void
}

function RowDetail({ detail, overview, view: wanted, onView }: RowDetailProps): ReactNode {
  const { t } = useTranslation()
  const { row, sections, raw } = detail
  const { key, select } = useViewing()
  const running = useRunning(row)
  const parts: Record<View, { label: string; content: Content }[]> = {
    result: sections.map(({ label, content }) => ({ label: t(`inspector.sections.${label}`), content })),
    arguments: detail.arguments ? [{ label: t('inspector.tabs.arguments'), content: detail.arguments }] : [],
    raw: raw.map(({ line, content }) => ({ label: t('inspector.line', { line }), content })),
    context: [],
  }
  const isRawOnly = row.kind === 'turn' || (row.kind === 'note' && sections.length === 0)
  const views = (['result', 'arguments', 'raw', 'context'] as const).filter((name) =>
    name === 'result' ? !isRawOnly : name === 'context' ? overview.allows.modelView : parts[name].length > 0,
  )
  const view = views.includes(wanted) ? wanted : (views[0] ?? 'result')
  const scroll = useKeptScroll(`${view} ${row.id}`)
  const shown = useRef<HTMLDivElement>(null)
  useSeeking(shown, row.id)
  const isCompaction = row.kind === 'note' && row.topic === 'compaction'
  const name =
    row.kind === 'call'
      ? row.tool || t('ledger.unnamed')
      : row.kind === 'turn'
        ? t('ledger.turn', { turn: row.turn })
        : isCompaction
          ? t('compaction.title')
          : t(`inspector.kinds.${row.kind}`)
  const body = parts[view].map(({ label, content }, index) => {
    const text = plainText(content)
    const copy = (): void => attempt(api.copy(text!).then(() => tell(t('copied'))))
    return (
      <Part
        key={`${view} ${index}`}
        label={isCompaction && view === 'result' ? t('summary.title') : label}
        action={text !== undefined && <IconButton icon={Copy} label={`${t('copy')}: ${label}`} onPress={copy} />}
      >
        <ContentView content={content} tellingLine={isAttempt(row) ? row.tellingLine : undefined} />
      </Part>
    )
  })

  return (
    <>
      <header className={styles.header}>
        <h2 className="clip">
          {name}
          {running && <PresenceWord presence={running} />}
          {isAttempt(row) && !running && (
            <span data-tone={row.outcome === 'ok' ? 'ok' : outcomeTone(row.outcome)}>
              {outcomeText(row.outcome, row.detail)}
            </span>
          )}
        </h2>
        <span>
          <IconButton
            icon={Share}
            label={t('share.row')}
            onPress={() => showOverlay({ kind: 'share', subject: { key, what: 'row', rowId: row.id } })}
          />
          <IconButton icon={X} label={t('help.deselect')} onPress={() => select(undefined)} />
        </span>
        <p className="dim selectable">
          {joined(
            row.turn === undefined ? `seq ${row.seq}` : t('inspector.place', { turn: row.turn, seq: row.seq }),
            clock(row.time),
            'durationMs' in row && duration(row.durationMs),
            'source' in row && row.source,
            'from' in row && row.from && t(`ledger.from.${row.from}`),
          )}
        </p>
        {views.length > 1 && (
          <Segments
            label={t('inspector.tabs.label')}
            value={view}
            options={views.map((value) => [value, t(`inspector.tabs.${value}`)])}
            onChange={onView}
          />
        )}
        <Whereabouts rowId={row.id} parts={parts} view={view} onView={onView} />
      </header>
      <div ref={scroll} className={`scroll ${styles.body}`} tabIndex={0}>
        {overview.liveId !== undefined && <RowActions detail={detail} sessionId={overview.liveId} />}
        {view === 'result' && <Explanation detail={detail} overview={overview} isRunning={running !== undefined} />}
        {view === 'context' && <ModelContextView rowId={row.id} />}
        <div ref={shown} data-whole-row>
          {isCompaction && view === 'result' && overview.allows.modelView ? (
            <CompactionView rowId={row.id}>{body}</CompactionView>
          ) : (
            body
          )}
        </div>
      </div>
    </>
  )
}
