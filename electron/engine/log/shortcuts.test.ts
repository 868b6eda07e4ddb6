/** The reader has shortcuts. Each must give exactly what the long way gives. */
import { globSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { BusyLog } from '#testing/busy-log.ts'
import { frame } from '#testing/log-builder.ts'
import { holds } from '#testing/properties.ts'
import { codesOf, readPath, sandbox } from '#testing/reading.ts'
import { DATA, HAS_DATA, recordedCases } from '#testing/sandbox.ts'
import { parseJson } from '../json.ts'
import { fromGist, gistOf } from './formats/dsh/gist.ts'
import { normalise } from './formats/dsh/normalise.ts'
import { skim } from './formats/dsh/skim.ts'
import { Log } from './log.ts'
import { ReadAhead } from './read-ahead.ts'

const PIECES = [
  '',
  ...'"\\{}[],:0-.eu/ \t\n\0é'.split(''),
  '\\u12',
  '\\x',
  '","type":"usage',
  ',"seq":1',
  ',"stream":[]',
]

/** Lines with up to two small changes. */
function changed(lines) {
  const change = fc.tuple(fc.noBias(fc.nat(3000)), fc.nat(2), fc.constantFrom(...PIECES))
  const apply = (line, [at, removed, inserted]) =>
    line.slice(0, at % line.length) + inserted + line.slice((at % line.length) + removed)
  return fc.tuple(lines, fc.array(change, { maxLength: 2 })).map(([line, changes]) => changes.reduce(apply, line))
}

describe('skimming', () => {
  const agrees = (line) => {
    if (skim(line)) expect(normalise(skim(line)), line).toEqual(normalise(parseJson(line)))
  }

  test.skipIf(!HAS_DATA)(
    'takes over half the lines that a real DSH wrote, and reads them as the parser does',
    async () => {
      const log = await readPath(recordedCases().find(({ turns }) => turns === '40').path)
      const lines = Array.from({ length: log.lineCount }, (_, position) => log.line(position))
      expect(lines.filter((line) => skim(line)).length).toBeGreaterThan(lines.length / 2)
      for (const line of lines) agrees(line)
    },
  )

  test('accepts a changed line only if the parser does, and with the same meaning', async () => {
    const built = new BusyLog({ version: 0 }).work({ turns: 4 }).refusal({ message: 'No.', code: 'AUTH' })
    const lines = built
      .text()
      .split('\n')
      .filter((line) => /"(assistant\/chunk|step\/\w+)"/.test(line))
    const data = { header: { config: { model: 'm' }, system: 'Be brief.', tools: [{ name: 'read' }] } }
    const header = JSON.stringify({ type: 'request/header', seq: 1, time: 2, data })
    expect(skim(header).data).toBe(skim(header.replace('"seq":1', '"seq":7')).data)
    expect(lines.filter((line) => skim(line)).length).toBeGreaterThan(lines.length / 2)
    await holds(fc.property(changed(fc.oneof(fc.constantFrom(...lines), fc.constant(header))), agrees), 20_000)
  })
})

describe("the gist of an answer's stream", () => {
  /** As the two threads do it. */
  const recordOf = (line) => {
    const bytes = Buffer.from(line)
    const gist = gistOf(bytes.toString('latin1'))
    return gist && fromGist(gist, 0, bytes, 0)
  }
  /** The fold takes only the times from the stream of an answer that has its own count of tokens. */
  const folded = (record) => {
    const { body, ...event } = normalise(record) ?? {}
    const { firstTokenAt, firstOutputAt, lastAt } = body?.stream ?? {}
    return { ...event, ...body, stream: [firstTokenAt, firstOutputAt, lastAt] }
  }
  const agrees = (line) => {
    if (recordOf(line)) expect(folded(recordOf(line)), line).toEqual(folded(parseJson(line)))
  }
  const answersIn = (lines) => lines.filter((line) => line.startsWith('{"type":"assistant/message"'))

  test.skipIf(!HAS_DATA)('is found in the answers that a real DSH wrote', async () => {
    const lines = []
    for (const path of globSync(join(DATA, 'current/**/session.v4.jsonl.zstd'))) {
      const log = await readPath(path)
      lines.push(...answersIn(Array.from({ length: log.lineCount }, (_, position) => log.line(position))))
    }
    expect(lines.filter(recordOf).length).toBeGreaterThan(0.9 * lines.length)
    for (const line of lines) agrees(line)
  })

  test('is taken from a changed line only if the parser accepts that, and has the same meaning', async () => {
    const lines = answersIn(new BusyLog({ version: 4 }).work({ turns: 8 }).text().split('\n'))
    expect(lines.every(recordOf)).toBe(true)
    expect(recordOf(lines[0].replace('"usage":', '"other":'))).toBeUndefined()
    agrees(lines[0].replace(',"stream":', String.raw`,"str\u0065am":null},"other":{"a":1,"stream":`))
    await holds(fc.property(changed(fc.constantFrom(...lines)), agrees), 10_000)
  })
})

describe('reading ahead in a second thread', () => {
  test.each([0, 4])(
    'gives the same reading of format %i, also of large, damaged and unfinished frames',
    async (version) => {
      const frames = new BusyLog({ version }).work({ turns: 1300 }).frames()
      const at = (share) => Math.floor(frames.length * share)
      frames[at(0.5)][frames[at(0.5)].length - 1] ^= 1
      frames.splice(at(0.6), 0, frame(' '.repeat(600_000)), frame('\n'))
      frames.splice(at(0.7), 0, frame('{"type":'), frame('\n'.repeat(20_000)))
      frames.splice(at(0.8), 0, frame(Buffer.from('{"type":"\xff"}\n', 'latin1')))
      frames[at(0.9)][0] = 0
      const path = sandbox().file('log', Buffer.concat(frames).subarray(0, -5))
      const reading = async (options) => {
        const log = await Log.open({ path })
        onTestFinished(() => log.close())
        await log.read({ settled: true, ...options })
        return log
      }
      const take = vi.spyOn(ReadAhead.prototype, 'take')
      onTestFinished(() => take.mockRestore())
      const taken = () => take.mock.results.filter(({ value }) => value).length

      const alone = await reading({ background: true })
      expect(take).not.toHaveBeenCalled()
      // The reader never waits for the thread, so it is held back here until the thread has started.
      const helped = await reading({ onProgress: () => (taken() === 0 ? setTimeout(500) : undefined) })
      expect(taken()).toBeGreaterThan(10)
      expect(new Set(codesOf(helped))).toEqual(
        new Set(['bad-frame', 'wrong-framing', 'torn-tail', 'bad-line', 'seq-break', 'unknown-event']),
      )
      // The thread hands over many frames at once, so the places to seek to are others.
      expect({ ...helped.reading, seekPoints: [] }).toEqual({ ...alone.reading, seekPoints: [] })
      for (let position = 0; position < alone.lineCount; position += 97)
        expect(helped.line(position)).toBe(alone.line(position))
    },
  )
})
