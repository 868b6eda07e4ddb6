import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { zipSync } from 'fflate'
import { expect, test } from 'vitest'
import { edit, exportZip, LogBuilder, subagent } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { falseClaim, red } from '#testing/trouble.ts'

test('export judges a session with its subagents, and quotes their logs only if it holds them', () => {
  const box = sandbox()
  const parent = new LogBuilder({ id: 'parent' }).start('Go.').step(subagent('kid', 'Help'))
  const kid = parent
    .child('kid', 'Help')
    .step(edit('a.js', 'before', 'afterwards'))
    .step(red())
    .end()
  parent.wait(60_000).childEnded('kid', 'completed').step('All tests pass.').end()
  const zip = box.file('export.zip', exportZip([parent, kid]))
  function written(out, ...args) {
    expect(box.run('export', zip, '--out', out, ...args)).toMatchObject({ status: 0, stderr: '' })
    const text = readFileSync(join(box.root, out), 'utf8')
    return ['The last test run failed', '250 == 500', 'afterwards'].map((part) => text.includes(part))
  }

  expect(written('a.html')).toEqual([true, true, true])
  expect(written('b.html', '--no-subagents')).toEqual([true, false, false])
  expect(written('c.md')).toEqual([true, false, false])
  expect(written('d.md', '--subagents')).toEqual([true, true, true])
  expect(written('e.md', '--entry', 'kid')).toEqual([false, true, true])
  expect(JSON.parse(box.run('list', '--json').stdout).sessions).toEqual([])
})

test('a ZIP in a watched folder means the same logs to export and concerns as any other', () => {
  const box = sandbox()
  const parent = falseClaim({ id: 'parent' })
  const one = box.file('watched/one.zip', exportZip([parent, parent.child('kid', 'Help').step('Done.').end()]))
  const logs = ['a', 'b'].map((id) => [`${id}.jsonl`, Buffer.from(falseClaim({ id }).text())])
  const two = box.file('watched/two.zip', zipSync(Object.fromEntries(logs)))
  box.file('data/settings.json', JSON.stringify({ formatVersion: 1, folders: [join(box.root, 'watched')] }))
  const doubted = (zip) => JSON.parse(box.run('concerns', zip, '--json').stdout).concerns.map((each) => each.sessionId)
  expect(JSON.parse(box.run('list', '--json').stdout).sessions).toHaveLength(4)

  expect(box.run('export', one, '--out', 'one.md').status).toBe(0)
  expect(readFileSync(join(box.root, 'one.md'), 'utf8')).toMatch(/^# Fix the cart\n/)
  expect(box.run('export', two, '--out', 'two.md').stderr).toContain('holds 2 logs that could be meant')
  expect([doubted(one), new Set(doubted(two))]).toEqual([['parent'], new Set(['a', 'b'])])
})

test('export replaces a file only when told to, and names what is wrong', () => {
  const box = sandbox()
  const path = box.session(falseClaim())
  const out = box.file('notes.md', 'mine')
  const refusal = (...args) => JSON.parse(box.run('export', ...args, '--json').stderr).message

  expect(refusal(path, '--out', out)).toContain('only --force replaces it')
  expect(refusal(path, '--out', 'a.pdf')).toContain('.html or .md')
  expect(refusal('nothing like it', '--out', 'a.md')).toContain('no session has it')
  expect(refusal(out, '--out', 'a.md')).toContain('notes.md')
  expect(refusal(path, '--out', 'no/such/folder.md')).toContain('could not be saved')
  expect([readFileSync(out, 'utf8'), existsSync(join(box.root, 'a.md'))]).toEqual(['mine', false])

  expect(JSON.parse(box.run('export', path, '--out', out, '--force', '--json').stdout)).toEqual({ out, redacted: 0 })
  expect(readFileSync(out, 'utf8')).toMatch(/^# Fix the cart\n/)
})
