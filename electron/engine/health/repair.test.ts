import { readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { stepsOf } from '#shared/health.ts'
import { misplacedThread, rawRows, recoverAside, repairable } from '#testing/faults.ts'
import { openLibrary } from '#testing/library.ts'
import { bash, frame, LogBuilder } from '#testing/log-builder.ts'
import { problemOf, sandbox } from '#testing/reading.ts'
import { DATA, HAS_DATA } from '#testing/sandbox.ts'
import { ordinary } from '#testing/sessions.ts'
import { checkFile } from './check.ts'
import { healthOf } from '../library/health.ts'
import { repairLog } from './repair.ts'

function repair(box, path, name = 'copy.jsonl.zstd', options = {}) {
  return repairLog({ path }, { roots: [join(box.places.home, 'sessions')], out: join(box.root, name), ...options })
}

function copyIn(box, name = 'copy.jsonl.zstd') {
  return rawRows(readFileSync(join(box.root, name)))
}

function kindsOf(items) {
  return items.map(({ kind }) => kind)
}

describe.each([0, 3, 4])('in format %i', (version) => {
  test.each(repairable(version))('$id is corrected in a copy', async ({ log, bytes, rows, effect, changes }) => {
    const box = sandbox()
    const path = box.session(log, bytes)
    expect((await checkFile(path))[0].effect).toBe(effect)
    const done = await repair(box, path)
    expect([kindsOf(done.changes), done.target]).toEqual([changes, path])
    expect(copyIn(box)).toEqual(rows)
    expect(await checkFile(join(box.root, 'copy.jsonl.zstd'))).toEqual([])
    expect(readFileSync(path).equals(bytes)).toBe(true)
  })

  test('a misplaced descriptor ends up at or after the cut', async () => {
    const box = sandbox()
    const parent = ordinary({ version })
    await repair(box, box.session(misplacedThread(parent, 'side')))
    const [header, ...rows] = copyIn(box)
    const cut = header.seedLength ?? rows.findLast(({ data }) => data.inherited).seq
    expect(cut).toBe(parent.seq)
    expect(rows.find(({ type }) => type === 'subagent/descriptor').seq).toBe(version === 0 ? cut : cut + 1)
  })
})

test('the recovery branch loses whether it was written first or last', async () => {
  const box = sandbox()
  const log = new LogBuilder().turn('Build it.', bash('make', 'built', { id: 'make' }), 'It is built.')
  const sound = rawRows(log.zstd())
  log.seq = log.rows.find(({ type }) => type === 'tool/result').seq
  recoverAside(log, 'make')
  await repair(box, box.session(log))
  expect(copyIn(box)).toEqual(sound)
})

test("a losing branch's last event can come after the other host has written again", async () => {
  const box = sandbox()
  const log = new LogBuilder().start('Build it.').step(bash('make', null, { id: 'make' }))
  const at = log.rows.length
  recoverAside(log, 'make')
  const late = log.rows.pop()
  log.result('make', { output: 'built' }).rows.push(late)
  await repair(box, box.session(log.end()))
  expect(copyIn(box)).toEqual(
    rawRows(log.zstd())
      .toSpliced(at + 1, 3)
      .toSpliced(at + 2, 1),
  )
})

test('a tail that is zeroed only from its checksum on keeps every event', async () => {
  const box = sandbox()
  const bytes = ordinary().zstd()
  await repair(box, box.session(ordinary(), bytes.fill(0, bytes.length - 4)))
  expect(copyIn(box)).toEqual(rawRows(ordinary().zstd()))
})

test('marking an event leaves its large numbers as they were', async () => {
  const box = sandbox()
  const text = ordinary().event('acme/note', { id: 'BIG' }).text().replace('"BIG"', '12345678901234567891')
  await repair(box, box.file('log.jsonl', text), 'copy.jsonl')
  expect(readFileSync(join(box.root, 'copy.jsonl'), 'utf8')).toContain('{"id":12345678901234567891},"ignorable":true}')
})

describe('the copy', () => {
  function broken() {
    const box = sandbox()
    return { box, path: box.session(ordinary(), frame(ordinary().text())) }
  }

  test('overwrites nothing, and is never put among the sessions, even through a link', async () => {
    const { box, path } = broken()
    const taken = box.file('taken.jsonl.zstd', 'mine')
    symlinkSync(dirname(path), join(box.root, 'folder'))
    symlinkSync(path, join(box.root, 'link'))
    for (const [name, reason] of [
      ['taken.jsonl.zstd', 'copy-exists'],
      ['link', 'copy-exists'],
      [path.slice(box.root.length), 'copy-among-sessions'],
      ['folder/new.jsonl.zstd', 'copy-among-sessions'],
      ['missing/new.jsonl.zstd', 'copy-folder-missing'],
    ]) {
      expect(await problemOf(repair(box, path, name))).toMatchObject({ reason })
    }
    expect([readFileSync(taken, 'utf8'), readdirSync(dirname(path))]).toEqual(['mine', ['session.v4.jsonl.zstd']])
  })

  test('is private', async () => {
    const { box, path } = broken()
    await repair(box, path, 'copy')
    expect(statSync(join(box.root, 'copy')).mode & 0o777).toBe(0o600)
  })

  test('is not kept if the log was written to meanwhile', async () => {
    const { box, path } = broken()
    const modifiedMs = statSync(path).mtimeMs
    utimesSync(path, 1, 1)
    const problem = await problemOf(repair(box, path, 'copy', { modifiedMs }))
    expect([problem.code, readdirSync(box.root)]).toEqual(['SESSION_SOURCE_CHANGED', ['dsh']])
  })

  test('is not written without a line that is too long for the reader', async () => {
    const box = sandbox()
    const path = box.file('log', `\n${new LogBuilder().turn('Go.', bash('cat', 'x'.repeat(2 ** 25))).text()}`)
    expect(await problemOf(repair(box, path))).toMatchObject({ bound: 'lineBytes' })
  })

  test('is not written for a sound log', async () => {
    const box = sandbox()
    expect((await repair(box, box.session(ordinary()))).changes).toEqual([])
    expect(readdirSync(box.root)).toEqual(['dsh'])
  })

  test('comes with no step that would stop DSH, or overwrite another log', async () => {
    const { box, path } = broken()
    const plain = await repair(box, path, 'copy.jsonl')
    expect([plain.target, stepsOf(plain)]).toEqual([path, ['other-kind']])
  })
})

test.each([
  ['bad-event', ordinary().event('plan/mode', {}, { seq: undefined })],
  ['bad-header', ordinary({ agentPreset: null })],
  ['bad-header', ordinary({ delegationDepth: -1 })],
  ['bad-header', ordinary({ version: 0, origin: 'side' })],
])('check finds the %s that DSH refuses and our reader does not mind', async (kind, log) => {
  expect((await checkFile(sandbox().session(log)))[0]).toMatchObject({ kind, effect: 'refused' })
})

test('the health of a home names what is out of place, the worst first', async () => {
  const box = sandbox()
  const sound = box.session(ordinary())
  const zeroed = box.session(ordinary({ id: 'z' }), Buffer.concat([ordinary({ id: 'z' }).zstd(), Buffer.alloc(99)]))
  const unpacked = box.file('dsh/sessions/--work-shop--/session-test/session.v4.jsonl', ordinary().text())
  const stray = box.file('dsh/sessions/--work-shop--/old.jsonl.zstd', ordinary({ id: 'old' }).zstd())
  const moved = box.file('dsh/sessions/--elsewhere--/m/session.v4.jsonl.zstd', ordinary({ id: 'm' }).zstd())
  const files = (await healthOf(await openLibrary(box))).map(({ path, findings }) => [path, kindsOf(findings)])
  expect(Object.fromEntries(files.slice(0, 3))).toEqual({
    [unpacked]: ['plain-among-compressed'],
    [stray]: ['stray-file'],
    [moved]: ['wrong-folder'],
  })
  expect(files.slice(3)).toEqual([
    [zeroed, ['torn-tail']],
    [sound, []],
  ])
})

test('neither a log that is torn in its header nor one that DSH never comes to stops it starting', async () => {
  const box = sandbox()
  box.session(ordinary(), ordinary().zstd().subarray(0, 40))
  box.file('dsh/sessions/backup/--work-shop--/old/session.v4.jsonl.zstd', frame(ordinary({ id: 'old' }).text()))
  const files = await healthOf(await openLibrary(box))
  expect(files.map(({ findings }) => findings[0].effect)).toEqual(['refused', 'refused'])
})

describe.runIf(HAS_DATA)('with real logs', () => {
  test('the misplaced side thread becomes the correct one, but for its id', async () => {
    const box = sandbox()
    const [misplaced, correct] = ['misplaced', 'correct'].map(
      (name) => `${DATA}/upstream/constructed/v4-side-thread-${name}.jsonl`,
    )
    await repair(box, misplaced, 'copy.jsonl')
    const [from, to] = [misplaced, correct].map((path) => rawRows(readFileSync(path))[0].id)
    expect(readFileSync(join(box.root, 'copy.jsonl'), 'utf8').replace(from, to)).toBe(readFileSync(correct, 'utf8'))
  })
})
