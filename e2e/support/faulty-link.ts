import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { WebSocket, WebSocketServer } from 'ws'

/** Stands between the app and a real DSH, and passes everything on, except for the faults that a test asks for. */
export class FaultyLink {
  /** The methods that were called, in order. */
  calls = []
  /**
   * By method, what to do before passing a call on. It may resolve to `{ refuse: code }`, to `{ drop: 'request' }` or
   * `{ drop: 'reply' }`, or to `{ after }`, which runs between DSH's reply and the caller's getting it.
   */
  before = {}
  #server = createServer((incoming, response) => void this.#pass(incoming, response).catch(() => response.destroy()))
  #sockets = new WebSocketServer({ server: this.#server })
  #listeners = new Map()
  #dsh

  constructor(dsh) {
    this.#dsh = dsh
    this.#sockets.on('connection', (client, incoming) => this.#join(client, incoming))
  }

  /** DSH's address, through here. */
  get url() {
    return `http://127.0.0.1:${this.#server.address().port}/${new URL(this.#dsh.url).search}`
  }

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
  }

  stop() {
    this.#server.close()
    this.#server.closeAllConnections()
    for (const client of this.#sockets.clients) client.terminate()
  }

  /** Tells the listeners of an ask in a shape that this DSH cannot be made to raise. */
  ask(eventId, agentId, event, asked) {
    const value = { type: 'waterfall', eventId, agentId, event, request: asked }
    for (const [client, streamId] of this.#listeners) client.send(JSON.stringify({ type: 'item', streamId, value }))
  }

  async #pass(incoming, response) {
    const { url, method: verb, headers } = incoming
    const body = await buffer(incoming)
    const method = url.replace('/api/', '')
    this.calls.push(method)
    const { refuse, drop, after } = (await this.before[method]?.()) ?? {}
    if (refuse) {
      const result = { ok: false, error: { code: refuse, message: 'Refused.' } }
      return void response.end(JSON.stringify({ type: 'server-response', result }))
    }
    if (drop === 'request') return void response.destroy()
    const passed = request(this.#dsh.origin + url, { method: verb, headers, agent: false }).end(body)
    const [reply] = await once(passed, 'response')
    const replied = await buffer(reply)
    await after?.()
    if (drop === 'reply') response.destroy()
    else response.writeHead(reply.statusCode, reply.headers).end(replied)
  }

  #join(client, { url, headers: { host, cookie = '' } }) {
    const server = new WebSocket(this.#dsh.origin.replace('http', 'ws') + url, { headers: { host, cookie } })
    client.on('message', (data) => {
      const { endpoint, streamId } = JSON.parse(data)
      this.calls.push(endpoint)
      if (endpoint === '$events') this.#listeners.set(client, streamId)
      if (server.readyState === WebSocket.OPEN) server.send(String(data))
      else server.once('open', () => server.send(String(data)))
    })
    server.on('message', (data) => client.send(String(data)))
    for (const socket of [client, server]) {
      socket.on('error', () => {})
      socket.on('close', () => {
        this.#listeners.delete(client)
        client.terminate()
        server.terminate()
      })
    }
  }
}
