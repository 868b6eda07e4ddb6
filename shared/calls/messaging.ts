import { z } from 'zod'
import type { Opening } from '../composing.ts'
import type { Problem } from '../errors.ts'
import {
  SEND_MODES,
  type Answer,
  type WaitingAsk,
  type Link,
  type LiveAnswer,
  type Outgoing,
  type Presence,
  type Receipt,
  type Undelivered,
} from '../messaging.ts'
import { opening } from './composing.ts'
import { action, body, flag, index, query, signal, subscription, text, type ApiOf } from './declare.ts'

const outgoing = z.object({
  sessionId: text,
  text: body,
  mode: z.enum(SEND_MODES),
  fromId: text.optional(),
  asText: flag.optional(),
})
const answers = z.array(z.object({ id: text, selected: z.array(text), custom: body.optional() }))
const answer = z.union([z.enum(['allowed-once', 'rejected']), z.object({ answers })])

/** The running DSH. It knows sessions by their ids. */
export const MESSAGING_CALLS = {
  link: query<() => Link>([], { on: ['link-changed'] }),
  reconnect: action<() => void>([]),
  /** A session's state, and why a message to it would be refused right now. */
  target: query<(sessionId: string) => { presence: Presence | undefined; refusal: Problem | undefined }>([text], {
    on: ['link-changed', 'settings-changed'],
  }),
  /** Each call that sends takes its text out of the named draft as it stores it, and puts it back on a refusal. */
  send: action<(message: Outgoing, draft: string) => Receipt>([outgoing, text]),
  /** Only for an unconfirmed message, and only because the user says so. */
  sendAgain: action<(id: string) => void>([text]),
  /** Lets a message that is unconfirmed or went wrong join the earlier ones. */
  dismissMessage: action<(id: string) => void>([text]),
  undelivered: query<() => Undelivered[]>([], { on: ['receipts-changed', 'asks-changed', 'agents-changed'] }),
  /** Moves one of those into the draft of its session, or of a new one if that is gone, and returns its text. */
  takeBack: action<(id: string) => string | undefined>([text]),
  /** Deletes one of those for good. */
  discard: action<(id: string) => void>([text]),
  /** The messages to and from a session, oldest first. */
  receipts: query<(sessionId: string) => Receipt[]>([text], { on: ['receipts-changed'] }),
  /** Empty for a session that has no log here. */
  sessionNamed: query<(sessionId: string) => { key?: string; title?: string }>([text], { on: ['library-changed'] }),
  /** Where a message's answer is, or else the message itself. */
  placeOf: action<(id: string) => { key: string; rowId: number | undefined } | undefined>([text]),
  draft: action<(name: string) => string>([text]),
  saveDraft: action<(name: string, text: string) => void>([text, body]),
  /** Waits until the send that is under way has taken its text out of a draft. False if none does. */
  draftTaken: action<(name: string) => boolean>([text]),
  /** Follows what a session's model writes, whenever the session runs. */
  followAnswers: subscription<(sessionId: string, signal: AbortSignal) => void>([text, signal]),
  liveAnswers: query<(sessionId: string) => LiveAnswer[]>([text], { on: ['answer-changed'], needs: 'followAnswers' }),
  unarchive: action<(sessionId: string) => void>([text]),
  cancelTurn: action<(sessionId: string) => void>([text]),
  removeParked: action<(sessionId: string, id: string) => void>([text, text]),
  /** These two return the new session's key, once it has a log. If it gets none, the text is `undelivered`. */
  startSession: action<(folder: string, opening: Opening, draft: string) => string | undefined>([text, opening, text]),
  askAside: action<
    (sessionId: string, question: string, turn: number | undefined, draft: string) => string | undefined
  >([text, body, index.optional(), text]),
  /** Why a side question about the session as it is now would be refused. */
  asideRefusal: query<(sessionId: string) => Problem | null>([text], { on: ['link-changed', 'library-changed'] }),
  asks: query<() => WaitingAsk[]>([], { on: ['asks-changed'] }),
  answer: action<(id: string, answer: Answer) => void>([text, answer]),
}

export type MessagingApi = ApiOf<typeof MESSAGING_CALLS>
