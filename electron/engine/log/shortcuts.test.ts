/** The reader has two shortcuts. Each must give exactly what the long way gives. */
import { setTimeout } from 'node:timers/promises'
import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { BusyLog } from '#testing/busy-log.ts'
import { frame } from '#testing/log-builder.ts'
import { holds } from '#testing/properties.ts'
import { codesOf, readPath, sandbox } from '#testing/reading.ts'
import { HAS_DATA, recordedCases } from '#testing/sandbox.ts'
import { DecodeAhead } from './bytes/decode-ahead.ts'
import { parseJson } from '../json.ts'
import { normalise } from './formats/dsh/normalise.ts'
import { skim } from './formats/dsh/skim.ts'
import { Log } from './log.ts'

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
    const piece = fc.constantFrom(
      '',
      ...'"\\{}[],:0-.eu/ \t\n\0é'.split(''),
      '\\u12',
      '\\x',
      '","type":"usage',
      ',"seq":1',
    )
    const change = fc.tuple(fc.noBias(fc.nat(300)), fc.nat(2), piece)
    const changed = (line, [at, removed, inserted]) =>
      line.slice(0, at % line.length) + inserted + line.slice((at % line.length) + removed)
    const check = (line, changes) => agrees(changes.reduce(changed, line))
    const line = fc.oneof(fc.constantFrom(...lines), fc.constant(header))
    await holds(fc.property(line, fc.array(change, { maxLength: 2 }), check), 20_000)
  })
})

describe('decoding in a second thread', () => {
  test('gives the same reading, also of large, damaged and unfinished frames', async () => {
    const built = new BusyLog({ version: 0 })
    const frames = built.work({ events: 70_000 }).frames()
    const at = (share) => Math.floor(frames.length * share)
    frames[at(0.5)][frames[at(0.5)].length - 1] ^= 1
    frames.splice(at(0.6), 0, frame(' '.repeat(600_000)), frame('\n'))
    frames[at(0.9)][0] = 0
    const path = sandbox().file('log', Buffer.concat(frames).subarray(0, -5))
    const reading = async (options) => {
      const log = await Log.open({ path })
      onTestFinished(() => log.close())
      await log.read({ settled: true, ...options })
      return log
    }
    const take = vi.spyOn(DecodeAhead.prototype, 'take')
    onTestFinished(() => take.mockRestore())
    const taken = () => take.mock.results.filter(({ value }) => value).length

    const alone = await reading({ background: true })
    expect(take).not.toHaveBeenCalled()
    // The reader never waits for the thread, so it is held back here until the thread has started.
    const helped = await reading({ onProgress: () => (taken() === 0 ? setTimeout(500) : undefined) })
    expect(taken()).toBeGreaterThan(10)
    expect(new Set(codesOf(helped))).toEqual(new Set(['bad-frame', 'wrong-framing', 'torn-tail']))
    // The thread hands over many frames at once, so the places to seek to are others.
    expect({ ...helped.reading, seekPoints: [] }).toEqual({ ...alone.reading, seekPoints: [] })
    for (let position = 0; position < alone.lineCount; position += 97)
      expect(helped.line(position)).toBe(alone.line(position))
  })
})
