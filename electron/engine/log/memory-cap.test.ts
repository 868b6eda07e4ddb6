/** Logs made to exhaust a reader. Each is shown in every view and indexed, by a process with little memory. */
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { zipSync } from 'fflate'
import { expect, test } from 'vitest'
import { bash, edit, frame, LogBuilder } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { ROOT } from '#testing/sandbox.ts'

const MiB = 1024 * 1024
const HEAP_MB = 384
/** V8's cap leaves out buffers and WebAssembly, so the peak of the whole process is checked too. */
const PROCESS_MB = 900

function underCap(content) {
  const box = sandbox()
  const args = [
    `--max-old-space-size=${HEAP_MB}`,
    join(ROOT, 'testing/capped.ts'),
    box.session(new LogBuilder(), content),
  ]
  const { status, signal, stdout, stderr } = spawnSync(process.execPath, args, { env: box.env, timeout: 50_000 })
  expect(signal ?? status, String(stderr)).toBe(0)
  const { outcome, peakMb } = JSON.parse(stdout)
  expect(peakMb).toBeLessThan(PROCESS_MB)
  return outcome
}

const header = frame(new LogBuilder().text())
const repeated = (text, times) => Buffer.concat([header, ...Array(times).fill(frame(text))])
const turn = (...steps) => new LogBuilder().turn('Find the needle.', ...steps)

/** One frame in which each four bytes stand for 128 KiB of one character. */
function runs(char, mebibytes, { window = 0x58, ends = true } = {}) {
  const block = (isLast) => Buffer.from([2 + Number(isLast), 0, 0x10, char.charCodeAt(0)])
  const opening = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, window])
  return Buffer.concat([header, opening, ...Array(8 * mebibytes).fill(block(false)), block(ends)])
}

/** An export whose directory gives its log another size than the true one. */
function zipClaiming(bytes) {
  const zip = Buffer.from(zipSync({ 'session.jsonl': Buffer.alloc(8 * MiB, '\n') }))
  zip.writeUInt32LE(bytes, zip.lastIndexOf('PK\x01\x02') + 24)
  return zip
}

test.each([
  ['a bomb of 100 GiB in one line', 'decodedBytes', () => runs('x', 100 * 1024)],
  ['the same in a torn frame', 'decodedBytes', () => runs('x', 100 * 1024, { ends: false })],
  ['the same with a window of 2 TiB', 'decodedBytes', () => runs('x', 100 * 1024, { window: 0xf8 })],
  ['a bomb of line feeds', 'events', () => runs('\n', 1024)],
  ['a bomb of long lines', 'decodedBytes', () => repeated(`${' '.repeat(60_000)}\n`.repeat(4), 10_000)],
  ['a bomb of small events', 'rows', () => repeated('{"type":"a"}\n'.repeat(100_000), 49)],
  ['a ZIP bomb', 'decodedBytes', () => zipClaiming(4000 * MiB)],
  ['a ZIP bomb that hides its size', 'broken-zip', () => zipClaiming(100)],
])('%s is refused as %s', (_name, refused, content) => {
  expect(underCap(content())).toEqual({ refused })
})

test.each([
  ['a line of 1 GiB', () => runs('x', 1024)],
  ['a line that never ends', () => repeated('x'.repeat(40 * MiB), 1)],
  ['a 30 MB line of empty objects', () => repeated(`{"type":"a","data":[${'{},'.repeat(10 * MiB)}{}]}\n`, 1)],
])('%s is skipped', (_name, content) => {
  expect(underCap(content())).toEqual({ calls: 0, findings: ['long-line'], hits: 0 })
})

const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth)

/** Each starts many matches of some pattern, and finishes none. */
const CRAWLING = [
  ' ',
  'a',
  '1',
  '1.',
  'a=',
  '"',
  '\\',
  '\x1b]',
  '://a:',
  'curl ',
  'mysql ',
  'login ',
  '| ',
  'eyJ',
  ' --a',
  'name: ',
  'token ',
  '-----BEGIN ',
  'Error',
  'a/',
]

test.each([
  ['a 30 MB result', () => turn(bash('cat big', `${'Error: no\n'.repeat(2.7 * MiB)}[exit code: 1]`)).zstd()],
  [
    'a file of three million lines',
    () => turn({ tool: 'write', args: { file_path: 'a', content: 'a\n'.repeat(3 * MiB) } }).zstd(),
  ],
  ['an edit of as many lines', () => turn(edit('a', 'a\n'.repeat(2 * MiB), 'b\n'.repeat(MiB))).zstd()],
  [
    'deep nesting',
    () => {
      const { rows } = turn({ tool: 'x', args: `{"a":${nested(200_000)}}`, error: true, meta: 'DEEP' })
      return repeated(
        rows
          .map((row) => `${JSON.stringify(row)}\n`)
          .join('')
          .replace('"DEEP"', nested(500_000)),
        1,
      )
    },
  ],
  [
    'ranges of billions',
    () => {
      const log = turn(bash('ls')).compact('All of it.', 1, 2 ** 52)
      for (const row of log.rows) row.sourceEventSeqs = [[0, 9e9], { start: 0, end: 9e9 }]
      return log.zstd()
    },
  ],
  [
    'text that makes a pattern crawl',
    () => {
      const texts = CRAWLING.map((unit) => `${unit.repeat(200_000 / unit.length)}!`)
      const failing = texts.map((text, index) =>
        bash(text, `${text}\n[exit code: 1]`, { error: index % 2 ? true : undefined }),
      )
      return turn(...failing).zstd()
    },
  ],
])('a log with %s is shown and searched', (_name, content) => {
  expect(underCap(content())).toEqual({ calls: expect.toSatisfy((calls) => calls > 0), findings: [], hits: 1 })
})

test('a frame that declares a huge window is recovered without one', () => {
  const frames = turn(bash('ls')).frames()
  frames.at(-1)[5] = 0xf8
  expect(underCap(Buffer.concat(frames))).toEqual({ calls: 1, findings: ['recovered-frame'], hits: 1 })
})
