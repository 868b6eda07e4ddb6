import type { Problem } from './errors.ts'
import type { Answer, InboxItem, Link, LiveAnswer, Outgoing, Presence, Receipt, Undelivered } from './harness.ts'

/** The running DSH. It knows sessions by their ids. */
export interface HarnessApi {
  link(): Link
  reconnect(): void
  /** A session's state, and why a message to it would be refused right now. */
  target(sessionId: string): { presence: Presence | undefined; refusal: Problem | undefined }
  /** Each call that sends takes its text out of the named draft as it stores it, and puts it back on a refusal. */
  send(message: Outgoing, draft: string): Receipt
  /** Only for an unconfirmed message, and only because the user says so. */
  sendAgain(id: string): void
  /** Lets a message that is unconfirmed or went wrong join the earlier ones. */
  dismissMessage(id: string): void
  undelivered(): Undelivered[]
  /** Moves one of those into the draft of its session, or of a new one if that is gone, and returns its text. */
  takeBack(id: string): string | undefined
  /** Deletes one of those for good. */
  discard(id: string): void
  /** The messages to and from a session, oldest first. */
  receipts(sessionId: string): Receipt[]
  /** Empty for a session that has no log here. */
  sessionNamed(sessionId: string): { key?: string; title?: string }
  /** Where a message's answer is, or else the message itself. */
  placeOf(id: string): { key: string; rowId: number | undefined } | undefined
  draft(name: string): string
  saveDraft(name: string, text: string): void
  /** Waits until the send that is under way has taken its text out of a draft. False if none does. */
  draftTaken(name: string): boolean
  /** What a running session's model is writing. It is followed for as long as each `answer-changed` brings this call. */
  liveAnswers(sessionId: string): LiveAnswer[]
  unarchive(sessionId: string): void
  cancelTurn(sessionId: string): void
  removeParked(sessionId: string, id: string): void
  /** These two return the new session's key, once it has a log. If it gets none, the text is `undelivered`. */
  startSession(folder: string, text: string, draft: string): string | undefined
  askAside(sessionId: string, question: string, atSeq: number | undefined, draft: string): string | undefined
  /** Why a side question about the session as it is now would be refused. */
  asideRefusal(sessionId: string): Problem | null
  inbox(): InboxItem[]
  answer(id: string, answer: Answer): void
}
