import { ArrowRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Cause } from '#shared/library.ts'
import { isAttempt } from '#shared/rows.ts'
import type { Detail, Overview, Pass } from '#shared/session.ts'
import { useCall } from '../engine/queries.ts'
import { showCause } from '../failures/store.ts'
import { duration, joined } from '../locales/format.ts'
import { findingText, wordFor } from '../locales/words.ts'
import { Part } from '../ui/part.tsx'
import { openChild, openSession } from '../window/navigation.ts'
import { useViewing } from '../window/viewing.ts'
import styles from './explanation.module.css'

/** Says in plain words what a row means, and where to go from it. */
export function Explanation({
  detail: { row, cause, passed },
  overview,
  isRunning,
}: {
  detail: Detail
  overview: Overview
  isRunning: boolean
}): ReactNode {
  const { t } = useTranslation()
  const { key, tab, jump: jumpHere } = useViewing()
  const marks = {
    unverified: row.unverified,
    replaced: row.replaced,
    inherited: row.inherited || row.kind === 'cut',
    pruned: row.kind === 'call' && row.pruned,
    outlived: row.kind === 'call' && row.work?.endPosition !== undefined,
    unread: row.kind === 'call' && row.work?.kind === 'job' && row.work.outputRowIds.length === 0,
    ambiguous: row.kind === 'call' && row.ambiguous,
    unfinished: 'interrupted' in row && row.interrupted,
  }
  const approval = 'approval' in row ? row.approval : undefined
  const sentences = isRunning
    ? []
    : [
        isAttempt(row) && row.outcome !== 'ok' && t(`inspector.explain.${row.outcome}`, { detail: row.detail }),
        ...(row.kind === 'call' ? (row.children ?? []) : []).map((child) => 'error' in child && child.error),
        approval &&
          `${t('inspector.approval')}: ${joined(wordFor('decisions', approval.decision ?? 'waiting'), approval.reason)}`,
        ...overview.findings
          .filter(({ rowId }) => rowId === row.id)
          .flatMap((finding) => findingText(finding).explanation),
        ...Object.entries(marks).map(
          ([mark, applies]) => applies && t(`inspector.marks.${mark as keyof typeof marks}`),
        ),
        cause && !passed && cause.kind !== 'background' && t('inspector.neverPassed'),
      ].filter(Boolean)
  if (sentences.length === 0 && !row.children) return null

  const jump = (rowId: number): void => (rowId === row.id ? jumpHere(rowId) : openSession(key, rowId))
  return (
    <Part label={t('inspector.happened')}>
      {sentences.map((sentence) => (
        <p key={String(sentence)} className="selectable">
          {sentence}
        </p>
      ))}
      {row.children?.map((child) => (
        <Lead key={child.key} onClick={() => openChild(child.key)}>
          {t('ledger.openChild', { title: child.title ?? t('untitled') })}
        </Lead>
      ))}
      {passed && (
        <Lead onClick={() => jump(passed.rowId)}>
          {passed.afterMs === undefined
            ? t('inspector.passed')
            : t('inspector.passedAfter', { duration: duration(passed.afterMs) })}
        </Lead>
      )}
      {passed && row.kind === 'call' && <EditsBetween pass={passed} onJump={jump} />}
      {cause && !isRunning && <Elsewhere cause={cause} imports={overview.origin.kind === 'import'} />}
      {tab === 'failures' && <Lead onClick={() => jump(row.id)}>{t('inspector.showInLedger')}</Lead>}
    </Part>
  )
}

function EditsBetween({ pass, onJump }: { pass: Pass; onJump: (rowId: number) => void }): ReactNode {
  const { t } = useTranslation()
  const { edits, editCount, hasUnseenWork } = pass
  return (
    <>
      {(editCount > 0 || !hasUnseenWork) && (
        <p className={styles.edits}>
          {t(editCount > 0 ? 'inspector.editsBetween' : 'inspector.noEditsBetween')}
          {edits.map(({ rowId, path, by }, index) => (
            <button key={index} className="link" onClick={() => (by ? openSession(by.key, rowId) : onJump(rowId))}>
              <span className="mono">{path}</span>
              {by && ` ${t('inspector.bySubagent', { title: by.title ?? t('untitled') })}`}
            </button>
          ))}
          {editCount > edits.length && t('failures.shown', { shown: edits.length, total: editCount })}
        </p>
      )}
      {hasUnseenWork && <p>{t('inspector.unseenWork')}</p>}
    </>
  )
}

function Elsewhere({ cause, imports }: { cause: Cause; imports: boolean }): ReactNode {
  const { t } = useTranslation()
  const { total = 0, sessions = 0 } = useCall('occurrences', [{ imports }, cause]).data ?? {}
  return (
    total > 1 && (
      <Lead onClick={() => showCause(cause, imports)}>
        {t('inspector.seen', {
          times: t('counts.times', { count: total }),
          sessions: t('counts.sessions', { count: sessions }),
        })}
      </Lead>
    )
  )
}

function Lead({ onClick, children }: { onClick: () => void; children: ReactNode }): ReactNode {
  return (
    <button className={`link ${styles.lead}`} onClick={onClick}>
      {children}
      <ArrowRight />
    </button>
  )
}
