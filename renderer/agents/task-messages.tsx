import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow, TaskMessage } from '#shared/agents.ts'
import { api } from '../engine/api.ts'
import { refresh } from '../engine/queries.ts'
import { joined } from '../locales/format.ts'
import { MessageBox } from '../messaging/message-box.tsx'
import { useDraft } from '../messaging/use-draft.ts'
import { Part } from '../ui/part.tsx'
import styles from './task.module.css'

export function TaskMessages({ agent, messages }: { agent: AgentRow; messages: TaskMessage[] }): ReactNode {
  const { t } = useTranslation()
  const { id, name, pane, waitsFor } = agent
  const draft = useDraft(`task ${id}`)
  if (messages.length === 0 && !pane?.hasAgent) return null

  async function send(text: string): Promise<void> {
    await api.followUp(id, { text, kind: waitsFor === 'answer' ? 'ANSWER' : 'NOTE' })
    refresh('task')
  }

  return (
    <Part label={t('agents.task.messages')}>
      {messages.map(({ from, type, text }, index) => (
        <p key={index} className={`selectable ${styles.message}`}>
          <span className="dim">
            {joined(from === 'agent' ? name : t('agents.task.sent'), from === 'agent' && type)}
          </span>
          {text}
        </p>
      ))}
      {pane?.hasAgent && (
        <MessageBox label={t('agents.task.followUp')} action={t('composer.send')} draft={draft} send={send} />
      )}
    </Part>
  )
}
