import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { UNSENT_MESSAGE, type AgentRow, type TaskMessage } from '#shared/agents.ts'
import { api } from '../engine/api.ts'
import { refresh } from '../engine/queries.ts'
import { joined } from '../locales/format.ts'
import { MessageBox } from '../messaging/message-box.tsx'
import { useDraft } from '../messaging/use-draft.ts'
import { Part } from '../ui/part.tsx'
import styles from './task.module.css'

export function TaskMessages({ agent, messages }: { agent: AgentRow; messages: TaskMessage[] }): ReactNode {
  const { t } = useTranslation()
  const { id, name, pane, waitsFor, queued } = agent
  const draft = useDraft(`task ${id}`)
  if (messages.length === 0 && !queued?.text && !pane?.hasAgent) return null

  async function send(text: string): Promise<void> {
    await api.followUp(id, { text, kind: waitsFor === 'answer' ? 'ANSWER' : 'NOTE' })
    refresh('task')
  }

  return (
    <Part label={t('agents.task.messages')}>
      {messages.map(({ from, type, text }, index) => (
        <p key={index} className={`selectable ${styles.message}`}>
          <span className="dim">
            {joined(
              from === 'agent' ? name : t(type === UNSENT_MESSAGE ? 'agents.task.unsent' : 'agents.task.sent'),
              from === 'agent' && type,
            )}
          </span>
          {text}
        </p>
      ))}
      {queued?.text !== undefined && (
        <p className={`selectable ${styles.message}`}>
          <span className="dim">{joined(t('agents.task.sent'), t('agents.statuses.queued'))}</span>
          {queued.text}
        </p>
      )}
      {pane?.hasAgent && agent.hasFolder && (
        <MessageBox label={t('agents.task.followUp')} action={t('composer.send')} draft={draft} send={send} />
      )}
    </Part>
  )
}
