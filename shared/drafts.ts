import type { Ask, Undelivered } from './messaging.ts'
import { head } from './text.ts'

/** With its length, this much of an answer tells it from the others of its session. */
const NAMING_CHARS = 200

/** The names that drafts are stored under. */
export const DRAFTS = {
  session: (sessionId: string) => sessionId,
  newSession: 'new session',
  newSessionFolder: 'new session folder',
  task: (taskId: string) => `task ${taskId}`,
  newSessionSetup: 'new session setup',
  edit: (sessionId: string, promptIndex: number) => `edit ${sessionId} ${promptIndex}`,
  /** Holds a line from when it leaves its box until it is known to have run. */
  command: (sessionId: string, sentAt: number) => `command ${sessionId} ${sentAt}`,
  review: (taskId: string) => `review ${taskId}`,
  landing: (taskId: string) => `landing ${taskId}`,
  aside: (sessionId: string) => `aside ${sessionId}`,
  relay: (fromId: string, answer: string) => `relay ${fromId} ${answer.length} ${head(answer, NAMING_CHARS)}`,
  answer: ({ sessionId, id }: Ask) => `answer ${sessionId} ${id}`,
}

/** The session and the ask, or the task, without which a draft has no box to show in. */
export function draftOwner(name: string): { sessionId?: string; askId?: string; sentAt?: number; taskId?: string } {
  const [kind, id, third] = name.split(' ')
  if (id === undefined) return { sessionId: name }
  if (kind === 'task' || kind === 'review' || kind === 'landing') return { taskId: id }
  if (kind === 'answer') return { sessionId: id, askId: third }
  if (kind === 'command') return { sessionId: id, sentAt: Number(third) }
  return kind === 'aside' || kind === 'relay' || kind === 'edit' ? { sessionId: id } : {}
}

/** The box that an undelivered text can be written on in: its session's, or that of a new session. */
export function draftFor({ key, sessionId }: Undelivered): string {
  return key === undefined || sessionId === undefined ? DRAFTS.newSession : DRAFTS.session(sessionId)
}

/** The draft of an answer is the JSON of these, one for each question. */
export interface DraftedReply {
  id: string
  question?: string
  selected: string[]
  custom?: string
}

/** The user's own words in the draft of an answer, as they are sent. */
export function typedWords(draft: string): string[] {
  return (JSON.parse(draft) as DraftedReply[]).flatMap(({ custom }) => custom?.trim() || [])
}

/** The draft of an answer as a message. Empty unless the user has typed words of their own. */
export function answerText(draft: string): string {
  if (typedWords(draft).length === 0) return ''
  return (JSON.parse(draft) as DraftedReply[])
    .map(({ question, selected, custom }) => ({ question, said: [...selected, custom?.trim()].filter(Boolean) }))
    .filter(({ said }) => said.length > 0)
    .map(({ question, said }) => [...(question ? [question.replace(/^/gm, '> ')] : []), ...said].join('\n'))
    .join('\n\n')
}

/* A message leaves its draft and comes back in the same way in the engine's copy and in the window's. */

/** What the user has typed since they sent a text. */
export function withoutSent(draft: string, sent: string): string {
  return draft.startsWith(sent) ? draft.slice(sent.length).replace(/^\s*\n/, '') : draft
}

/** A refused text goes ahead of what was typed meanwhile. */
export function withRefused(draft: string, refused: string): string {
  return [refused, draft].filter(Boolean).join('\n\n')
}
