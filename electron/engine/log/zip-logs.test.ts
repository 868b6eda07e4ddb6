import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { zipSync } from 'fflate'
import { expect, test } from 'vitest'
import { openLibrary } from '#testing/library.ts'
import { exportZip, frame, LogBuilder } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { longSession } from '#testing/sessions.ts'
import { Log } from './log.ts'
import { oneLogOf, passedOver, zipContents } from './zip-logs.ts'

const log = (id, header) => new LogBuilder({ id, ...header }).turn('Go.', 'Done.')
const zipOf = (files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes)])))
const paths = (entries) => entries.map(({ path }) => path)

const MIXED = {
  'a/session.v3.jsonl.zstd': log('a', { version: 3 }).zstd(),
  'a/session.jsonl': log('a', { version: 0 }).text(),
  'a/session.lock': '',
  'a/copy (2).txt': log('b').text(),
  'in-one-frame': frame(longSession({ id: 'c', events: 20_000 }).text()),
  'broken.jsonl.zstd': 'not even Zstandard',
  'data.jsonl': '{"a":1}\n',
  'inner.zip': exportZip([log('d')]),
  '__MACOSX/._a': 'x',
}

test('a log in a ZIP is known by its content, and what is no log is named', async () => {
  const contents = await zipContents({ path: sandbox().file('m.zip', zipOf(MIXED)) })
  expect(paths(contents.logs)).toEqual([
    'in-one-frame',
    'broken.jsonl.zstd',
    'a/session.v3.jsonl.zstd',
    'a/copy (2).txt',
  ])
  expect(passedOver(contents, 'm.zip')).toMatchObject([{ files: 3, detail: 'a/session.jsonl, data.jsonl, inner.zip' }])
})

test('among several logs none is picked, unless it is named', async () => {
  const files = { 'p/a/session.jsonl': log('a').text(), 'p/b/session.jsonl': log('b').text() }
  const path = sandbox().file('s.zip', zipOf(files))
  await expect(Log.open({ path })).rejects.toMatchObject({ problem: { reason: 'several-logs', files: 2 } })
  const contents = await zipContents({ path })
  expect(paths(['b', 'p/a/session.jsonl'].map((name) => oneLogOf(contents, 's.zip', name)))).toEqual(
    Object.keys(files).toReversed(),
  )
  expect(() => oneLogOf(contents, 's.zip', 'session.jsonl')).toThrow('holds 2 logs')
  expect(() => oneLogOf(contents, 's.zip', 'c')).toThrow('no log of that name')
})

test('an export stands for its own session, and its subagents are said to be left out', async () => {
  const logs = [log('root'), log('child', { parentSession: 'root', origin: 'subagent' })]
  const contents = await zipContents({
    path: sandbox().file('e.zip', exportZip(logs, { 'media/sha256:1.png': Buffer.from('x') })),
  })
  const taken = oneLogOf(contents, 'e.zip')
  expect([taken.path, passedOver(contents, 'e.zip', taken)]).toMatchObject([
    logs[0].fileName,
    [{ reason: 'logs-skipped', files: 1 }],
  ])
})

test('an import takes every log, also those that an earlier import of the ZIP missed', async () => {
  const box = sandbox()
  const library = await openLibrary(box)
  const path = box.file('m.zip', zipOf(MIXED))
  const drop = () => library.importPaths([path], new AbortController().signal)
  expect(await drop()).toMatchObject({ opened: [{ logs: 4 }], refused: [], skipped: [{ files: 3 }] })
  const imports = join(box.places.data, 'imports')
  const record = join(imports, readdirSync(imports)[0], 'import.json')
  writeFileSync(record, JSON.stringify({ ...JSON.parse(readFileSync(record, 'utf8')), entries: [0] }))
  expect((await library.sync()).catalog.size).toBe(1)
  await drop()
  const listed = (await library.sync()).catalog.entries().map(({ id, problem }) => id ?? problem.reason)
  expect(listed.toSorted((a, b) => a.localeCompare(b))).toEqual(['a', 'b', 'c', 'not-a-log'])
})

test('a sessions folder opens at a top-level session, whether it is zipped or not', async () => {
  const files = {
    'p/a/session.jsonl.zstd': log('a', { version: 0, origin: 'subagent', parentSession: 'b' }).zstd(),
    'p/b/session.jsonl.zstd': log('b', { version: 0 }).zstd(),
  }
  const box = sandbox()
  for (const [path, bytes] of Object.entries(files)) box.file(join('packed', path), bytes)
  for (const dropped of [box.file('s.zip', zipOf(files)), join(box.root, 'packed')]) {
    const library = await openLibrary(box)
    const { opened } = await library.importPaths([dropped], new AbortController().signal)
    await library.sync()
    expect(library.catalog.get(opened[0]!.key)?.entry.id).toBe('b')
  }
})
