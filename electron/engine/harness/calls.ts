import { z } from 'zod'
import type { HarnessApi } from '#shared/harness-api.ts'
import { SEND_MODES } from '#shared/harness.ts'
import { body, index, none, text, type Schemas } from '../arguments.ts'

const answers = z.array(z.object({ id: text, selected: z.array(text), custom: text.optional() }))

export const HARNESS_CALLS: Schemas<HarnessApi> = {
  link: none,
  reconnect: none,
  target: z.tuple([text]),
  send: z.tuple([z.object({ sessionId: text, text: body, mode: z.enum(SEND_MODES), fromId: text.optional() }), text]),
  sendAgain: z.tuple([text]),
  dismissMessage: z.tuple([text]),
  undelivered: none,
  takeBack: z.tuple([text]),
  discard: z.tuple([text]),
  receipts: z.tuple([text]),
  sessionNamed: z.tuple([text]),
  placeOf: z.tuple([text]),
  draft: z.tuple([text]),
  saveDraft: z.tuple([text, body]),
  draftTaken: z.tuple([text]),
  liveAnswers: z.tuple([text]),
  unarchive: z.tuple([text]),
  cancelTurn: z.tuple([text]),
  removeParked: z.tuple([text, text]),
  startSession: z.tuple([text, body, text]),
  asideRefusal: z.tuple([text]),
  askAside: z.tuple([text, body, z.union([index, z.undefined()]), text]),
  inbox: none,
  answer: z.tuple([text, z.union([z.enum(['allowed-once', 'rejected']), z.object({ answers })])]),
}
