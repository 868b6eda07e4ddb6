import type { AgentRow } from '#shared/agents.ts'
import { inOrder, MARKS, type InboxItem } from '#shared/inbox.ts'
import type { Link, Presence, Undelivered, WaitingAsk } from '#shared/messaging.ts'
import { workIdOf } from '#shared/origin.ts'
import { isRefused, judgedBy, type Dsh } from '#shared/verdict.ts'
import type { Digest, Refusal } from '../library/digests.ts'
import { isAsleep } from '../messaging/policy.ts'
import { withLimits, type LimitNews } from './limit-items.ts'
import { lastWordAt, silentAt } from './trouble.ts'
import { hasUnendedWork, sessionItems, subjectOf, UNSEEN_MS, type Signs } from './session-items.ts'
import { isAtWork, taskItems } from './task-items.ts'

/** A DSH to which we have no connection says nothing as it ends. */
const ELSEWHERE_MS = 15_000

/** What DSH, herdr and our own records say. */
export interface Heard {
  link: Pick<Link, 'state' | 'presences'>
  asks: WaitingAsk[]
  undelivered: Undelivered[]
  agents: AgentRow[]
  limits: LimitNews[]
}

/** All that the Inbox is worked out from. */
export interface Sources extends Heard {
  digests: Digest[]
  refusals: Refusal[]
  isLoaded: (logPath: string) => boolean | undefined
  usersDsh: (logPath: string) => Dsh | undefined
  now: number
}

/** The sessions and tasks whose logs are needed, whether or not they are unread. */
export function idsOfInterest({ link, asks, undelivered, agents, limits }: Heard): string[] {
  return [
    ...Object.keys(link.presences).filter((id) => link.presences[id] !== 'live' && !isAsleep(link.presences[id]!)),
    ...[...asks, ...undelivered].flatMap(({ sessionId }) => sessionId ?? []),
    ...agents.filter((agent) => agent.unseen || agent.group === 'needs-you' || isAtWork(agent)).map(({ id }) => id),
    ...limits.flatMap(({ record, isRead }) => (isRead ? [] : (record.spender?.id ?? []))),
  ]
}

function askItem(ask: WaitingAsk, digest: Digest | undefined): InboxItem {
  const { id, kind, sessionId, since, context: { key, rowId, title, directory } = {} } = ask
  const own = digest?.entry.id === sessionId ? digest.entry : digest?.subagents.find((one) => one.id === sessionId)
  const logged = own?.lastTurn?.ask
  return {
    ...(digest ? subjectOf(digest) : { title, sessionId, project: directory }),
    id: `ask ${id}`,
    kind,
    group: 'waiting',
    // It may have waited since before we connected.
    at: logged ? Math.min(since, own.lastAt ?? since) : since,
    since: digest?.entry.lastTurn?.startedAt,
    subagent: own && own !== digest?.entry ? { id: own.id, key: own.key, title: own.title } : undefined,
    leadsTo: { key, rowId },
    news: { is: 'ask', ask },
  }
}

function undeliveredItem(text: Undelivered, digest: Digest | undefined): InboxItem {
  const { id, sessionId, sentAt } = text
  const subject = digest ? subjectOf(digest) : { title: undefined, sessionId }
  const news = { is: 'undelivered', text } as const
  return { ...subject, id: `undelivered ${id}`, kind: 'failed', group: 'ended-badly', at: sentAt, leadsTo: {}, news }
}

function refusalItems({ entry, file, modifiedMs }: Refusal, dsh: Dsh | undefined): InboxItem[] {
  const findings = judgedBy(file.findings, dsh).filter(isRefused)
  if (findings.length === 0) return []
  const { key, id: sessionId, title, project } = entry
  const name = MARKS.refusal(key, findings[0]!)
  return [
    {
      title,
      sessionId,
      project,
      id: name,
      kind: 'failed',
      group: 'ended-badly',
      at: modifiedMs,
      leadsTo: { key },
      mark: { name, upTo: modifiedMs },
      news: { is: 'refused', finding: findings[0]! },
    },
  ]
}

function signsOf({ entry, subagents }: Digest, { link, isLoaded, now }: Sources): Signs {
  const presenceOf = ({ id = '' }: { id: string | undefined }): Presence | undefined =>
    Object.hasOwn(link.presences, id) && !isAsleep(link.presences[id]!) ? link.presences[id] : undefined
  const presence = presenceOf(entry)
  const mustLook = presence === undefined && hasUnendedWork(entry)
  return {
    presence,
    subagents: subagents.flatMap((subagent) => presenceOf(subagent) ?? []),
    isLoaded: mustLook ? isLoaded(entry.path) : undefined,
    now,
  }
}

/** When a session's items would differ although nothing else has happened. */
function changesAt(digest: Digest, { presence, isLoaded, now }: Signs): (number | undefined)[] {
  if (presence !== undefined) return [silentAt(digest)]
  if (!hasUnendedWork(digest.entry) || isLoaded === false) return []
  return [isLoaded ? now + ELSEWHERE_MS : lastWordAt(digest) + UNSEEN_MS]
}

/** The items, and when time alone will next change them. */
export function itemsOf(sources: Sources): { items: InboxItem[]; nextAt: number | undefined } {
  const { asks, undelivered, agents, digests, refusals, link, usersDsh, now } = sources
  const byId = new Map(
    digests.flatMap((digest) => [
      ...digest.subagents.map(({ id }) => [id, digest] as const),
      [workIdOf(digest.entry), digest] as const,
    ]),
  )
  const sessions = digests
    .filter(({ entry }) => entry.origin.kind !== 'task')
    // Until DSH has answered, nothing can be said of work that has no end.
    .filter(({ entry }) => link.state !== 'connecting' || !hasUnendedWork(entry))
    .map((digest) => [digest, signsOf(digest, sources)] as const)
  const refused = refusals.flatMap((refusal) => refusalItems(refusal, usersDsh(refusal.entry.path)))
  const items = [
    ...asks.map((ask) => askItem(ask, byId.get(ask.sessionId))),
    ...sessions.flatMap(([digest, signs]) => sessionItems(digest, signs)),
    ...agents.flatMap((agent) => taskItems(agent, byId.get(agent.id), now)),
    ...undelivered
      .filter(({ isDismissed }) => !isDismissed)
      .map((text) => undeliveredItem(text, byId.get(text.sessionId ?? ''))),
    ...refused,
  ]
  const times = [
    ...sessions.flatMap(([digest, signs]) => changesAt(digest, signs)),
    ...agents
      .filter(isAtWork)
      .flatMap(({ id }) => byId.get(id) ?? [])
      .map(silentAt),
  ].filter((time): time is number => time !== undefined && time > now)
  return {
    items: inOrder(withLimits(items, sources.limits, digests)),
    nextAt: times.length > 0 ? Math.min(...times) : undefined,
  }
}
