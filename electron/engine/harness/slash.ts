import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { AppError, fail, problem, toProblem } from '#shared/errors.ts'
import type { Ask } from '#shared/harness.ts'
import { fields, items, string } from '../log/events/json.ts'
import { normalise } from '../log/events/normalise.ts'
import { ACCEPTED, COMMAND_RESULT, LISTING, NEW_SESSION, readAsk, type Listener, type Protocol } from './protocol.ts'
import type { Wire } from './wire.ts'

const FIRST_ITEM_TIMEOUT_MS = 30_000
const PAGE_MESSAGES = 200

const READY = z.object({ type: z.literal('ready'), clientId: z.string() })
const PAGE = z.object({ records: z.array(z.object({ event: z.unknown().optional() })), hasMore: z.boolean() })
const SNAPSHOT = PAGE.extend({ type: z.literal('snapshot'), cursor: z.number() })
const ASK_KINDS = new Map<unknown, Ask['kind']>([
  ['approval/request', 'approval'],
  ['user-questions/request', 'question'],
])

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
    const request = { address: { kind: 'session', sessionId }, maxMessages: PAGE_MESSAGES }
    return wire.parse(
      'session/follow',
      await stream('session/follow', { request }, stop.signal).finally(() => stop.abort()),
      SNAPSHOT,
    )
  }

  /** A session's events, in pages from the newest back. */
  async function* history(sessionId: string): AsyncGenerator<unknown[]> {
    const first = await snapshot(sessionId)
    const request = { address: { kind: 'session', sessionId }, throughSeq: first.cursor, maxMessages: PAGE_MESSAGES }
    let page: z.infer<typeof PAGE> = first
    for (let beforeSeq = Infinity; ;) {
      const events = page.records.map(({ event }) => event)
      yield events
      if (!page.hasMore) return
      const oldest = Number(fields(events[0]).seq)
      if (!(oldest < beforeSeq))
        fail('dsh-unknown-reply', { name: wire.origin, detail: 'session/page does not go back' })
      beforeSeq = oldest
      page = await wire.call('session/page', { args: { request: { ...request, beforeSeq } } }, PAGE, {
        about: sessionId,
      })
    }
  }

  function hear(item: unknown, listener: Listener): void {
    const { type, event, args, eventId } = fields(item)
    if (type === 'cancel') listener.onAskGone(String(eventId))
    if (type === 'waterfall') hearAsk(item, listener)
    const [subject, running] = items(args)
    const sessionId = string(fields(subject).sessionId ?? subject)
    if (type !== 'emit' || sessionId === undefined) return
    if (event === 'api-session/added') listener.onSession(sessionId, { loaded: true })
    if (event === 'api-session/status') listener.onSession(sessionId, { loaded: true, running: running === true })
    if (event === 'api-session/removed') listener.onSession(sessionId, { loaded: false, running: false })
  }

  function hearAsk(item: unknown, listener: Listener): void {
    const { event, eventId, agentId, request } = fields(item)
    const kind = ASK_KINDS.get(event)
    const ask = kind && readAsk(kind, String(eventId), string(agentId) ?? '', request)
    if (ask) listener.onAsk(ask)
    // DSH waits for every listener, so what will not be answered here is passed on.
    if (!ask || ask.isUnreadable || !listener.answers) settle(String(eventId), { kind: 'next' }).catch(() => {})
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
      const [queued, read] = [new Set<string>(), new Set<string | undefined>()]
      for await (const events of history(sessionId)) {
        for (const event of events) {
          const body = normalise(event)?.body
          if (body?.kind === 'splice') for (const { id } of body.inserted) queued.add(id)
          else read.add(string(fields(fields(event).data).id))
        }
      }
      for (const id of queued.difference(read)) {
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
