import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readlinkSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/no-window.ts'
import { background, bash, frame, LogBuilder } from '#testing/log-builder.ts'
import { CLI } from '#testing/sandbox.ts'
import { ordinary } from '#testing/sessions.ts'

test('an error is one JSON value on standard error, with status 1', ({ sandbox }) => {
  const log = sandbox.file('log', ordinary().text())
  symlinkSync(log, join(sandbox.root, 'link'))
  for (const [code, ...args] of [
    ['CLI_USAGE', 'session'],
    ['CLI_USAGE', 'failures', '--csv'],
    ['SESSION_LIMIT_INVALID', 'session', '--source', log, '--limit', '101'],
    ['SESSION_LIMIT_INVALID', 'session', '--source', log, '--limit', '1.5'],
    ['SESSION_SOURCE_UNREADABLE', 'session', '--source', 'missing'],
    ['SESSION_SOURCE_INVALID', 'session', '--source', 'link'],
    ['SESSION_SOURCE_INVALID', 'session', '--source', '.'],
  ]) {
    const { status, stdout, stderr } = sandbox.run(...args, '--json')
    expect([status, stdout, JSON.parse(stderr).code]).toEqual([1, '', code])
  }
})

test('list, search and failures bring the index up to date first', ({ sandbox }) => {
  const json = (...args) => JSON.parse(sandbox.run(...args, '--json').stdout)
  expect(json('list')).toEqual({ sessions: [] })
  const path = sandbox.session(ordinary())
  expect(json('search', '总额')).toMatchObject({ hits: [{ sessionId: 'session-test', path, position: 3, seq: 2 }] })
  sandbox.session(
    new LogBuilder({ id: 'fork', createdAt: Date.now() })
      .inherit(ordinary())
      .turn('Again.', bash('npm test', '[exit code: 1]')),
  )
  expect(json('failures')).toMatchObject({
    groups: [{ tool: 'bash', kind: 'exit', count: 2, sessions: 2, example: 'npm test' }],
  })
  expect(json('list').sessions).toMatchObject([
    {
      id: 'fork',
      kind: 'fork',
      parentId: 'session-test',
      turns: 1,
      toolCalls: 1,
      failedTools: 0,
      processFailures: 1,
      findings: [],
    },
    { id: 'session-test', title: 'Fix the total', path, kind: 'session', parentId: null, turns: 2, toolCalls: 3 },
  ])
  expect(sandbox.run('failures', '--csv').stdout).toContain('bash,exit,npm test,2,2,1,')
})

test('list does not call a session plainly completed while its job has no end', ({ sandbox }) => {
  const built = new LogBuilder().turn('Build.', background('make', 'j'), 'Started.')
  sandbox.session(built)
  expect(sandbox.run('list').stdout).toContain('completed, 1 with no end logged')
  sandbox.session(built.event('session/end-seed').turn('Done?', 'No idea.'))
  expect(sandbox.run('list').stdout).toContain('completed, was interrupted')
})

test("no command passes a log's terminal escapes on", ({ sandbox }) => {
  const nasty = 'nasty\x1b]0;title\x07\x1b[2J\x9b31m\u202e'
  const path = sandbox.session(
    new LogBuilder({ id: 'a' }).title(nasty).turn(nasty, bash(nasty, `${nasty}\n[exit code: 1]`)),
  )
  for (const args of [['list'], ['search', 'nasty'], ['failures'], ['session', '--source', path]]) {
    for (const { stdout } of [sandbox.run(...args), sandbox.run(...args, '--json')]) {
      expect(stdout).toContain('nasty')
      expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u)
    }
  }
})

test('with no display it says so, and prints the report of the file or of a sample', ({ sandbox, skip }) => {
  skip(process.platform !== 'linux', 'Other systems always have a display')
  expect(sandbox.run(sandbox.file('log', ordinary().text())).stdout).toMatch(
    /no display.*session-test.*AssertionError: 2 == 3/s,
  )
  expect(sandbox.run().stdout).toMatch(/no display.*sample-invoice-rounding/s)
})

test('Ctrl+C cancels a report', async ({ sandbox, skip }) => {
  skip(process.platform !== 'linux', 'It watches /proc to see the read begin')
  const batch = frame('{"type":"step/end"}\n'.repeat(1000))
  const path = sandbox.file('log', Buffer.concat([new LogBuilder().zstd(), ...Array(4900).fill(batch)]))
  const child = spawn(process.execPath, [CLI, 'session', '--source', path, '--json'], { env: sandbox.env })
  const stderr = child.stderr.toArray()
  const descriptors = `/proc/${child.pid}/fd`
  const openFiles = () => readdirSync(descriptors).map((fd) => readlinkSync(join(descriptors, fd)))
  await expect.poll(openFiles, { interval: 10 }).toContain(path)
  child.kill('SIGINT')
  expect(await once(child, 'exit')).toEqual([130, null])
  expect(JSON.parse((await stderr).join('')).code).toBe('CANCELLED')
})
