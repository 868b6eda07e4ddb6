import { CircleAlert, CircleCheck, Hand } from 'lucide-react'
import { lazy, Suspense, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import { AgentStatus, ChangeCounts, errorText } from '../agents/status.tsx'
import { useAgents } from '../agents/store.ts'
import paneStyles from '../agents/terminal.module.css'
import { api } from '../engine/api.ts'
import styles from '../messaging/ask-card.module.css'
import { Button } from '../ui/button.tsx'
import { showAgent } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'

const AgentDialog = lazy(() => import('../agents/agent-dialog.tsx'))

/** A blocked or finished agent, in the Inbox. */
export function AgentCard({ agent }: { agent: AgentRow }): ReactNode {
  const { t } = useTranslation()
  const { id, name, folder, waitsFor, summary } = agent

  function show(): void {
    showAgent(id)
    if (waitsFor) useAgents.setState({ layout: 'panes', shown: undefined })
  }

  return (
    <article className={styles.card} aria-label={name}>
      <header>
        {waitsFor ? (
          <Hand data-tone="unsure" />
        ) : agent.status === 'completed' ? (
          <CircleCheck className="dim" />
        ) : (
          <CircleAlert data-tone="failed" />
        )}
        <strong>{name}</strong>
        <span className="mono dim clip">{folder}</span>
        <div>
          <AgentStatus agent={agent} />
        </div>
      </header>
      {waitsFor === 'dialog' && agent.pane && (
        <div className={paneStyles.inCard}>
          <Suspense>
            <AgentDialog agent={agent} />
          </Suspense>
        </div>
      )}
      <footer>
        <p className="selectable">
          {waitsFor && waitsFor !== 'answer' ? t(`agents.next.${waitsFor}`) : (errorText(agent) ?? summary)}{' '}
          <span className="dim">
            <ChangeCounts agent={agent} />
          </span>
        </p>
        {!waitsFor && <Button onPress={() => attempt(api.markSeen(id))}>{t('dismiss')}</Button>}
        <Button primary onPress={show}>
          {t('agents.show')}
        </Button>
      </footer>
    </article>
  )
}
