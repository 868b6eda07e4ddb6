import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { AppError, problem, toProblem } from '#shared/errors.ts'
import { fields, items, string } from '../log/events/json.ts'
import { normalise } from '../log/events/normalise.ts'
import {
  ACCEPTED,
  APPROVAL,
  COMMAND_RESULT,
  LISTING,
  NEW_SESSION,
  QUESTIONS,
  type Listener,
  type Protocol,
} from './protocol.ts'
import type { Wire } from './wire.ts'

const FIRST_ITEM_TIMEOUT_MS = 30_000
/** How far back to look for messages that still wait. Every turn takes one, so they cannot be older. */
const SNAPSHOT_MESSAGES = 200

const READY = z.object({ type: z.literal('ready'), clientId: z.string() })
const SNAPSHOT = z.object({
  type: z.literal('snapshot'),
  records: z.array(z.object({ event: z.unknown().optional() })),
})
const WATERFALL = z.object({ event: z.string(), eventId: z.string(), agentId: z.string(), request: z.unknown() })

/** The protocol of DSH 0.1.5 and later. */
export function slash(wire: Wire): Protocol {
  /** An ask can arrive in the same breath as the id that it must be answered with. */
  const clientId = Promise.withResolvers<string>()
  const call = <T>(
    method: string,
    request: { sessionId: string } & Record<string, unknown>,
    schema: z.ZodType<T>,
  ): Promise<T> => wire.call(`session/${method}`, { args: { request } }, schema, { about: request.sessionId })
  const settle = async (eventId: string, outcome: object): Promise<unknown> =>
    wire.call('$events/result', { args: { clientId: await clientId.promise, eventId, outcome } }, z.unknown())

  /** Opens one stream on a socket of its own, and resolves with its first item. */
  async function stream(
    endpoint: string,
    args: object,
    signal: AbortSignal,
    rest?: { onItem(item: unknown): void; onEnd(error?: unknown): void },
  ): Promise<unknown> {
    const first = Promise.withResolvers<unknown>()
    let hasBegun = false
    const onEnd = (error?: unknown): void => {
      first.reject(error ?? new AppError(problem('dsh-no-reply', { name: wire.origin })))
      rest?.onEnd(error)
    }
    const onFrame = (frame: unknown): void => {
      const { type, value, error } = fields(frame)
      if (type === 'end') onEnd()
      if (type === 'error')
        onEnd(new AppError(problem('rejected', { detail: string(fields(error).message) ?? endpoint })))
      if (type !== 'item') return
      if (hasBegun) rest?.onItem(value)
      hasBegun = true
      first.resolve(value)
    }
    const timer = setTimeout(onEnd, FIRST_ITEM_TIMEOUT_MS)
    const opening = wire.open('/api/remote.mux', signal, onFrame, onEnd)
    const request = JSON.stringify({ type: 'open', streamId: randomUUID(), endpoint, payload: { args } })
    const [, item] = await Promise.all([opening.then((socket) => socket.send(request)), first.promise]).finally(() =>
      clearTimeout(timer),
    )
    return item
  }

  /** Following a session loads it, so this is never used just to look. */
  async function snapshot(sessionId: string): Promise<z.infer<typeof SNAPSHOT>> {
    const stop = new AbortController()
    const request = { address: { kind: 'session', sessionId }, maxMessages: SNAPSHOT_MESSAGES }
    return wire.parse(
      'session/follow',
      await stream('session/follow', { request }, stop.signal).finally(() => stop.abort()),
      SNAPSHOT,
    )
  }

  function hear(item: unknown, listener: Listener): void {
    const { type, event, args, eventId } = fields(item)
    if (type === 'cancel') listener.onAskGone(String(eventId))
    if (type === 'waterfall') hearAsk(wire.parse('waterfall', item, WATERFALL), listener)
    const [subject, running] = items(args)
    const sessionId = string(fields(subject).sessionId ?? subject)
    if (type !== 'emit' || sessionId === undefined) return
    if (event === 'api-session/added') listener.onSession(sessionId, { loaded: true })
    if (event === 'api-session/status') listener.onSession(sessionId, { loaded: true, running: running === true })
    if (event === 'api-session/removed') listener.onSession(sessionId, { loaded: false, running: false })
  }

  function hearAsk(
    { event, eventId: id, agentId: sessionId, request }: z.infer<typeof WATERFALL>,
    listener: Listener,
  ): void {
    if (event === 'approval/request') {
      const { toolName: tool, ...rest } = wire.parse(event, request, APPROVAL)
      listener.onAsk({ kind: 'approval', id, sessionId, tool, ...rest })
    } else if (event === 'user-questions/request') {
      listener.onAsk({ kind: 'question', id, sessionId, ...wire.parse(event, request, QUESTIONS) })
    } else {
      // DSH waits for every listener, so what is not ours to answer is passed on.
      settle(id, { kind: 'next' }).catch(() => {})
    }
  }

  const removeParked: Protocol['removeParked'] = (sessionId, itemId) =>
    call('updateQueue', { sessionId, itemId, action: { kind: 'remove' } }, ACCEPTED)

  return {
    name: 'slash',
    announcesLoaded: false,
    async listen(listener, signal) {
      const ready = await stream('$events', {}, signal, {
        onItem: (item) => hear(item, listener),
        onEnd: (error) => listener.onEnd(error),
      })
      clientId.resolve(wire.parse('$events', ready, READY).clientId)
    },
    list: async () => (await wire.call('session/list', { args: { _request: {} } }, LISTING)).items,
    create: (sessionId, cwd) => call('create', { sessionId, cwd }, NEW_SESSION),
    prompt: (requestId, sessionId, mode, text) =>
      call('prompt', { requestId, sessionId, mode, content: [{ type: 'text', text }] }, ACCEPTED),
    cancel: (sessionId) => call('cancel', { sessionId }, ACCEPTED),
    load: snapshot,
    removeParked,
    fork: (sessionId, atSeq) => call('fork', { sessionId, atSeq }, NEW_SESSION),
    async clearInherited(sessionId) {
      const waiting = new Set<string>()
      for (const { event } of (await snapshot(sessionId)).records) {
        const body = normalise(event)?.body
        if (body?.kind === 'splice') for (const { id } of body.inserted) waiting.add(id)
        else waiting.delete(string(fields(fields(event).data).id) ?? '')
      }
      for (const id of waiting) {
        await removeParked(sessionId, id).catch((error: unknown) => {
          if (toProblem(error).reason !== 'not-parked') throw error
        })
      }
    },
    rename: (sessionId, title) => call('rename', { sessionId, title }, z.unknown()),
    execute: (agentId, line) =>
      wire.call('commands/execute', { args: { agentId, line, submittedAttachments: [] } }, COMMAND_RESULT),
    async answer({ id }, value) {
      await settle(id, { kind: 'result', value })
    },
  }
}
