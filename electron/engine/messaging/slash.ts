import { z } from 'zod'
import type { Ask } from '#shared/messaging.ts'
import { fields, items, string } from '../json.ts'
import { base64Of, type Image } from './image-store.ts'
import {
  ACCEPTED,
  COMMAND_RESULT,
  LISTING,
  NEW_SESSION,
  readAsk,
  type Extras,
  type Listener,
  type Protocol,
  type SessionRow,
} from './protocol.ts'
import { readShelves, slashKeeping } from './slash-keeping.ts'
import { slashControls } from './slash-controls.ts'
import { openStream } from './slash-streams.ts'
import type { Wire } from './wire.ts'

const READY = z.object({ type: z.literal('ready'), clientId: z.string() })
const ASK_KINDS = new Map<unknown, Ask['kind']>([
  ['approval/request', 'approval'],
  ['user-questions/request', 'question'],
])

function addressOf({ sessionId, origin, parentSessionId, projections }: SessionRow): object {
  const mode = projections?.values.subagent.mode ?? 'continuable'
  return origin === 'subagent'
    ? { kind: 'subagent', parentSessionId, childSessionId: sessionId, mode }
    : { kind: 'session', sessionId }
}

/** `/compact` replies only when the model has written its summary. Node itself waits no longer than five minutes. */
const COMMAND_MS = 290_000

function blockOf(image: Image): object {
  return { type: 'image', mediaType: image.mediaType, name: image.name, data: base64Of(image) }
}

/** The protocol of DSH 0.1.5 and later. */
export function slash(wire: Wire): Protocol {
  let clientId: string | undefined
  const call = <T>(
    method: string,
    request: { sessionId: string } & Record<string, unknown>,
    schema: z.ZodType<T>,
  ): Promise<T> => wire.call(method, { args: { request } }, schema, { about: request.sessionId })

  const extras: Extras = {
    ...slashControls(wire),
    keeping: slashKeeping(wire),
    async followShelves(onChange, signal) {
      const onItem = (item: unknown): void => onChange({ ...readShelves(fields(item).value), ...readShelves(item) })
      await openStream(wire, 'workspace/follow', {}, { onItem }, signal)
    },
    unarchive: (sessionId) => call('workspace/unarchiveSession', { sessionId }, z.unknown()),
    followSession(row, listener, signal) {
      const request = { address: addressOf(row), maxMessages: 1, assistantStream: true }
      return openStream(wire, 'session/follow', { request }, listener, signal)
    },
  }

  return {
    name: 'slash',
    announcesLoaded: false,
    wire,
    extras,
    listen(listener, signal) {
      const onItem = (item: unknown): void => {
        clientId ??= wire.parse('$events', item, READY).clientId
        hear(item, listener)
      }
      clientId = undefined
      return openStream(wire, '$events', {}, { onItem, onEnd: (error) => listener.onEnd(error) }, signal)
    },
    list: async () => (await wire.call('session/list', { args: { _request: {} } }, LISTING)).items,
    create: (sessionId, cwd, agentPreset) => call('session/create', { sessionId, cwd, agentPreset }, NEW_SESSION),
    prompt(requestId, sessionId, mode, text, images = []) {
      const content = [...images.map(blockOf), ...(text === '' ? [] : [{ type: 'text', text }])]
      return call('session/prompt', { requestId, sessionId, mode, content }, ACCEPTED)
    },
    cancel: (sessionId) => call('session/cancel', { sessionId }, ACCEPTED),
    async load(sessionId) {
      const stop = new AbortController()
      const request = { address: { kind: 'session', sessionId }, maxMessages: 1, activate: true }
      await openStream(wire, 'session/follow', { request }, { onItem() {} }, stop.signal).finally(() => stop.abort())
    },
    peek: (row) =>
      wire.call(
        'session/page',
        { args: { request: { address: addressOf(row), throughSeq: 0, maxMessages: 1 } } },
        z.unknown(),
      ),
    removeParked: (sessionId, itemId) =>
      call('session/updateQueue', { sessionId, itemId, action: { kind: 'remove' } }, ACCEPTED),
    fork: (sessionId, atSeq) => call('session/fork', { sessionId, atSeq }, NEW_SESSION),
    rename: (sessionId, title) => call('session/rename', { sessionId, title }, z.unknown()),
    execute(agentId, line, images = []) {
      const args = { agentId, line, submittedAttachments: images.map(blockOf) }
      const timeoutMs = line.startsWith('/permission') ? undefined : COMMAND_MS
      return wire.call('commands/execute', { args }, COMMAND_RESULT, { about: agentId, timeoutMs })
    },
    async answer({ id: eventId }, value) {
      const outcome = { kind: 'result', value }
      await wire.call('$events/result', { args: { clientId, eventId, outcome } }, z.unknown())
    },
  }
}

/**
 * Nothing is ever replied from here. DSH lets a client pass an ask on with `next`, but from its last client that fails
 * the ask, while silence leaves it waiting for one that can answer.
 */
function hear(item: unknown, listener: Listener): void {
  const { type, event, args, eventId, agentId, request } = fields(item)
  if (type === 'cancel') listener.onAskGone(String(eventId))
  if (type === 'waterfall') {
    const kind = ASK_KINDS.get(event)
    listener.onAsk(readAsk(kind ?? 'question', String(eventId), string(agentId) ?? '', kind && request))
  }
  const [subject, running] = items(args)
  const sessionId = string(fields(subject).sessionId ?? subject)
  if (type !== 'emit' || sessionId === undefined) return
  // This is also said of a session that has just been unloaded.
  if (event === 'api-session/added') listener.onSession(sessionId, { loaded: fields(subject).agentAvailable !== false })
  if (event === 'api-session/status')
    listener.onSession(sessionId, running === true ? { loaded: true, running } : { running: false })
  if (event === 'api-session/removed') listener.onSession(sessionId, { loaded: false, running: false })
}
