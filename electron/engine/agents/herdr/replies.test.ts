/** Whatever herdr answers, a call ends: with a reply of the right shape, or with an error that names herdr. */
import { once } from 'node:events'
import { createServer } from 'node:net'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { defaultSettings } from '#shared/settings.ts'
import { holds, spoiled } from '#testing/properties.ts'
import { problemOf, sandbox } from '#testing/reading.ts'
import { Herdr } from './herdr.ts'
import { PaneStream } from './pane-stream.ts'

const pane = { pane_id: 'w1:p1', terminal_id: 't', workspace_id: 'w1', tab_id: 'w1:t1', scroll: { viewport_rows: 24 } }
const agent = { ...pane, agent: 'pi', name: 'a', agent_status: 'idle', agent_session: { kind: 'path', value: '/a' } }
const snapshot = {
  version: '0.9.1',
  workspaces: [{ workspace_id: 'w1', label: '' }],
  tabs: [],
  panes: [pane],
  agents: [agent],
}

test.skipIf(process.platform === 'win32').each([
  ['a snapshot', { snapshot }, async (herdr) => (await herdr.snapshot()).agents.map((one) => one.pane_id).join()],
  ['a new pane', { root_pane: pane }, async (herdr) => (await herdr.createWorkspace('/', 'a')).terminal_id],
  ['a screen', { read: { text: '$' } }, (herdr) => herdr.screen('w1:p1')],
])('%s, over a Unix socket', async (_name, result, ask) => {
  const socketPath = sandbox().herdr.HERDR_SOCKET_PATH
  let reply = `${JSON.stringify({ result })}\n`
  const server = createServer((socket) => socket.on('error', () => {}).once('data', () => socket.end(reply)))
  await once(server.listen(socketPath), 'listening')
  onTestFinished(() => void server.close())
  const herdr = new Herdr({ ...defaultSettings(), socketPath, transport: 'socket' })
  expect(await ask(herdr)).toBeTruthy()

  const check = async (bytes) => {
    reply = bytes
    const problem = await problemOf(ask(herdr).then((text) => expect(text).toBeTypeOf('string')))
    if (problem) expect(problem.reason).toMatch(/^herdr-|^agent-/)
  }
  const refusal = { error: { code: 'agent_blocked', message: 'It waits.' } }
  await holds(fc.asyncProperty(fc.oneof(spoiled({ id: '1', result }), spoiled(refusal)), check), 150)
})

test("a pane's stream gives only frames that a terminal can take, and goes on after any line", async () => {
  const frame = { type: 'terminal.frame', width: 80, height: 24, bytes: btoa('Hello') }
  const last = { ...frame, bytes: btoa('The end') }
  const box = sandbox()
  const check = async (lines) => {
    const path = box.file('frames', `${lines.join('\n')}\n${JSON.stringify(last)}\n`)
    const stream = new PaneStream(
      [process.execPath, '-e', 'fs.createReadStream(process.argv[1]).pipe(process.stdout)', path],
      {},
      () => {},
    )
    const frames = []
    for (let taken; taken?.ended === undefined;) frames.push(...(taken = await stream.take()).frames)
    stream.close()
    expect(frames.at(-1).bytes).toBe(last.bytes)
    for (const { width, height, bytes } of frames) {
      expect([width, height].every((size) => size > 0 && size <= 65_535)).toBe(true)
      expect(() => atob(bytes)).not.toThrow()
    }
  }
  await holds(fc.asyncProperty(fc.array(spoiled(frame), { minLength: 300, maxLength: 300 }), check), 2)
})
