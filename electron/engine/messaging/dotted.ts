import { z } from 'zod'
import { fail } from '#shared/errors.ts'
import { fields, string } from '../json.ts'
import { ACCEPTED, COMMAND_RESULT, LISTING, NEW_SESSION, readAsk, type Listener, type Protocol } from './protocol.ts'
import type { Wire } from './wire.ts'

const ABOUT_SESSION = z.object({ sessionId: z.string() })

/** The protocol of DSH 0.1.0 and 0.1.1. */
export function dotted(wire: Wire): Protocol {
  /** An approval is known by its own id, but answered by the id of the frame that asked. */
  const frameIds = new Map<string, string>()
  const call = <T>(method: string, sessionId: string, rest: object, schema: z.ZodType<T>, rpcId?: string): Promise<T> =>
    wire.call(method, { sessionId, ...rest }, schema, { about: sessionId, rpcId })

  function hear(frame: unknown, listener: Listener): void {
    const { rpcId, method, payload } = fields(frame)
    const sessionId = (): string => wire.parse(String(method), payload, ABOUT_SESSION).sessionId
    const asker = string(fields(payload).sessionId) ?? ''
    const { running, approvalId, questionRpcId } = fields(payload)
    switch (method) {
      case 'session/subscribed':
      case 'host/session-added':
        return listener.onSession(sessionId(), { loaded: true })
      case 'host/session-status':
        return listener.onSession(sessionId(), { loaded: true, running: running === true })
      case 'host/session-removed':
        return listener.onSession(sessionId(), { loaded: false, running: false })
      case 'approval/requested': {
        const id = string(approvalId)
        if (id === undefined)
          return listener.onAsk({ kind: 'approval', id: String(rpcId), sessionId: asker, isUnreadable: true })
        frameIds.set(id, String(rpcId))
        return listener.onAsk(readAsk('approval', id, asker, payload))
      }
      case 'question/requested':
        return listener.onAsk(readAsk('question', String(rpcId), asker, payload))
      case 'approval/resolved':
      case 'question/resolved': {
        const id = string(approvalId ?? questionRpcId) ?? ''
        frameIds.delete(id)
        return listener.onAskGone(id)
      }
      default:
    }
  }

  return {
    name: 'dotted',
    announcesLoaded: true,
    wire,
    async listen(listener, signal) {
      const open = (path: string): Promise<unknown> =>
        wire.open(
          path,
          signal,
          (frame) => hear(frame, listener),
          (error) => listener.onEnd(error),
        )
      await Promise.all([open('/api/events.mux'), open('/api/events.host')])
    },
    list: async () => (await wire.call('session.list', {}, LISTING)).items,
    create: (sessionId, cwd) => call('session.create', sessionId, { cwd }, NEW_SESSION),
    prompt: (id, sessionId, mode, text) =>
      call('session.prompt', sessionId, { mode, content: [{ type: 'text', text }] }, ACCEPTED, id),
    cancel: (sessionId) => call('session.cancel', sessionId, {}, ACCEPTED),
    load: (sessionId) => call('session.models', sessionId, {}, z.unknown()),
    peek: ({ sessionId }) => call('session.history', sessionId, { maxMessages: 1 }, z.unknown()),
    removeParked: (sessionId, itemId) =>
      call('session.updateQueue', sessionId, { itemId, action: { kind: 'remove' } }, ACCEPTED),
    fork: (sessionId, atSeq) => call('session.fork', sessionId, { atSeq }, NEW_SESSION),
    rename: (sessionId, title) => call('session.rename', sessionId, { title }, z.unknown()),
    execute: (agentId, line) => wire.call('commands/execute', { args: { agentId, line, images: [] } }, COMMAND_RESULT),
    async answer({ kind, id, sessionId }, answer) {
      const value = kind === 'approval' ? { sessionId, approvalId: id, outcome: answer } : { sessionId, answer }
      const response = { type: 'client-response', rpcId: frameIds.get(id) ?? id, result: { ok: true, value } }
      const { accepted, reason } = await wire.post(
        '/api/respond',
        response,
        z.object({ accepted: z.boolean(), reason: z.string().optional() }),
      )
      if (!accepted) fail(reason === 'not-pending' ? 'already-answered' : 'rejected', { detail: reason })
    },
  }
}
