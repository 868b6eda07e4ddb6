import { z } from 'zod'
import type { Answer, Ask, SendMode, Shelves } from '#shared/messaging.ts'
import type { Keeping } from './slash-keeping.ts'
import type { Image } from './image-store.ts'
import type { SessionControls } from './slash-controls.ts'
import type { StreamListener } from './slash-streams.ts'
import type { Wire } from './wire.ts'

/** What DSH's two wire protocols have in common. */

/** A field that may be missing or null. */
function or<T, Absent>(schema: z.ZodType<T>, absent: Absent): z.ZodType<T | Absent> {
  return schema.nullish().transform((value) => value ?? absent)
}
const TEXT = or(z.string(), undefined)
const FLAG = or(z.boolean(), false)

const ROW = z.object({
  sessionId: z.string(),
  running: FLAG,
  /** It has had no prompt, and may have no log. */
  blank: FLAG,
  origin: TEXT,
  parentSessionId: TEXT,
  projections: z
    .object({ values: z.object({ subagent: z.object({ mode: z.string() }) }) })
    .optional()
    .catch(undefined),
  formatStatus: TEXT,
  /** Whether it is loaded. Only later versions say. */
  agentAvailable: or(z.boolean(), undefined),
})
export type SessionRow = z.infer<typeof ROW>

export const LISTING = z.object({ items: z.array(ROW) })
export const NEW_SESSION = z.object({ sessionId: z.string() })
export const ACCEPTED = z.object({ accepted: z.literal(true) })
export const COMMAND_RESULT = z.object({ result: z.object({ kind: z.string(), text: TEXT }) })
const APPROVAL = z.object({ toolName: z.string(), callId: TEXT, reason: TEXT })
const QUESTIONS = z.object({
  questions: z.array(
    z.object({
      id: z.string(),
      question: z.string(),
      header: TEXT,
      detail: TEXT,
      options: or(z.array(z.object({ label: z.string(), description: TEXT })), []),
      multiSelect: FLAG,
    }),
  ),
})

/** Never throws: one odd ask must not cost the user the link, and with it every other ask. */
export function readAsk(kind: Ask['kind'], id: string, sessionId: string, request: unknown): Ask {
  if (kind === 'approval') {
    const { data } = APPROVAL.safeParse(request)
    if (data) return { kind, id, sessionId, tool: data.toolName, callId: data.callId, reason: data.reason }
  } else {
    const { data } = QUESTIONS.safeParse(request)
    if (data) return { kind, id, sessionId, ...data }
  }
  return { kind, id, sessionId, isUnreadable: true }
}

/** What a DSH tells a client that listens. */
export interface Listener {
  onSession(sessionId: string, change: { loaded?: boolean; running?: boolean }): void
  onAsk(ask: Ask): void
  /** It was answered, here or elsewhere, or its turn ended. */
  onAskGone(id: string): void
  onEnd(error?: unknown): void
}

/** What only the slash protocol has. */
export interface Extras extends SessionControls {
  /** Resolves once it has told which sessions are archived and pinned, and tells again at each change. */
  followShelves(onChange: (change: Partial<Shelves>) => void, signal: AbortSignal): Promise<void>
  keeping: Keeping
  unarchive(sessionId: string): Promise<unknown>
  /** A session's events, and its model's words as they come. Up to DSH 0.2.1 this loads the session. */
  followSession(row: SessionRow, listener: StreamListener, signal: AbortSignal): Promise<void>
}

export interface Protocol {
  readonly name: 'dotted' | 'slash'
  readonly wire: Wire
  readonly extras?: Extras
  /** Whether a listener is told of every session that is already loaded. */
  readonly announcesLoaded: boolean
  /** Resolves once it listens. Waiting asks are told again to each new listener. */
  listen(listener: Listener, signal: AbortSignal): Promise<void>
  list(): Promise<SessionRow[]>
  create(sessionId: string, cwd: string, agentPreset?: string): Promise<z.infer<typeof NEW_SESSION>>
  /** `id` is logged with the message, which is what makes receipts possible. */
  prompt(id: string, sessionId: string, mode: SendMode, text: string, images?: Image[]): Promise<unknown>
  cancel(sessionId: string): Promise<unknown>
  /** Has a cold session loaded without starting a turn. It may return before the session is ready. */
  load(sessionId: string): Promise<unknown>
  /** Has DSH check a session's whole log, without loading it. It fails with DSH's reason. */
  peek(row: SessionRow): Promise<unknown>
  removeParked(sessionId: string, itemId: string): Promise<unknown>
  fork(sessionId: string, atSeq: number | undefined): Promise<z.infer<typeof NEW_SESSION>>
  rename(sessionId: string, title: string): Promise<unknown>
  execute(sessionId: string, line: string, images?: Image[]): Promise<z.infer<typeof COMMAND_RESULT>>
  answer(ask: Ask, answer: Answer): Promise<void>
}
