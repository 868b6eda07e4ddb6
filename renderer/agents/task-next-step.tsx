import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow, TaskDetail } from '#shared/agents.ts'
import { api } from '../engine/api.ts'
import { ActionButton } from './action-button.tsx'
import { errorText } from './status.tsx'
import styles from './task.module.css'

/** What a task needs of the user, if anything, with the button that does it. */
export function NextStep({ agent, detail }: { agent: AgentRow; detail: TaskDetail | undefined }): ReactNode {
  const { t } = useTranslation()
  const { id, pane, waitsFor, canResume, canStartAgain, queued, status } = agent
  const error = errorText(agent)
  const step = (text: string, ...actions: [string, (id: string) => Promise<unknown>][]): ReactNode => (
    <div className={styles.step}>
      <p className="selectable">{text}</p>
      {actions.map(([label, act]) => (
        <ActionButton key={`${id} ${label}`} act={() => act(id)}>
          {label}
        </ActionButton>
      ))}
    </div>
  )
  if (pane?.claim === 'foreign') return step(t('agents.next.foreign'))
  if (pane?.claim === 'likely')
    return step(t('agents.next.likely', { pane: pane.id }), [t('agents.next.confirm'), api.confirmPane])
  if (queued && !waitsFor)
    return step(t(`agents.next.waits.${queued.for}`), [t('agents.next.leaveQueue'), api.leaveQueue])
  if (waitsFor === 'unconfirmed')
    return step(
      t(detail?.unconfirmed?.inPane ? 'agents.next.inPane' : 'agents.next.unconfirmed'),
      [t('receipts.sendAgain'), api.sendWaiting],
      [t('agents.next.giveUp'), api.markIdle],
    )
  if (waitsFor === 'unrecognised')
    return step(t('agents.next.unrecognised'), [t('agents.next.goAhead'), api.sendWaiting])
  if (waitsFor) return step(t(`agents.next.${waitsFor}`))
  if (canStartAgain) return step(error ?? t('agents.next.neverStarted'), [t('agents.next.startAgain'), api.startAgain])
  if (canResume)
    return step((agent.problem?.reason !== 'pane-gone' && error) || t('agents.next.paneGone'), [
      t('agents.next.resume'),
      api.resumeTask,
    ])
  if (status === 'queued') return step(t('agents.next.waits.start'))
  return error && step(error)
}
