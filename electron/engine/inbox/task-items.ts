import type { AgentRow } from '#shared/agents.ts'
import { hasFailedItsCheck, hasPassedItsCheck } from '#shared/attempts.ts'
import type { InboxItem } from '#shared/inbox.ts'
import type { Digest } from '../library/digests.ts'
import { doubtAbout, liveConcerns, silence } from './trouble.ts'

export function isAtWork({ group, status }: AgentRow): boolean {
  return group === 'working' && (status === 'working' || status === 'running')
}

/** What a task has to tell. Not every kind of agent has a transcript, and so a digest. */
export function taskItems(agent: AgentRow, digest: Digest | undefined, now: number): InboxItem[] {
  const { id: taskId, name: title, project, status, waitsFor, unseen } = agent
  const subject = { title, taskId, project, cost: digest?.cost }
  if (isAtWork(agent)) return digest ? [...liveConcerns(digest, subject), ...silence(digest, subject, now)] : []

  const lastTurn = digest?.entry.lastTurn
  const common = { ...subject, since: lastTurn?.startedAt ?? agent.createdAt, leadsTo: { taskId } }
  // Where the user has a check of their own, only that counts.
  const isChecked =
    status === 'completed' && (agent.check ? hasPassedItsCheck(agent.check) : digest?.isChecked === true)
  const news = { is: 'task', agent, isChecked } as const
  if (status === 'blocked') {
    const id = `blocked ${taskId} ${waitsFor}`
    return [{ ...common, id, kind: 'blocked', group: 'waiting', at: digest?.entry.lastAt, news }]
  }
  if (!unseen) return []

  // The record says when the end was noticed, which with the app closed can be hours later.
  const at = (status === 'completed' ? lastTurn?.endedAt : undefined) ?? digest?.entry.lastAt
  const round = { ...common, id: `round ${taskId} ${status}`, at }
  if (status !== 'completed' || agent.problem)
    return [
      {
        ...round,
        kind: status === 'failed' || status === 'completed' ? 'failed' : 'interrupted',
        group: 'ended-badly',
        news,
      },
    ]
  if (hasFailedItsCheck(agent.check))
    return [{ ...round, id: `${round.id} check`, kind: 'failed', group: 'ended-badly', news }]
  const concern = doubtAbout(digest)
  if (concern) return [{ ...round, kind: 'concern', group: 'ended-badly', news: { is: 'concern', concern } }]
  return [{ ...round, kind: 'finished', group: 'finished', news }]
}
