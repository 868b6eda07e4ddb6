import { appendFileSync, truncateSync, writeFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import * as fc from 'fast-check'
import { zipSync } from 'fflate'
import { describe, expect, test } from 'vitest'
import { withEveryView } from '#testing/every-view.ts'
import { bash, exportZip, frame, LogBuilder } from '#testing/log-builder.ts'
import { PiBuilder } from '#testing/pi-builder.ts'
import { holds } from '#testing/properties.ts'
import { codesOf, problemOf, read, readPath, rowsOf, sandbox } from '#testing/reading.ts'
import { ordinary } from '#testing/sessions.ts'
import { reportFile } from '../report/report-file.ts'
import { Log } from './log.ts'
import { ownText } from '../views/texts.ts'

const MiB = 1024 * 1024

function gist({ session }) {
  return session.rows.map((row) => [row.kind, row.preview ?? row.subject, row.outcome, row.passedAt])
}

describe('formats and containers', () => {
  test.each([0, 1, 2, 3, 4])('format %i reads as the same session, plain, compressed and exported', async (version) => {
    const built = ordinary({ version })
    for (const content of [built.text(), built.zstd(), exportZip([built])]) {
      const log = await read(content)
      expect(codesOf(log)).toEqual([])
      expect(gist(log)).toEqual([
        ['turn', undefined, undefined, undefined],
        ['prompt', 'The total is wrong. 总额不对。', undefined, undefined],
        ['thinking', 'I should run the tests before anything else.', undefined, undefined],
        ['call', 'npm test', 'exit', 5],
        ['call', 'src/total.js', 'ok', undefined],
        ['call', 'npm test', 'ok', undefined],
        ['answer', 'It subtracted where it should have added.', undefined, undefined],
        ['turn', undefined, undefined, undefined],
        ['prompt', 'Thanks.', undefined, undefined],
        ['answer', 'You are welcome, any time.', undefined, undefined],
      ])
    }
  })

  test.each([
    ['a byte order mark and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['no last line feed', (text) => text.trimEnd()],
    ['blank lines', (text) => `\n${text.replaceAll('\n', '\n\n')}`],
  ])('a file saved with %s reads like a clean one', async (_name, change) => {
    const log = await read(change(ordinary().text()))
    expect(gist(log)).toEqual(gist(await read(ordinary())))
    expect(codesOf(log)).toEqual([])
  })

  test('a newer format and an unknown event show as such', async () => {
    const log = await read(ordinary({ version: 7 }).event('acme/ping').event('acme/quiet', {}, { ignorable: true }))
    expect(codesOf(log)).toEqual(['newer-version', 'unknown-event'])
    expect(rowsOf(log, 'note').map(({ text }) => text)).toEqual(['acme/ping', 'acme/quiet'])
  })

  test('any line can be fetched again, also from one huge frame', async () => {
    const built = new LogBuilder()
    for (let turn = 0; turn < 600; turn++) built.turn(`prompt ${turn} ${'x'.repeat(3000)}`, 'ok')
    for (const content of [built.zstd(), frame(built.text())]) {
      const log = await read(content)
      for (const turn of [599, 0, 300])
        expect(ownText(log, rowsOf(log, 'prompt')[turn])).toBe(`prompt ${turn} ${'x'.repeat(3000)}`)
    }
  })
})

describe('files that are not logs', () => {
  test.each([
    ['empty-file', ''],
    ['empty-file', '\n\n'],
    ['picture', Buffer.from('89504e470d0a1a0a0000', 'hex')],
    ['not-a-log', gzipSync('hello')],
    ['utf-16', Buffer.from(`\uFEFF${ordinary().text()}`, 'utf16le')],
    ['other-json', JSON.stringify({ name: 'shop', scripts: {} }, null, 2)],
    ['other-json', '{"type":"click"}\n'.repeat(100)],
    ['not-a-log', 'Dear diary,\nnothing happened.\n'],
    ['other-zip', zipSync({ 'notes.txt': Buffer.from('hello') })],
    ['broken-zip', exportZip([ordinary()]).subarray(0, 300)],
  ])('are refused as %s', async (reason, content) => {
    expect(await problemOf(read(content))).toMatchObject({ code: 'SESSION_SOURCE_INVALID', reason })
  })
})

describe('limits', () => {
  const header = frame(new LogBuilder().text())
  const repeated = (text, times) => Buffer.concat([header, ...Array(times).fill(frame(text))])
  const packed = JSON.stringify({ type: 'text-chunks', data: { texts: Array(500_000).fill('') } })

  test.each([
    ['events', () => repeated(`${packed}\n`, 11)],
    [
      'zipEntries',
      () =>
        zipSync(Object.fromEntries(Array.from({ length: 10_001 }, (_, index) => [`f${index}`, new Uint8Array()])), {
          level: 0,
        }),
    ],
  ])('input past %s is refused by that name', async (bound, content) => {
    expect(await problemOf(read(content()))).toMatchObject({ code: 'SESSION_LIMIT', bound })
  })

  const values = `[${'0,'.repeat(2_000_001)}0]`
  test.each([
    ['a long result', 'lineBytes', bash('cat big', 'x'.repeat(33 * MiB))],
    ['a result of many values', 'lineValues', bash('cat big', 'ok', { meta: JSON.parse(values) })],
    ['arguments of many values', 'lineValues', { tool: 'plot', args: `{"points":${values}}` }],
  ])('%s costs its line only, except in a strict report, which names %s', async (_name, bound, call) => {
    const built = new LogBuilder().turn('Dump it.', call).turn('Go on.', bash('ls'), 'Done.')
    for (const content of [built.zstd(), built.text()]) {
      const path = sandbox().file('log', content)
      expect(await withEveryView(path, (log) => [codesOf(log), log.session.rows.at(-1).preview])).toEqual([
        ['long-line'],
        'Done.',
      ])
      const report = (salvage) => reportFile({ path }, { limit: 20, salvage })
      expect(await report(true)).toMatchObject({ complete: false, activity: { turns: 2 } })
      expect(await problemOf(report(false))).toMatchObject({ code: 'SESSION_LIMIT', bound })
    }
  })

  test('a file of more than 2 GiB is refused without being read', async () => {
    const path = sandbox().file('huge.jsonl', ordinary().text())
    truncateSync(path, 2049 * MiB)
    expect(await problemOf(Log.open({ path }))).toMatchObject({ code: 'SESSION_LIMIT', bound: 'decodedBytes' })
  })

  test('a line just under the limit is read', async () => {
    const log = await read(new LogBuilder().turn('Dump it.', bash('cat big', 'x'.repeat(31 * MiB))))
    expect(rowsOf(log, 'call')).toMatchObject([{ outcome: 'ok' }])
  })
})

describe('damage', () => {
  const altered = (change) => {
    const frames = ordinary().frames()
    change(frames)
    return Buffer.concat(frames)
  }

  test.each([
    ['torn-tail', () => ordinary().title('x').zstd().subarray(0, -5)],
    ['torn-tail', () => Buffer.concat([ordinary().zstd(), Buffer.alloc(4096)])],
    ['torn-tail', () => `${ordinary().text()}{"type":"turn/st`],
    ['bad-frame', () => altered((frames) => (frames[3][frames[3].length - 1] ^= 1))],
    ['bad-frame', () => altered((frames) => (frames[3][0] = 0))],
    ['bad-line', () => ordinary().text().replace('{"type":"step/end"', '{oops')],
    ['no-header', () => altered((frames) => frames.shift())],
    ['wrong-framing', () => frame(ordinary().text())],
    [
      'seq-break',
      () =>
        ordinary()
          .text()
          .replace(/.*"step\/end".*\n/, ''),
    ],
  ])('%s is reported once, and the calls are still there', async (code, content) => {
    const log = await read(content())
    expect(codesOf(log)).toEqual([code])
    expect(rowsOf(log, 'call')).toHaveLength(3)
  })

  test('a name that does not fit the content is reported', async () => {
    expect(codesOf(await read(ordinary().text(), 'session.v4.jsonl.zstd'))).toEqual(['wrong-framing'])
    expect(codesOf(await read(ordinary().text(), 'session.v2.jsonl'))).toEqual(['version-mismatch'])
  })
})

describe('reading in pieces', () => {
  const eventful = (version) => {
    const log = new LogBuilder({ version, id: 'fork' }).inherit(ordinary({ version }))
    log.start('Go on.').step(bash('sleep 9', null, { id: 'slow' }))
    const rewindTo = log.seq
    log.result('slow', { error: 'TOOL_OUTCOME_UNKNOWN' }).end({ kind: 'interrupted' })
    log.seq = rewindTo
    return log.result('slow', { output: 'done' }).step('Finished at last, after all that.').end()
  }
  const tree = () => {
    const built = new PiBuilder().prompt('Go.').error('429', { retried: true }).bash('make', 'no', 2).answer('No.')
    const endOfA = built.leaf
    return built.goTo(null).turn('Again.', 'Yes.').goTo(endOfA).turn('Back.', 'Here.')
  }
  const withBadFrame = (frames) =>
    Buffer.concat(frames.with(4, Buffer.concat([frames[4].subarray(0, -4), Buffer.from('oops')])))

  test.each([
    ['format 0', () => eventful(0).zstd()],
    ['format 3', () => eventful(3).zstd()],
    ['plain text', () => Buffer.from(eventful(0).text())],
    ["pi's tree", () => Buffer.from(tree().text())],
    ['a damaged frame', () => withBadFrame(eventful(3).frames())],
    ['a torn tail', () => eventful(3).zstd().subarray(0, -9)],
  ])('%s gives the same model as reading whole, wherever the pieces end', async (_name, content) => {
    const bytes = content()
    const whole = await read(bytes)
    const path = sandbox().file('log', '')
    const piece = fc.record({
      end: fc.integer({ min: 4, max: bytes.length }),
      settled: fc.boolean(),
      restart: fc.boolean(),
    })

    const check = async (pieces) => {
      writeFileSync(path, '')
      let [log, written] = [undefined, 0]
      const last = { end: bytes.length, settled: true, restart: false }
      for (const { end, settled, restart } of [...pieces.toSorted((a, b) => a.end - b.end), last]) {
        appendFileSync(path, bytes.subarray(written, (written = end)))
        if (!log || restart || !log.refresh(path)) {
          const snapshot = log?.snapshot()
          log?.close()
          log = await Log.open({ path }, { snapshot })
        }
        // Too little of a file to be recognised is refused, and opened anew when there is more.
        if (await problemOf(log.read({ settled }))) log = void log.close()
      }
      expect(log.session).toEqual(whole.session)
      expect(log.reading.lines.offsets).toEqual(whole.reading.lines.offsets)
      log.close()
    }
    await holds(fc.asyncProperty(fc.array(piece, { maxLength: 12 }), check), 100)
  })

  test('a frame that is still being written is not damage, at any byte', async () => {
    const built = ordinary()
    const path = sandbox().file('log', Buffer.concat(built.takeFrames()))
    const log = await Log.open({ path })
    await log.read({ settled: false })
    for (const byte of Buffer.concat(built.turn('More?', 'No.').takeFrames())) {
      appendFileSync(path, Buffer.of(byte))
      expect(log.refresh(path)).toBe(true)
      await log.read({ settled: false })
      expect(codesOf(log)).toEqual([])
    }
    expect(log.session.totals.turns).toBe(3)
    log.close()
  })

  test('an edit in place is noticed anywhere in a long log, also when an append follows it', async () => {
    const built = new LogBuilder()
    for (let turn = 0; turn < 12; turn++) built.turn(`Mark ${turn}.`, bash('cat', 'x'.repeat(MiB)))
    const before = built.text()
    const appended = built.turn('More.').text().slice(before.length)
    for (const mark of ['Mark 0.', 'Mark 7.', 'Mark 11.', 'nowhere']) {
      const path = sandbox().file('log', before)
      const log = await readPath(path)
      const snapshot = log.snapshot()
      writeFileSync(path, before.replace(mark, mark.toUpperCase()) + appended, { flag: 'r+' })
      let onlyGrew = log.refresh(path)
      while (log.isInDoubt) onlyGrew = log.refresh(path)
      const reopened = await Log.open({ path }, { snapshot })
      reopened.close()
      expect([onlyGrew, reopened.lineCount > 0]).toEqual([mark === 'nowhere', mark === 'nowhere'])
    }
  })

  test('a cancelled read goes on where it stopped', async () => {
    const built = new LogBuilder({ version: 0 })
    for (let turn = 0; turn < 3000; turn++) built.turn('Again.', bash('true'), 'Done.')
    const log = await Log.open({ path: sandbox().file('log', built.text()) })
    expect(await problemOf(log.read({ settled: true, signal: AbortSignal.abort() }))).toMatchObject({
      code: 'CANCELLED',
    })
    expect(log.session.totals.turns).toBeLessThan(3000)
    await log.read({ settled: true })
    expect(log.session.totals).toMatchObject({ turns: 3000, calls: 3000 })
    log.close()
  })
})
