import { GitBranch, History, TriangleAlert } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { FINDINGS } from '#shared/findings.ts'
import type { CutRow, FindingRow, NoteRow, TextRow, TurnRow } from '#shared/rows.ts'
import type { LedgerRow } from '#shared/session.ts'
import { clock, compact, dateAndTime, duration, joined } from '../locales/format.ts'
import { endingTone, findingText, outcomeText, outcomeTone, wordFor } from '../locales/words.ts'
import { PresenceWord } from '../messaging/presence.tsx'
import { SessionLink } from '../messaging/session-link.tsx'
import { ViewedConcerns } from '../messaging/turn-concerns.tsx'
import { Markdown } from '../text/markdown.tsx'
import { TurnCost } from '../ui/cost.tsx'
import { useRunning, useViewing } from '../window/viewing.ts'
import { CallLine, ChildName, ErrorLine } from './attempt-lines.tsx'
import { Line, Marks } from './line.tsx'
import styles from './rows.module.css'

export const RowView = memo(function RowView({ row, isLastCut }: { row: LedgerRow; isLastCut: boolean }): ReactNode {
  return (
    <div role="gridcell" className={styles.row} data-branch={row.branch} data-inherited={row.inherited || undefined}>
      <RowContent row={row} isLastCut={isLastCut} />
      <ViewedConcerns where={({ rowId }) => rowId === row.id} />
    </div>
  )
})

export function RowContent({ row, isLastCut }: { row: LedgerRow; isLastCut: boolean }): ReactNode {
  const { t } = useTranslation()
  switch (row.kind) {
    case 'turn':
      return <Turn row={row} />
    case 'prompt':
    case 'answer':
    case 'report':
      return <Message row={row} />
    case 'thinking':
    case 'context':
      return (
        <Line row={row} quiet name={t(`ledger.${row.kind}`)} time={duration(row.durationMs)}>
          <span data-logged>{joined(row.source, row.preview)}</span>
        </Line>
      )
    case 'call':
      return <CallLine row={row} />
    case 'error':
      return <ErrorLine row={row} />
    case 'note':
      return <Note row={row} />
    case 'finding':
      return <FindingCard row={row} />
    case 'cut':
      return <Cut row={row} canFold={isLastCut} />
  }
}

function Turn({ row }: { row: TurnRow & LedgerRow }): ReactNode {
  const { t } = useTranslation()
  const { turn = '?', calls, tokens, ending = 'open', continued, branch, inherited } = row
  const { key } = useViewing()
  const running = useRunning(row)
  const facts = joined(
    inherited && t('ledger.inherited'),
    continued && t('ledger.continued'),
    calls > 0 && t('counts.calls', { count: calls }),
    tokens > 0 && t('counts.tokens', { value: compact(tokens) }),
  )
  return (
    <div className={styles.turn}>
      <strong>{t('ledger.turn', { turn })}</strong>
      <span className="clip">
        {facts}
        {tokens > 0 && <TurnCost sessionKey={key} rowId={row.id} before=" · " />}
        {facts && ' · '}
        {running ? (
          <PresenceWord presence={running} />
        ) : (
          <span data-tone={endingTone(ending)}>{wordFor('endings', ending)}</span>
        )}
        {branch && <span data-tone="damage"> · {t('ledger.branch', { branch })}</span>}
      </span>
      <time title={dateAndTime(row.time)}>{clock(row.time)}</time>
      <span>{duration(row.durationMs)}</span>
    </div>
  )
}

function Message({ row }: { row: TextRow & LedgerRow }): ReactNode {
  const { kind, body = '' } = row
  return (
    <div className={kind === 'prompt' ? styles.prompt : kind === 'report' ? styles.report : styles.answer}>
      <Sender row={row} />
      {kind === 'prompt' ? (
        <p className="selectable" data-logged>
          {body.trim()}
        </p>
      ) : (
        <Markdown text={body} />
      )}
      <Footnote row={row} />
    </div>
  )
}

export function Footnote({ row }: { row: TextRow & LedgerRow }): ReactNode {
  const { t } = useTranslation()
  const { clipped, attachments, sentAt } = row
  return (
    <span className={styles.footnote}>
      {sentAt !== undefined && <span title={dateAndTime(sentAt)}>{t('queued.sentAt', { time: clock(sentAt) })}</span>}
      {clipped && <span>{t('ledger.more')}</span>}
      {attachments && <span>{t('counts.attachments', { count: attachments })}</span>}
      <Marks row={row} />
    </span>
  )
}

/** Says whose a message is, unless it is the user's or the model's. */
export function Sender({
  row: { kind, from, frame, children, senderOutcome },
}: {
  row: TextRow & LedgerRow
}): ReactNode {
  const { t } = useTranslation()
  if (frame?.kind === 'side') return <span className={styles.sender}>{t('conversation.side')}</span>
  if (frame) {
    return (
      <span className={styles.sender}>
        {t('conversation.relayed')}
        <SessionLink sessionId={frame.sessionId} knownAs={frame.title} />
      </span>
    )
  }
  if (from) return <span className={styles.sender}>{t(`ledger.from.${from}`)}</span>
  return (
    kind === 'report' && (
      <span className={styles.sender}>
        {t(children || senderOutcome ? 'ledger.from.subagent' : 'ledger.from.agent')}
        {children?.map((child) => (
          <ChildName key={child.key} child={child} />
        ))}
        {senderOutcome && (
          <span data-tone={outcomeTone(senderOutcome)}>
            {senderOutcome === 'ok'
              ? t('ledger.finished')
              : senderOutcome === 'subagent-failed'
                ? t('endings.error')
                : outcomeText(senderOutcome)}
          </span>
        )}
      </span>
    )
  )
}

function Note({ row }: { row: NoteRow }): ReactNode {
  const { t } = useTranslation()
  const { topic, text, approval } = row
  const isWarning = topic === 'restart' || topic === 'compaction-failed' || topic === 'unknown'
  return (
    <div className={styles.note}>
      <span data-tone={isWarning ? 'unsure' : undefined}>{t(`ledger.topics.${topic}`)}</span>
      <span className="clip" data-logged>
        {joined(text, approval && wordFor('decisions', approval.decision ?? 'waiting'))}
      </span>
      <hr />
      <time title={dateAndTime(row.time)}>{clock(row.time)}</time>
    </div>
  )
}

function FindingCard({ row: { finding } }: { row: FindingRow }): ReactNode {
  const { t } = useTranslation()
  const { title, explanation } = findingText(finding)
  const { code } = FINDINGS[finding.kind]
  return (
    <div className={styles.finding}>
      {code === 'seq-break' ? <GitBranch data-tone="damage" /> : <TriangleAlert data-tone="damage" />}
      <div className="selectable">
        <strong>{title}</strong>{' '}
        <span className="mono dim">
          {joined(code, finding.times > 1 && t('counts.times', { count: finding.times }))}
        </span>
        <p className="dim">{explanation}</p>
      </div>
    </div>
  )
}

function Cut({ row, canFold }: { row: CutRow; canFold: boolean }): ReactNode {
  const { t } = useTranslation()
  const { inherited, set } = useViewing()
  return (
    <div className={styles.note}>
      <History />
      <span className="clip">
        {t('ledger.cut', {
          turns: t('counts.turns', { count: row.turns }),
          calls: t('counts.calls', { count: row.calls }),
        })}
      </span>
      <hr />
      {canFold && (
        <button
          className="link"
          aria-expanded={inherited}
          onClick={(event) => {
            event.stopPropagation()
            set({ rowId: undefined, inherited: !inherited })
          }}
        >
          {t(inherited ? 'ledger.hideInherited' : 'ledger.showInherited')}
        </button>
      )}
    </div>
  )
}
