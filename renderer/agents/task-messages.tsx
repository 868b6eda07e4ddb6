import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { MESSAGE_FATES, type AgentRow, type TaskMessage } from '#shared/agents.ts'
import { DRAFTS, withRefused } from '#shared/drafts.ts'
import { taskKey } from '#shared/keys.ts'
import { api } from '../engine/api.ts'
import { refresh } from '../engine/queries.ts'
import { joined } from '../locales/format.ts'
import { useComposerFocus } from '../messaging/composer-focus.ts'
import { MessageBox } from '../messaging/message-box.tsx'
import { useDraft } from '../messaging/use-draft.ts'
import { Button } from '../ui/button.tsx'
import { Part } from '../ui/part.tsx'
import styles from './task.module.css'

const FATES = Object.keys(MESSAGE_FATES) as (keyof typeof MESSAGE_FATES)[]

export function TaskMessages({ agent, messages }: { agent: AgentRow; messages: TaskMessage[] }): ReactNode {
  const { t } = useTranslation()
  const { id, name, pane, queued } = agent
  const draft = useDraft(DRAFTS.task(id))
  const canSend = pane?.hasAgent && agent.hasFolder
  // What was typed stays in reach after its agent has gone.
  const hasBox = canSend || draft.text !== ''
  if (messages.length === 0 && !queued?.text && !hasBox) return null

  return (
    <Part label={t('agents.task.messages')}>
      {messages.map(({ from, type, text }, index) => {
        const fate = from === 'user' ? FATES.find((one) => MESSAGE_FATES[one] === type) : undefined
        return (
          <p key={index} className={`selectable ${styles.message}`}>
            <span className="dim">{from === 'agent' ? joined(name, type) : t(`agents.task.${fate ?? 'sent'}`)}</span>
            {text}
            {fate === 'unsent' && canSend && (
              <span>
                <Button onPress={() => draft.write(withRefused(draft.text, text))}>{t('agents.task.reuse')}</Button>
              </span>
            )}
          </p>
        )
      })}
      {queued?.text !== undefined && (
        <p className={`selectable ${styles.message}`}>
          <span className="dim">{joined(t('agents.task.sent'), t('agents.statuses.queued'))}</span>
          {queued.text}
        </p>
      )}
      {hasBox && <TaskBox agent={agent} />}
    </Part>
  )
}

export function TaskBox({ agent: { id, waitsFor } }: { agent: AgentRow }): ReactNode {
  const { t } = useTranslation()
  const draft = useDraft(DRAFTS.task(id))
  const box = useComposerFocus(taskKey(id))

  async function send(text: string, goAhead = false): Promise<void> {
    await api.followUp(id, { text, kind: waitsFor === 'answer' ? 'ANSWER' : 'NOTE' }, goAhead)
    refresh('task')
  }

  return (
    <MessageBox
      label={t('agents.task.followUp')}
      action={t('composer.send')}
      draft={draft}
      ref={box}
      send={(text) => send(text)}
    >
      {draft.refusal?.reason === 'editor-unrecognised' && (
        <Button onPress={() => draft.submit((text) => send(text, true))}>{t('agents.next.goAhead')}</Button>
      )}
    </MessageBox>
  )
}
