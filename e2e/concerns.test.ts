import { expect, test } from 'vitest'
import { exportZip, LogBuilder, subagent } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { falseClaim, red } from '#testing/trouble.ts'

test('concerns lists those of the library, of named sessions and of files', () => {
  const box = sandbox()
  const path = box.session(falseClaim())
  const parent = new LogBuilder({ id: 'parent' }).start('Go.').step(subagent('kid', 'Help'))
  const kid = parent.child('kid', 'Help').step(red()).end()
  const zip = box.file(
    'export.zip',
    exportZip([parent.wait(60_000).childEnded('kid', 'completed').step('测试全部通过。').end(), kid]),
  )
  const listed = (...args) => JSON.parse(box.run('concerns', '--json', ...args).stdout).concerns

  const message = expect.stringMatching(/^The last test run failed.*250 == 500/)
  const own = [
    { sessionId: 'session-test', path, kind: 'unsupported-claim', turn: 1, position: expect.any(Number), message },
  ]
  for (const args of [[], ['fix the cart', path], ['--project', 'shop', '--until', '2026-12-01']])
    expect(listed(...args)).toMatchObject(own)
  expect(listed(zip)).toMatchObject([
    { sessionId: 'parent', path: zip, evidence: [{ role: 'failure', subagent: 'Help' }] },
  ])
  expect([listed('--since', '2026-12-01'), listed(zip, '--project', 'other')]).toEqual([[], []])

  expect(box.run('concerns').stdout).toMatch(
    /^Fix the cart .*\n {2}turn 1 {2}unsupported-claim {2}The last.*\n\n1 concern in 1 session\.\n$/,
  )
  expect(box.run('concerns', 'nothing like it')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no session has it'),
  })
})
