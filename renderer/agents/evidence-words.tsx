import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import type { Mergeability } from '#shared/attempts.ts'
import { headlineOf } from '#shared/concern-words.ts'
import { duration } from '../locales/format.ts'
import { useConcernWords } from '../messaging/concern-card.tsx'
import { TaskCost } from '../ui/cost.tsx'
import styles from './attempts.module.css'
import { useDoubts, type CheckState, type Evidence } from './evidence.ts'
import { ChangeCounts } from './status.tsx'

export const RUN_TONES: Record<CheckState, string> = {
  passed: 'ok',
  failed: 'failed',
  stale: 'unsure',
  comparing: 'benign',
  'timed-out': 'failed',
  cancelled: 'benign',
  'not-run': 'failed',
  'not-yet': 'benign',
  waiting: 'benign',
  running: 'busy',
  'cut-short': 'unsure',
}

const MARKS: Partial<Record<CheckState, string>> = { passed: '✓ ', failed: '✕ ' }

/** It is `bare` under a heading that says "Check". */
export function CheckWord({ evidence, bare }: { evidence: Evidence; bare?: boolean }): ReactNode {
  const { t } = useTranslation()
  const { checkState: state, check } = evidence
  if (!state) return null
  const word = t(`attempts.words.${state}`)
  return (
    <span data-tone={RUN_TONES[state]} title={check?.command}>
      <span aria-hidden>{MARKS[state]}</span>
      {bare ? word : t('attempts.named', { word })}
    </span>
  )
}

export function MergeWord({ merge }: { merge: Mergeability | undefined }): ReactNode {
  const { t } = useTranslation()
  if (!merge) return null
  if (merge.kind === 'conflicts')
    return (
      <span data-tone="unsure" title={merge.paths.join('\n')}>
        {t('attempts.merge.conflicts', { count: merge.paths.length })}
      </span>
    )
  return (
    <span
      data-tone={merge.kind === 'failed' || merge.kind === 'no-branch' ? 'unsure' : undefined}
      title={merge.kind === 'failed' ? merge.detail : t('attempts.merge.into', { branch: merge.branch })}
    >
      {t(`attempts.merge.${merge.kind}`)}
    </span>
  )
}

/** What speaks against a task's work, each in a line. */
export function useWarnings(agent: AgentRow, { isOnlyTests }: Evidence): string[] {
  const { t } = useTranslation()
  const words = useConcernWords()
  const doubts = useDoubts(agent)
  const isSaid = doubts.some(({ kind }) => kind === 'test-edited')
  return [...(isOnlyTests && !isSaid ? [t('attempts.onlyTests')] : []), ...doubts.map((one) => headlineOf(one, words))]
}

/** The size of its change, its time, its cost, and whether it merges. */
export function Measures({ agent, evidence }: { agent: AgentRow; evidence: Evidence }): ReactNode {
  const { t } = useTranslation()
  const { id, changes, workedMs } = agent
  return (
    <span className={`dim ${styles.measures}`}>
      {changes && <span>{changes.files > 0 ? <ChangeCounts agent={agent} /> : t('attempts.noChanges')}</span>}
      {workedMs !== undefined && <span>{duration(workedMs)}</span>}
      <TaskCost taskId={id} />
      <MergeWord merge={evidence.merge} />
    </span>
  )
}
