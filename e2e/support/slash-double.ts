import { hash, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { WebSocket, WebSocketServer } from 'ws'
import { z } from 'zod'

const id = z.string().min(1)
const request = (fields) => z.strictObject({ request: z.strictObject({ sessionId: id, ...fields }) })
const text = z.array(z.strictObject({ type: z.literal('text'), text: z.string().regex(/\S/) }))

/** Every name is checked, and nothing more is allowed. */
const ARGUMENTS = {
  'session/list': z.strictObject({ _request: z.strictObject({}) }),
  'session/create': request({ cwd: id }),
  'session/prompt': request({ requestId: id, mode: z.enum(['queue', 'steer']), content: text }),
  'session/cancel': request({}),
  'session/fork': request({ atSeq: z.int().optional() }),
  'session/rename': request({ title: id }),
  'session/updateQueue': request({ itemId: id, action: z.strictObject({ kind: z.literal('remove') }) }),
  'session/page': z.strictObject({
    request: z.strictObject({
      address: z.strictObject({ kind: z.literal('session'), sessionId: id }),
      throughSeq: z.int(),
      beforeSeq: z.int().optional(),
      maxMessages: z.int().optional(),
    }),
  }),
  'commands/execute': z.strictObject({ agentId: id, line: id, submittedAttachments: z.tuple([]) }),
  '$events/result': z.strictObject({
    clientId: id,
    eventId: id,
    outcome: z.strictObject({ kind: z.enum(['result', 'next']), value: z.unknown().optional() }),
  }),
}
const OPEN = z.strictObject({
  type: z.literal('open'),
  streamId: id,
  endpoint: z.enum(['$events', 'session/follow']),
  payload: z.strictObject({ args: z.object({}).loose() }),
})

const refuse = (code, message = code) => ({ ok: false, error: { code, message } })

/** Pages are as short as can be: each stops before a change to the queues, so none is in a snapshot. */
function pageOf(events) {
  const start = events.slice(0, -1).findLastIndex(({ type }) => type === 'agent/inbox/spliced') + 1
  return { records: events.slice(start).map((event) => ({ type: 'event', event })), hasMore: start > 0 }
}

/**
 * The protocol of DSH 0.1.5 and later, which cannot be installed for tests. This speaks it strictly, with its sign-in,
 * its duplicate check and its forks that inherit waiting messages. The agents and logs behind it are the real DSH's.
 */
export class SlashDouble {
  /** Requests that broke the protocol. */
  violations = []
  /** Before 0.1.7, the list does not say which sessions are loaded. */
  version = '0.1.7'
  /** The ids of the asks that a client has passed on. */
  passed = []
  /** While this promise is set, a prompt waits for it, and is refused if it gives a code. */
  holdPrompts
  #dsh
  #server = createServer((incoming, response) => void this.#serve(incoming, response).catch(() => response.destroy()))
  #sockets = new WebSocketServer({ noServer: true })
  #cookie = randomUUID()
  #listeners = new Map()
  #waterfalls = new Map()
  #loaded = new Set()
  #inherited = new Map()

  constructor(dsh) {
    this.#dsh = dsh
    this.#server.on('upgrade', (incoming, socket, head) => {
      if (incoming.url !== '/api/remote.mux' || !this.#isSignedIn(incoming))
        socket.end('HTTP/1.1 401 Unauthorized\r\n\r\n')
      else
        this.#sockets.handleUpgrade(incoming, socket, head, (client) =>
          client.on('message', (data) => void this.#open(client, data)),
        )
    })
  }

  /** What `dsh web` would print. The token is new at each start, and the cookie is not. */
  get url() {
    return `${this.origin}/?token=${this.token}`
  }

  async start() {
    this.token = randomUUID()
    await Promise.all(
      ['mux', 'host'].map((name) => {
        const socket = new WebSocket(`${this.#dsh.origin.replace('http', 'ws')}/api/events.${name}`)
        socket
          .on('message', (data) => this.#hear(JSON.parse(data)))
          .on('close', () => this.stop())
          .on('error', () => {})
        return once(socket, 'open')
      }),
    )
    await once(this.#server.listen(this.origin ? Number(new URL(this.origin).port) : 0, '127.0.0.1'), 'listening')
    this.origin = `http://127.0.0.1:${this.#server.address().port}`
  }

  stop() {
    this.#server.close()
    this.#server.closeAllConnections()
    for (const client of this.#sockets.clients) client.terminate()
    for (const state of [this.#listeners, this.#waterfalls, this.#loaded]) state.clear()
  }

  expireSignIns() {
    ;[this.#cookie, this.token] = [randomUUID(), randomUUID()]
    for (const client of this.#sockets.clients) client.terminate()
  }

  /** Raises an ask that the DSH behind it cannot be made to raise. It can only be passed on. */
  ask(eventId, agentId, event, asked) {
    const item = { type: 'waterfall', eventId, agentId, event, request: asked }
    this.#waterfalls.set(eventId, { item })
    this.#listeners.forEach((send) => send(item))
  }

  #cookieFor({ headers }) {
    return `dsh-auth-${hash('sha1', headers.host).slice(0, 8)}=${this.#cookie}`
  }

  #isSignedIn(incoming) {
    return incoming.headers.cookie === this.#cookieFor(incoming) && incoming.headers.origin === undefined
  }

  async #serve(incoming, response) {
    if (incoming.url === `/?token=${this.token}`) {
      return response
        .writeHead(303, { location: '/', 'set-cookie': `${this.#cookieFor(incoming)}; HttpOnly; Path=/` })
        .end()
    }
    if (!this.#isSignedIn(incoming)) return response.writeHead(401).end()
    const { type, rpcId, method, payload } = await json(incoming)
    const args = ARGUMENTS[method]?.safeParse(payload.args).data
    const isValid =
      args && type === 'client-request' && incoming.url === `/api/${method}` && Object.keys(payload).length === 1
    if (!isValid) this.violations.push({ method, payload })
    const result = isValid ? await this.#call(method, args) : refuse('gateway/arguments-invalid')
    if (!result.ok && !result.error.code.includes('/'))
      result.error.code = `session/${result.error.code.replace('session-', '')}`
    return response.end(JSON.stringify({ type: 'server-response', rpcId, result }))
  }

  async #call(method, args) {
    const dsh = this.#dsh
    const { requestId, ...payload } = args.request ?? {}
    const inherited = this.#inherited.get(payload.sessionId)
    if (method === '$events/result') return this.#settle(args)
    if (method === 'commands/execute')
      return dsh.result(method, { args: { agentId: args.agentId, line: args.line, images: [] } })
    if (method === 'session/updateQueue' && inherited?.delete(payload.itemId))
      return { ok: true, value: { accepted: true } }
    if (method === 'session/page') {
      const events = await this.#events(payload.address.sessionId)
      const { throughSeq, beforeSeq = Infinity } = payload
      if (throughSeq > events.at(-1).seq) return refuse('gateway/bad-request')
      return { ok: true, value: pageOf(events.filter(({ seq }) => seq <= throughSeq && seq < beforeSeq)) }
    }
    if (method === 'session/prompt') {
      const code = await this.holdPrompts
      if (code) return refuse(code)
      if (JSON.stringify(await this.#events(payload.sessionId)).includes(requestId))
        return { ok: true, value: { accepted: true } }
      for (const { content } of inherited?.values() ?? []) await dsh.result('session.prompt', { ...payload, content })
      inherited?.clear()
    }
    const result = await dsh.result(method.replace('/', '.'), payload, requestId)
    if (method === 'session/list' && this.version !== '0.1.5')
      for (const row of result.value.items) row.agentAvailable = this.#loaded.has(row.sessionId)
    if (method === 'session/fork' && result.ok) await this.#inherit(result.value.sessionId)
    return result
  }

  async #events(sessionId) {
    return (
      (await this.#dsh.result('session.history', { sessionId, maxMessages: 1000 })).value?.events.map(
        ({ event }) => event,
      ) ?? []
    )
  }

  async #inherit(sessionId) {
    const waiting = new Map()
    for (const { type, data } of await this.#events(sessionId)) {
      if (type === 'agent/inbox/spliced') for (const message of data.inserted) waiting.set(message.id, message)
      if (type === 'user/message') waiting.delete(data.id)
    }
    this.#inherited.set(sessionId, waiting)
  }

  async #settle({ clientId, eventId, outcome: { kind, value } }) {
    const asked = this.#waterfalls.get(eventId)
    if (!this.#listeners.has(clientId) || !asked) return refuse('gateway/bad-request')
    if (kind === 'next') return { ok: true, value: void this.passed.push(eventId) }
    const { sessionId, approvalId } = asked.payload
    const answer = approvalId ? { sessionId, approvalId, outcome: value } : { sessionId, answer: value }
    const { accepted } = await this.#dsh.post('/api/respond', {
      type: 'client-response',
      rpcId: asked.rpcId,
      result: { ok: true, value: answer },
    })
    return accepted ? { ok: true } : refuse('gateway/bad-request')
  }

  async #open(client, data) {
    const { streamId, endpoint, payload } = OPEN.safeParse(JSON.parse(data)).data ?? {}
    if (!streamId) return void this.violations.push(String(data))
    const send = (value) => client.send(JSON.stringify({ type: 'item', streamId, value }))
    if (endpoint === 'session/follow') {
      const { sessionId } = payload.args.request.address
      const events = await this.#events(sessionId)
      await this.#dsh.result('session.models', { sessionId })
      return send({ type: 'snapshot', cursor: events.at(-1).seq, ...pageOf(events) })
    }
    const clientId = randomUUID()
    this.#listeners.set(clientId, send)
    client.on('close', () => this.#listeners.delete(clientId))
    send({ type: 'ready', clientId })
    for (const { item } of this.#waterfalls.values()) send(item)
  }

  #hear({ rpcId, method, payload }) {
    const { sessionId, running, approvalId, questionRpcId, toolName, callId, reason, questions } = payload
    const broadcast = (item) => this.#listeners.forEach((send) => send(item))
    const emit = (name, ...args) => broadcast({ type: 'emit', event: `api-session/${name}`, args })
    const eventId = `event-${approvalId ?? questionRpcId ?? rpcId}`
    if (method === 'session/subscribed') {
      this.#loaded.add(sessionId)
      emit('added', { sessionId })
    }
    if (method === 'host/session-removed' && this.#loaded.delete(sessionId)) emit('removed', sessionId)
    if (method === 'host/session-status') emit('status', sessionId, running)
    if (method.endsWith('/resolved') && this.#waterfalls.delete(eventId)) broadcast({ type: 'cancel', eventId })
    if (!method.endsWith('/requested')) return
    const asked = questions
      ? { event: 'user-questions/request', request: { questions } }
      : { event: 'approval/request', request: { toolName, callId, reason } }
    const item = { type: 'waterfall', eventId, agentId: sessionId, ...asked }
    this.#waterfalls.set(eventId, { rpcId, payload, item })
    broadcast(item)
  }
}
