import { z } from 'zod'
import type { Attached, Choices, Command, CommandOutcome, Controls, Edit, Opening, Setup } from '../composing.ts'
import { action, AS_ASKED, body, flag, index, query, text, type ApiOf } from './declare.ts'

const model = z.object({ provider: text, model: text, effort: text.optional() })
const setup = z.object({ model: model.optional(), permission: text.optional() })
export const opening = z.object({ text: body, setup, asText: flag.optional() })

/** All that the message box does besides sending a text. None of it is offered with DSH 0.1.0. */
export const COMPOSING_CALLS = {
  draftImages: query<(draft: string) => Attached[]>([text], { on: ['receipts-changed'] }),
  /** As a data URL. */
  draftImage: query<(id: string) => string | null>([text], AS_ASKED),
  attach: action<(draft: string, name: string, data: Uint8Array) => void>([
    text,
    text,
    z.custom<Uint8Array>((data) => data instanceof Uint8Array),
  ]),
  detach: action<(draft: string, id: string) => void>([text, text]),
  /** Loads the session, so it is asked only once a slash is typed. Without a session, any loaded one is asked. */
  commands: query<(sessionId: string | undefined) => Command[]>([text.optional()], AS_ASKED),
  /** Takes the line out of its draft, as `send` does. */
  runCommand: action<(sessionId: string, line: string, draft: string) => CommandOutcome>([text, body, text]),
  /** Stops a session's goal from beginning more rounds, or lets it go on. */
  steerGoal: action<(sessionId: string, step: 'pause' | 'resume') => void>([text, z.enum(['pause', 'resume'])]),
  choices: query<() => Choices>([], { on: ['link-changed'] }),
  /** Loads nothing. The key is that of the session's log, whose changes outdate the answer. */
  controls: query<(key: string, sessionId: string) => Controls>([text, text], {
    on: ['session-changed', 'link-changed'],
    delayMs: 200,
  }),
  choose: action<(sessionId: string, setup: Setup) => void>([text, setup]),
  /** Asks again what the session's last turn was asked, if that has the given number and failed. Twice is once. */
  retry: action<(sessionId: string, turn: number) => void>([text, index]),
  runParked: action<(sessionId: string) => void>([text]),
  /** Puts a prompt in the draft of its edit, unless one is under way. */
  beginEdit: action<(sessionId: string, rowId: number) => Edit>([text, index]),
  /** Forgets that draft if nothing in it was changed. */
  endEdit: action<(sessionId: string, index: number) => void>([text, index]),
  /** Returns the key of the session that it makes, as `startSession` does. */
  branch: action<(sessionId: string, index: number, opening: Opening, draft: string) => string | undefined>([
    text,
    index,
    opening,
    text,
  ]),
}

export type ComposingApi = ApiOf<typeof COMPOSING_CALLS>
