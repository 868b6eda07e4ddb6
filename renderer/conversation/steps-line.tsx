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
  // What went wrong comes first, since the end of a long line is out of sight.
  const ordered = done.toSorted((a, b) => Number(b.failed > b.passed) - Number(a.failed > a.passed))
  return (
    <div className={styles.steps}>
      {isOpen ? <ChevronDown /> : <ChevronRight />}
      <span className="clip">
        {calls > 0 ? `${t('conversation.steps', { count: calls })} · ` : withoutCalls()}
        {(done.length > 3 ? ordered : done).map((each, index) => (
          <Fragment key={each.deed}>
            {index > 0 && t('conversation.comma')}
            <Deed done={each} directory={directory} />
          </Fragment>
        ))}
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

function Deed({ done, directory }: { done: Done; directory: string | undefined }): ReactNode {
  const { t } = useTranslation()
  const { deed, count, only, calls, failed, passed } = done
  const isInside = directory !== undefined && only?.startsWith(directory) && /[/\\]/.test(only.charAt(directory.length))
  const failures = calls === 1 ? t('conversation.failed') : t('conversation.someFailed', { count: failed })
  return (
    <>
      {only !== undefined && (deed === 'read' || deed === 'edit' || deed === 'other') ? (
        <>
          {t(`conversation.verbs.${deed}`)}{' '}
          <span className="mono">{isInside ? only.slice(directory.length + 1) : only}</span>
        </>
      ) : (
        t(`conversation.deeds.${deed}`, { count })
      )}
      {failed > 0 && (
        <span data-tone={passed < failed ? 'failed' : undefined}>
          {' '}
          ({passed < failed ? failures : failures + t('conversation.comma') + t('ledger.passedLater')})
        </span>
      )}
    </>
  )
}
