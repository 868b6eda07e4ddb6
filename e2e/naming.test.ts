import { expect, test } from './support/no-window.ts'
import { bash, LogBuilder } from '#testing/log-builder.ts'

function sessions(sandbox) {
  const work = (id, cwd, day, prompt) =>
    new LogBuilder({ id, cwd, createdAt: new Date(`${day}T12:00`).getTime() }).turn(
      prompt,
      bash(`make ${day}`, 'boom\n[exit code: 1]'),
      'No.',
    )
  const long = work('session-ab12', '/work/shop', '2026-09-01', 'Fix the cart')
  long.wait(9 * 86_400_000).turn('Again.', bash('make later', 'boom\n[exit code: 1]'), 'No.')
  const logs = [
    long,
    work('session-ab34', '/old/shop', '2026-09-02', '核对库存'),
    work('session-cd56', '/work/api', '2026-09-03', '核对库存'),
  ]
  return logs.map((log) => sandbox.session(log))
}

function jsonOf(sandbox) {
  return (...args) => {
    const { stdout, stderr } = sandbox.run(...args, '--json')
    return JSON.parse(stdout || stderr)
  }
}

test("the library's commands take dates and a project", ({ sandbox }) => {
  sessions(sandbox)
  const json = jsonOf(sandbox)
  const ids = (...args) => json('list', ...args).sessions.map(({ id }) => id.slice(-4))
  expect(ids('--until', '2026-09-02')).toEqual(['ab12', 'ab34'])
  expect(ids('--since', '2026-09-03', '--project', 'api')).toEqual(['cd56'])
  expect(ids('--project', '/nowhere')).toEqual([])
  const late = ['--since', '2026-09-04', '--project', '/work/shop/']
  expect(json('search', 'boom', ...late).hits).toHaveLength(1)
  expect(json('failures', ...late).groups).toMatchObject([{ example: 'make later', count: 1 }])
  expect(json('usage', ...late)).toMatchObject({
    rows: [{ key: '2026-09-10', cost: expect.any(Number) }],
    currency: '$',
  })
  expect(json('list', '--project', 'shop')).toMatchObject({
    code: 'CLI_USAGE',
    message: expect.stringContaining('/old/shop; /work/shop'),
  })
  expect(json('usage', '--since', '2026-02-30').code).toBe('CLI_USAGE')
})

test('a session is named by the start of its id, its title or its file', ({ sandbox }) => {
  const [path] = sessions(sandbox)
  const json = jsonOf(sandbox)
  for (const name of ['ab1', 'fix the CART', path]) expect(json('session', name).source.sessionId).toBe('session-ab12')
  expect(json('check', 'session-ab12').files).toMatchObject([{ path }])
  expect(json('send', '核对库存', 'Hello.')).toMatchObject({
    code: 'CLI_USAGE',
    message: expect.stringMatching(/session-cd56.*session-ab34/),
  })
})
