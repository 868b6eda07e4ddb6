import { isUnfinished } from '#shared/agents.ts'
import type { Showing } from '#shared/calls/host.ts'
import type { Destination, InboxGroup, InboxItem } from '#shared/inbox.ts'
import type { Catalogue } from '#shared/locales/catalogue.ts'
import type { Settings } from '#shared/settings.ts'
import { fill, head, withoutControls } from '#shared/text.ts'
import { maskExcerpt } from '../engine/secrets/mask.ts'

/** Which of the Inbox's new items are notified, and in what words. */

export type Words = Pick<Catalogue, 'notifications' | 'limits'>

export interface Notice {
  title: string
  body: string
  leadsTo: Destination
}

const SWITCHES = {
  waiting: 'notifyWaiting',
  'going-wrong': 'notifyGoingWrong',
  'ended-badly': 'notifyEndedBadly',
  finished: 'notifyFinished',
} as const satisfies Record<InboxGroup, keyof Settings>
const LINES = 5
const TITLE_CHARS = 80

function isOnScreen({ leadsTo, taskId }: InboxItem, showing: Showing | undefined): boolean {
  if (showing?.screen === 'sessions') return showing.key !== undefined && showing.key === leadsTo.key
  if (showing?.screen === 'agents') return showing.agent !== undefined && showing.agent === taskId
  return showing?.screen === 'inbox'
}

/** `showing` is undefined unless the window is in front. To set a limit is to ask to hear of it. */
export function isToNotify(item: InboxItem, settings: Settings, showing: Showing | undefined): boolean {
  return (item.news.is === 'limit' || settings[SWITCHES[item.group]]) && !isOnScreen(item, showing)
}

function headlineOf({ kind, group, news }: InboxItem, { notifications, limits }: Words): string {
  if (news.is === 'limit') return limits.outcomes[news.record.outcome][news.record.scope]
  if (news.is === 'undelivered') return notifications.undelivered
  if (news.is === 'task') {
    const { status } = news.agent
    return notifications[`agent-${isUnfinished(status) ? status : status === 'completed' ? 'finished' : 'blocked'}`]
  }
  if (kind === 'concern') return notifications[group === 'going-wrong' ? 'going-wrong' : 'doubtful']
  return notifications[kind === 'blocked' ? 'agent-blocked' : kind]
}

/** A session that has no title yet goes by the start of its first prompt, which can hold a secret. */
function nameOf({ title = '' }: InboxItem): string {
  return head(withoutControls(maskExcerpt(title, [])).replace(/\s+/g, ' '), TITLE_CHARS)
}

/** It names sessions and no more, since notifications show on locked screens. */
export function noticeOf(items: InboxItem[], words: Words): Notice {
  const [first] = items
  if (first && items.length === 1)
    return { title: headlineOf(first, words), body: nameOf(first), leadsTo: first.leadsTo }
  const lines = items.slice(0, LINES).map((item) => {
    const [what, name] = [headlineOf(item, words), nameOf(item)]
    return name ? fill(words.notifications.line, { what, name }) : what
  })
  return {
    title: fill(words.notifications.several, { count: items.length }),
    body: [...lines, ...(items.length > LINES ? ['…'] : [])].join('\n'),
    leadsTo: {},
  }
}
