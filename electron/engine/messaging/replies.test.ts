/** Whatever DSH answers or announces, the app gets data of the right shape, or an error that names the cause. */
import { once } from 'node:events'
import { createServer } from 'node:http'
import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { WebSocketServer } from 'ws'
import { holds, spoiled } from '#testing/properties.ts'
import { problemOf } from '#testing/reading.ts'
import { dotted } from './dotted.ts'
import { Host } from './host.ts'
import { slash } from './slash.ts'
import { Wire } from './wire.ts'

const sessionId = 'session-1'
const approval = { toolName: 'bash', callId: 'call_1', reason: 'It needs more access.' }
const questions = [{ id: 'q', question: 'Which?', options: [{ label: 'This' }] }]
const listing = { items: [{ sessionId, running: true, blank: false }] }
const accepting = (value) => ({ type: 'server-response', result: { ok: true, value } })
const refusing = { type: 'server-response', result: { ok: false, error: { code: 'agent-busy', message: 'Busy.' } } }

const request = (method, payload) => ({
  type: 'server-request',
  rpcId: 'r',
  method,
  payload: { sessionId, ...payload },
})
const item = (value) => ({ type: 'item', value })
const waterfall = (event, body) => item({ type: 'waterfall', event, eventId: event, agentId: sessionId, request: body })

const PROTOCOLS = [
  {
    speak: dotted,
    frames: [
      request('approval/requested', { approvalId: 'a', ...approval }),
      request('question/requested', { questions }),
      request('host/session-status', { running: true }),
    ],
  },
  {
    speak: slash,
    greeting: item({ type: 'ready', clientId: 'c' }),
    frames: [
      waterfall('approval/request', approval),
      waterfall('user-questions/request', { questions }),
      item({ type: 'emit', event: 'api-session/status', args: [sessionId, true] }),
    ],
  },
]

/** A server that answers every call with its `reply`. */
async function serve(greeting) {
  const dsh = { reply: JSON.stringify(accepting(listing)), socket: undefined }
  const server = createServer((_request, response) => response.end(dsh.reply))
  new WebSocketServer({ server }).on('connection', (socket) => {
    socket.on('error', () => {})
    if (!greeting) dsh.socket = socket
    socket.on('message', (data) => {
      const isEvents = JSON.parse(data).endpoint === '$events'
      if (isEvents) dsh.socket = socket
      socket.send(JSON.stringify(isEvents ? greeting : { type: 'error', error: { message: 'No such endpoint.' } }))
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return Object.assign(dsh, { wire: new Wire(`http://127.0.0.1:${server.address().port}`) })
}

const REASONS = /^(?:dsh-unknown-reply|rejected|not-messageable)$/

describe.each(PROTOCOLS)('$speak.name', ({ speak, greeting, frames }) => {
  test.each([
    ['a list', listing, async (protocol) => (await protocol.list()).map((row) => row.sessionId.trim()).join()],
    [
      'a prompt',
      { accepted: true },
      async (protocol) => typeof (await protocol.prompt('m', sessionId, 'queue', 'Hi.')),
    ],
    ['a fork', { sessionId }, async (protocol) => (await protocol.fork(sessionId, 1)).sessionId],
    [
      'a command',
      { result: { kind: 'success' } },
      async (protocol) => (await protocol.execute(sessionId, '/a')).result.kind,
    ],
  ])('the reply to %s', async (_name, value, ask) => {
    const dsh = await serve()
    dsh.reply = JSON.stringify(accepting(value))
    expect(await ask(speak(dsh.wire))).toBeTruthy()
    const check = async (reply) => {
      dsh.reply = reply
      const problem = await problemOf(ask(speak(dsh.wire)).then((text) => expect(text).toBeTypeOf('string')))
      if (problem) expect(problem.reason).toMatch(REASONS)
    }
    await holds(fc.asyncProperty(fc.oneof(spoiled(accepting(value)), spoiled(refusing)), check), 60)
  })

  test('what it announces', async () => {
    const dsh = await serve(greeting)
    const hear = async (texts) => {
      const host = await Host.attach(speak(dsh.wire), {})
      for (const text of texts) dsh.socket.send(String(text))
      dsh.socket.close()
      const error = await host.ended
      if (error) expect(error.problem?.reason ?? error).toMatch(REASONS)
      for (const ask of host.asks.values()) {
        const shown = ask.kind === 'approval' ? [ask.tool] : ask.questions?.map(({ question }) => question)
        for (const text of [ask.id, ask.sessionId, ...(ask.isUnreadable ? [] : shown)])
          expect(text).toBeTypeOf('string')
      }
      return host.asks.size
    }
    expect(await hear(frames.map((frame) => JSON.stringify(frame)))).toBe(2)
    const texts = fc.array(fc.oneof(...frames.map(spoiled)), { minLength: 1, maxLength: 3 })
    await holds(
      fc.asyncProperty(texts, async (some) => (await hear(some)) <= some.length),
      100,
    )
  })
})

test.each([
  ['0.1.5, which does not say', {}, 'idle'],
  ['a later one', { agentAvailable: false }, 'cold'],
])('a session that is at rest on %s is never taken for loaded', async (_name, row, presence) => {
  const dsh = await serve(PROTOCOLS[1].greeting)
  dsh.reply = JSON.stringify(accepting({ items: [{ sessionId, ...row }] }))
  const host = await Host.attach(slash(dsh.wire), {})
  expect(host.presence(sessionId)).toBe(presence)
  // This is how DSH announces that it has unloaded a session.
  dsh.socket.send(
    JSON.stringify(item({ type: 'emit', event: 'api-session/added', args: [{ sessionId, agentAvailable: false }] })),
  )
  dsh.socket.close()
  await host.ended
  expect(host.presence(sessionId)).toBe(presence)
})
