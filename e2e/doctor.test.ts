import { once } from 'node:events'
import { createServer } from 'node:http'
import { WebSocketServer } from 'ws'
import { expect, test } from './support/no-window.ts'

test('a server that is not DSH, or whose replies have changed, says what to do', async ({ sandbox }) => {
  const changed = JSON.stringify({ type: 'server-response', result: { ok: true, value: { sessions: [] } } })
  for (const body of ['<html>A blog</html>', changed]) {
    const server = createServer((_request, response) => response.end(body))
    const sockets = new WebSocketServer({ server })
    await once(server.listen(0, '127.0.0.1').unref(), 'listening')
    sandbox.webUrl = `http://127.0.0.1:${server.address().port}`
    const { status, stdout } = await sandbox.runAsync('doctor', '--json')
    expect([status, JSON.parse(stdout).checks.find((check) => check.status === 'fail')]).toMatchObject([
      1,
      { status: 'fail', detail: expect.stringContaining('does not know'), fix: expect.stringContaining('dsh web') },
    ])
    sockets.close()
  }
})

test('a message whose reply is lost is proved from the log, and not sent twice', async ({ dsh, linkTo, sandbox }) => {
  const id = await dsh.session('Work')
  const link = await linkTo(dsh)
  link.before['session/prompt'] = () => ({ drop: 'reply' })
  expect(JSON.parse((await sandbox.runAsync('send', id, 'Only once.', '--wait', '--json')).stdout)).toMatchObject({
    state: 'answered',
  })
  expect(dsh.model.prompts.get(id)).toEqual(['Hello.', 'Only once.'])
})
