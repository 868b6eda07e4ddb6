import { ChevronDown, ChevronRight } from 'lucide-react'
import { Fragment, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { isStanding } from '#shared/concerns.ts'
import type { Done, StepsItem } from '#shared/conversation.ts'
import { useCall } from '../engine/queries.ts'
import { UNLOGGED } from '../ledger/live-rows.ts'
import { duration } from '../locales/format.ts'
import { TurnCost } from '../ui/cost.tsx'
import { useViewing } from '../window/viewing.ts'
import styles from './conversation.module.css'

/** What was done between a prompt and its answer, in a line. */
export function StepsLine({ item, directory }: { item: StepsItem; directory: string | undefined }): ReactNode {
  const { t } = useTranslation()
  const { key } = useViewing()
  const { id, isOpen, done, calls, thinkingMs, retries, turn } = item
  const { concerns = [] } = useCall('concerns', [key]).data ?? {}
  const doubts = concerns.filter(
    (concern) => isStanding(concern) && concern.rowId >= id && concern.rowId < item.to,
  ).length
  const withoutCalls = (): string => {
    if (id === UNLOGGED) return t('conversation.thinking')
    if (thinkingMs) return t('conversation.thoughtFor', { duration: duration(thinkingMs) })
    if (thinkingMs !== undefined) return t('conversation.thought')
    return t(retries > 0 || turn?.ending === 'error' ? 'conversation.modelFailed' : 'conversation.context')
  }
  return (
    <div className={styles.steps}>
      {isOpen ? <ChevronDown /> : <ChevronRight />}
      <span className={`clip ${styles.deeds}`}>
        <span>{calls > 0 ? `${t('conversation.steps', { count: calls })} · ` : withoutCalls()}</span>
        <Deeds done={done} directory={directory} />
      </span>
      {doubts > 0 && <span data-tone="unsure">· {t('concerns.count', { count: doubts })}</span>}
      {retries > 0 && <span data-tone="unsure">· {t('session.retries', { count: retries })}</span>}
      <span className={styles.figures} data-numeric>
        {duration(turn?.durationMs)}
        {turn?.durationMs !== undefined && <TurnCost sessionKey={key} rowId={turn.id} before=" · " />}
      </span>
    </div>
  )
}

function isFailing({ failed, passed }: Done): boolean {
  return failed > passed
}

/** A long line is cut on either side of its first failure, which stays in sight with what failed. */
function Deeds({ done, directory }: { done: Done[]; directory: string | undefined }): ReactNode {
  const { t } = useTranslation()
  const ordered = done.length > 3 ? done.toSorted((a, b) => Number(isFailing(b)) - Number(isFailing(a))) : done
  const first = ordered.findIndex(isFailing)
  const words = ordered.map((each, index) => (
    <Fragment key={each.deed}>
      <span className={index === first ? 'clip' : undefined}>
        {index > 0 && t('conversation.comma')}
        <Deed done={each} directory={directory} />
      </span>
      <Failures done={each} />
    </Fragment>
  ))
  return (
    <>
      {first > 0 && <span className={`clip ${styles.before}`}>{words.slice(0, first)}</span>}
      {words[first]}
      <span className="clip">{words.slice(first + 1)}</span>
    </>
  )
}

function Deed({ done: { deed, count, only }, directory }: { done: Done; directory: string | undefined }): ReactNode {
  const { t } = useTranslation()
  if (only === undefined || (deed !== 'read' && deed !== 'edit' && deed !== 'other'))
    return t(`conversation.deeds.${deed}`, { count })
  const isInside = directory !== undefined && only.startsWith(directory) && /[/\\]/.test(only.charAt(directory.length))
  return (
    <>
      {t(`conversation.verbs.${deed}`)}{' '}
      <span className="mono">{isInside ? only.slice(directory.length + 1) : only}</span>
    </>
  )
}

function Failures({ done }: { done: Done }): ReactNode {
  const { t } = useTranslation()
  if (done.failed === 0) return null
  const failures = done.calls === 1 ? t('conversation.failed') : t('conversation.someFailed', { count: done.failed })
  return (
    <span data-tone={isFailing(done) ? 'failed' : undefined}>
      {' '}
      ({isFailing(done) ? failures : failures + t('conversation.comma') + t('ledger.passedLater')})
    </span>
  )
}
