import { zipSync } from 'fflate'
import { expect, test } from './support/no-window.ts'
import { ordinary } from '#testing/sessions.ts'

test('check takes every log of a ZIP, and session and repair are told which', ({ sandbox }) => {
  const zip = sandbox.file(
    'sessions.zip',
    zipSync({
      'p/sound/session.v4.jsonl.zstd': ordinary({ id: 'sound', version: 4 }).zstd(),
      'p/saved copy': Buffer.from(`\uFEFF${ordinary({ id: 'marked' }).text()}`),
      'notes.txt': Buffer.from('hello'),
    }),
  )
  const checked = sandbox.run('check', zip, '--json')
  expect([checked.status, JSON.parse(checked.stdout).files, JSON.parse(checked.stderr).message]).toMatchObject([
    1,
    [
      { entry: 'p/saved copy', findings: [{ effect: 'refused' }] },
      { entry: 'p/sound/session.v4.jsonl.zstd', findings: [] },
    ],
    expect.stringContaining('notes.txt'),
  ])
  for (const command of [
    ['session', '--source', zip],
    ['repair', zip, '--dry-run'],
  ])
    expect(sandbox.run(...command)).toMatchObject({ status: 1, stderr: expect.stringContaining('holds 2 logs') })
  const json = (...args) => JSON.parse(sandbox.run(...args, '--json').stdout)
  expect(json('session', '--source', zip, '--entry', 'sound').source.sessionId).toBe('sound')
  expect(json('repair', zip, '--entry', 'saved copy', '--dry-run').changes).toContainEqual(
    expect.objectContaining({ kind: 'drop-mark' }),
  )
})
