import { useEffect, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { isActive, type AgentRow, type TaskDetail } from '#shared/agents.ts'
import { isAgents } from '#shared/changes.ts'
import { toProblem } from '#shared/errors.ts'
import { taskKey } from '#shared/keys.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { useIsWanted } from '../messaging/composer-focus.ts'
import { LimitCards } from '../messaging/limit-card.tsx'
import { Button } from '../ui/button.tsx'
import { Segments } from '../ui/choices.tsx'
import inspector from '../ui/inspector.module.css'
import { Part } from '../ui/part.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { useKeptScroll } from '../ui/use-kept-scroll.ts'
import { useKept } from '../window/kept.ts'
import { openSession, showAgent, showReview } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import { ActionButton } from './action-button.tsx'
import { Attempts } from './attempts.tsx'
import { CloseDialog } from './close-dialog.tsx'
import { OverwrittenWork } from './overwritten-work.tsx'
import { AgentStatus } from './status.tsx'
import { TaskCommands } from './task-commands.tsx'
import { TaskConcerns } from './task-concerns.tsx'
import { TaskMessages } from './task-messages.tsx'
import { NextStep } from './task-next-step.tsx'
import { TaskFacts, TaskOverview } from './task-overview.tsx'
import { TaskResult } from './task-result.tsx'
import styles from './task.module.css'
import { useSeen } from './use-seen.ts'

type Tab = 'task' | 'transcript' | 'review' | 'result'

export function TaskInspector({ agent }: { agent: AgentRow }): ReactNode {
  const { t } = useTranslation()
  const { id, name, status, group, pane } = agent
  const isOurs = group !== 'foreign'
  const { data: detail, error } = useCall('task', isOurs ? [id] : undefined)
  const [tab, setTab] = useKept<Tab>(`tab ${id}`, 'task')
  const scroll = useKeptScroll(`${tab} ${id}`)
  const [isClosing, setClosing] = useState(false)
  // A reply has been drafted, and its box is on the first tab.
  const isBoxWanted = useIsWanted(taskKey(id))
  useEffect(() => {
    if (isBoxWanted) setTab('task')
  }, [isBoxWanted, setTab])

  useSeen(agent)

  /** A transcript and a review each need a whole screen. */
  function show(next: Tab): void {
    if (next === 'transcript') attempt(api.transcriptKey(id).then(openSession))
    else if (next === 'review') showReview(id)
    else setTab(next)
  }

  const files = detail?.changes?.files.filter(isAgents).length
  const tabs = (['task', 'transcript', 'review', 'result'] as const)
    .filter((value) => value !== 'transcript' || detail?.hasTranscript)
    .map((value): [Tab, string] => [
      value,
      value === 'review' ? `${t('review.title')}${files ? ` ${files}` : ''}` : t(`agents.tabs.${value}`),
    ])
  const problem = error ? toProblem(error) : detail?.problem
  return (
    <aside className={inspector.inspector} aria-label={t('agents.tabs.task')}>
      <header className={inspector.header}>
        <h2 className="clip selectable">{name}</h2>
        <span className={styles.actions}>
          {pane?.claim === 'ours' && pane.hasAgent && isActive(status) && status !== 'starting' && (
            <ActionButton key={id} act={() => api.interruptTask(id)}>
              {t('agents.interrupt')}
            </ActionButton>
          )}
          {isOurs && status !== 'starting' && (status !== 'closed' || agent.worktree === 'present') && (
            <Button onPress={() => setClosing(true)}>{t(status === 'closed' ? 'agents.close.tidy' : 'close')}</Button>
          )}
        </span>
        <p>
          <AgentStatus agent={agent} />
        </p>
        {isOurs && <Segments label={t('inspector.tabs.label')} value={tab} options={tabs} onChange={show} />}
      </header>
      <div ref={scroll} className={`scroll ${inspector.body}`} tabIndex={0}>
        {problem && <Refusal problem={problem} />}
        <div className={styles.none}>
          <LimitCards of={id} />
        </div>
        <NextStep agent={agent} detail={detail} />
        <OverwrittenWork id={id} detail={detail} />
        {detail?.hasTranscript && <TaskConcerns key={id} agent={agent} />}
        {!isOurs && <TaskFacts agent={agent} />}
        {detail && <TabBody tab={tab} agent={agent} detail={detail} />}
      </div>
      {isClosing && <CloseDialog agent={agent} onDone={() => setClosing(false)} />}
    </aside>
  )
}

interface TabProps {
  tab: Tab
  agent: AgentRow
  detail: TaskDetail
}

function TabBody({ tab, agent, detail }: TabProps): ReactNode {
  const { t } = useTranslation()
  if (tab === 'result') return <TaskResult agent={agent} detail={detail} />
  const hasCommands = agent.setUp !== undefined || agent.check !== undefined
  return (
    <>
      {agent.attempt && (
        <Part label={t('attempts.title')}>
          <Attempts agent={agent} onPick={showAgent} />
        </Part>
      )}
      {hasCommands && <TaskCommands agent={agent} />}
      <TaskOverview agent={agent} detail={detail} />
      {!hasCommands && <TaskCommands agent={agent} />}
      <TaskMessages agent={agent} messages={detail.messages} />
    </>
  )
}
