import { wantsAttention, type AgentRow } from '#shared/agents.ts'
import { INBOX_GROUPS, type InboxItem } from '#shared/inbox.ts'
import type { Undelivered, WaitingAsk } from '#shared/messaging.ts'

/** All that the Inbox is worked out from. */
export interface Sources {
  asks: WaitingAsk[]
  undelivered: Undelivered[]
  agents: AgentRow[]
}

function askItem(ask: WaitingAsk): InboxItem {
  const { id, kind, sessionId, since, context: { key, rowId, title } = {} } = ask
  return {
    id: `ask ${id}`,
    kind,
    group: 'waiting',
    title,
    sessionId,
    at: since,
    leadsTo: { key, rowId },
    news: { is: 'ask', ask },
  }
}

function taskItem(agent: AgentRow): InboxItem {
  const { id: taskId, name: title, project, status } = agent
  const [kind, group] =
    status === 'blocked'
      ? (['blocked', 'waiting'] as const)
      : status === 'completed'
        ? (['finished', 'finished'] as const)
        : ([status === 'failed' ? 'failed' : 'interrupted', 'ended-badly'] as const)
  return {
    id: `task ${taskId} ${status}`,
    kind,
    group,
    title,
    taskId,
    project,
    at: undefined,
    leadsTo: { taskId },
    news: { is: 'task', agent },
  }
}

function undeliveredItem(text: Undelivered): InboxItem {
  const { id, sessionId, sentAt } = text
  return {
    id: `undelivered ${id}`,
    kind: 'failed',
    group: 'ended-badly',
    title: undefined,
    sessionId,
    at: sentAt,
    leadsTo: {},
    news: { is: 'undelivered', text },
  }
}

export function itemsOf({ asks, undelivered, agents }: Sources): InboxItem[] {
  return [
    ...asks.map(askItem),
    ...agents.filter(wantsAttention).map(taskItem),
    ...undelivered.filter(({ isDismissed }) => !isDismissed).map(undeliveredItem),
  ].toSorted((a, b) => INBOX_GROUPS.indexOf(a.group) - INBOX_GROUPS.indexOf(b.group) || (b.at ?? 0) - (a.at ?? 0))
}
