import { Code, FolderSearch } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow, TaskDetail } from '#shared/agents.ts'
import { isAgents } from '#shared/changes.ts'
import { isPriced } from '#shared/cost.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { joined } from '../locales/format.ts'
import { SessionLink } from '../messaging/session-link.tsx'
import { IconButton } from '../ui/button.tsx'
import { CostText } from '../ui/cost.tsx'
import { Part } from '../ui/part.tsx'
import { showReview } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import { LandingNote } from './landed.tsx'
import { LineCounts } from './status.tsx'
import styles from './task.module.css'

const FILES_SHOWN = 8

export function TaskOverview({ agent, detail }: { agent: AgentRow; detail: TaskDetail }): ReactNode {
  const { t } = useTranslation()
  const files = detail.changes?.files.filter(isAgents) ?? []
  return (
    <>
      <LandingNote agent={agent} className={styles.step} />
      <Part label={t('agents.task.objective')}>
        <p className={`selectable scroll ${styles.objective}`}>{detail.objective}</p>
      </Part>
      {agent.summary && agent.group !== 'working' && (
        <Part label={t('agents.task.summary')}>
          <p className="selectable">{agent.summary}</p>
        </Part>
      )}
      {detail.spawnedBy !== undefined && (
        <Part label={t('agents.task.spawnedBy')}>
          <SessionLink sessionId={detail.spawnedBy} />
        </Part>
      )}
      <TaskFacts agent={agent} />
      {files.length > 0 && (
        <Part label={t('agents.task.changes')}>
          {files.slice(0, FILES_SHOWN).map((file) => (
            <button key={file.path} className={`mono ${styles.file}`} onClick={() => showReview(agent.id, file.path)}>
              <span className="clip">{file.path}</span>
              <LineCounts {...file} />
            </button>
          ))}
          {files.length > FILES_SHOWN && (
            <button className="link" onClick={() => showReview(agent.id)}>
              {t('agents.task.allFiles', { count: files.length })}
            </button>
          )}
        </Part>
      )}
    </>
  )
}

export function TaskFacts({ agent }: { agent: AgentRow }): ReactNode {
  const { t } = useTranslation()
  const {
    id,
    kind,
    model,
    role,
    machine,
    folder,
    hasFolder,
    branch,
    worktree,
    rescued = [],
    pane,
    status,
    group,
  } = agent
  const cost = useCall('taskCosts', [[id]]).data?.[id]
  const unpriced = cost?.unpricedRequests ?? 0
  const actions = group !== 'foreign' && hasFolder && (
    <span>
      <IconButton icon={FolderSearch} label={t('agents.task.reveal')} onPress={() => attempt(api.revealTask(id))} />
      <IconButton icon={Code} label={t('agents.task.edit')} onPress={() => attempt(api.openInEditor(id))} />
    </span>
  )
  const markIdle = pane?.hasAgent && group === 'working' && status !== 'starting' && status !== 'queued' && (
    <button className="link" title={t('agents.task.markIdleHint')} onClick={() => attempt(api.markIdle(id))}>
      {t('agents.task.markIdle')}
    </button>
  )
  return (
    <>
      <Part label={t('agents.new.kind')} action={markIdle}>
        <p className="selectable">
          {joined(kind, model, role === 'reviewer' && t('agents.roles.reviewer'), machine, pane?.id)}
        </p>
      </Part>
      {(isPriced(cost) || unpriced > 0) && (
        <Part label={t('usage.cost')}>
          <p className="selectable">
            {isPriced(cost) ? <CostText cost={cost} /> : t('usage.unpriced', { count: unpriced })}
          </p>
        </Part>
      )}
      <Part label={t('agents.task.folder')} action={actions}>
        <p className="mono selectable">{hasFolder ? folder : agent.project}</p>
        {worktree && (
          <p className="dim selectable">
            {agent.isBranchRemoved ? t('landing.removed') : t(`agents.worktrees.${worktree}`, { branch })}
          </p>
        )}
        {!worktree && !hasFolder && <p className="dim selectable">{t('agents.task.folderGone', { folder })}</p>}
        {rescued.map((name) => (
          <p key={name} className="dim selectable">
            {t('agents.worktrees.rescued', { name })}
          </p>
        ))}
      </Part>
    </>
  )
}
