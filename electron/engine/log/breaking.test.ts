/** Whatever is done to a log, nothing hangs or crashes, and no changed text passes for sound. */
import { writeFileSync } from 'node:fs'
import { constants, zstdCompressSync } from 'node:zlib'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { BusyLog } from '#testing/busy-log.ts'
import { withEveryView } from '#testing/every-view.ts'
import { openLibrary } from '#testing/library.ts'
import { background, bash, exportZip, frame, jobOutput, LogBuilder, subagent } from '#testing/log-builder.ts'
import { PiBuilder, piUsage } from '#testing/pi-builder.ts'
import { damaged, holds, misshapen } from '#testing/properties.ts'
import { codesOf, read, sandbox } from '#testing/reading.ts'
import { age } from '#testing/sandbox.ts'
import { ordinary } from '#testing/sessions.ts'
import { ByteFile } from './bytes/byte-file.ts'
import { frameEnd } from './bytes/frames.ts'
import { isUnverified } from './model/findings.ts'
import { redactText, redactValue, VALUE_LIMITS } from '../report/redact.ts'

const REFUSALS = [undefined, 'SESSION_SOURCE_INVALID', 'SESSION_LIMIT']

function linesOf(log) {
  return Array.from({ length: log.lineCount }, (_, position) => log.line(position))
}

function soundLinesOf(log) {
  return linesOf(log).filter((_, position) => !isUnverified(log.session, position))
}

/** Checks `inspect` on each of many contents of one file. */
function forEach(contents, runs, inspect) {
  const path = sandbox().file('log', '')
  const check = async (content) => {
    writeFileSync(path, content)
    const { problem } = (await withEveryView(path, (log) => void inspect(log, content))) ?? {}
    expect(REFUSALS).toContain(problem?.code)
  }
  return holds(fc.asyncProperty(contents, check), runs)
}

function misshapenTexts(rows) {
  const place = fc.noBias(fc.nat(rows.length - 1))
  return fc.tuple(misshapen(rows, 40), fc.array(fc.tuple(place, place), { maxLength: 4 })).map(([changed, moves]) => {
    for (const [from, to] of moves) changed[to] = changed[from]
    return changed.map((row) => `${JSON.stringify(row)}\n`).join('')
  })
}

describe('the frame walker', () => {
  const walker = () => {
    const path = sandbox().file('frames', '')
    return (bytes) => {
      writeFileSync(path, bytes)
      const file = ByteFile.open(path)
      const end = frameEnd(file, 0)
      file.close()
      return end
    }
  }

  test('finds the end of any frame that libzstd writes, and calls any part of one torn', async () => {
    const walk = walker()
    const content = fc.tuple(fc.uint8Array({ maxLength: 300 }), fc.constantFrom(0, 1, 70_000, 300_000))
    const check = ([pattern, length], checksum, size, cut) => {
      const params = { [constants.ZSTD_c_checksumFlag]: +checksum, [constants.ZSTD_c_contentSizeFlag]: +size }
      const bytes = zstdCompressSync(Buffer.concat([pattern, Buffer.alloc(length, pattern[0] ?? 0)]), { params })
      expect(walk(Buffer.concat([bytes, frame('next')]))).toBe(bytes.length)
      expect(walk(bytes.subarray(0, cut % bytes.length))).toBe('torn')
    }
    await holds(fc.property(content, fc.boolean(), fc.boolean(), fc.nat(), check), 200)
  })

  test('never stands still or leaves the file', async () => {
    const walk = walker()
    const check = (bytes) => {
      const end = walk(bytes)
      expect(end === 'torn' || end === 'invalid' || (end > 0 && end <= bytes.length)).toBe(true)
    }
    await holds(fc.property(damaged(frame('short')), check), 1000)
  })
})

describe('changed bytes', () => {
  test.each([
    ['format 0', () => new BusyLog({ version: 0 }).work({ turns: 2 }), (built) => built.zstd()],
    ['format 3', () => ordinary(), (built) => built.zstd()],
    ['one frame', () => ordinary(), (built) => frame(built.text())],
  ])(
    'in a compressed log (%s) never pass for sound, and a loss in the middle is reported',
    async (_name, make, pack) => {
      const built = make()
      const lines = built.text().split('\n')
      const known = new Set(lines)
      await forEach(damaged(pack(built)), 300, (log) => {
        expect(soundLinesOf(log).filter((line) => !known.has(line))).toEqual([])
        if (codesOf(log).length === 0) expect(linesOf(log)).toEqual(lines.slice(0, log.lineCount))
      })
    },
  )

  test('in a frame whose checksum flag went too never pass for sound', async () => {
    // Text this short is stored as it is.
    const last = frame('{"type":"session/title","data":{"title":"Yes"}}\n')
    last[4] &= ~4
    last.write('Not', last.indexOf('Yes'))
    const log = await read(Buffer.concat([ordinary().zstd(), last, frame('\n')]))
    expect(linesOf(log).join()).toContain('"Not"')
    expect(soundLinesOf(log).join()).not.toContain('"Not"')
  })

  test('are not suspected where a compressor wrote no checksums', async () => {
    const frames = ordinary().text().split(/^/m)
    expect(codesOf(await read(Buffer.concat(frames.map((line) => zstdCompressSync(line)))))).toEqual([])
  })

  test('in an export give a refusal, or one of its logs exactly', async () => {
    const logs = [ordinary(), ordinary({ id: 'child', origin: 'subagent' })]
    await forEach(damaged(exportZip(logs)), 500, (log) => {
      expect(logs.map((built) => built.text())).toContain(`${linesOf(log).join('\n')}\n`)
    })
  })

  test('in a plain log leave every other line readable', async () => {
    const known = new Set(ordinary().text().split('\n'))
    await forEach(damaged(Buffer.from(ordinary().text())), 300, (log, content) => {
      const kept = String(content).split('\n')
      expect(linesOf(log)).toEqual(expect.arrayContaining(kept.filter((line) => line && known.has(line))))
    })
  })
})

test("pi's entries in the wrong shape or order can be shown in every view", async () => {
  const built = new PiBuilder().prompt('Go.').error('429', { retried: true }).bash('make', 'no', 2)
  const middle = built.leaf
  built.call('edit', { path: 'a', edits: [{ oldText: 'a', newText: 'b' }] }).answer('Done.')
  built.goTo(middle).entry('branch_summary', { summary: 'Edited.', usage: piUsage(9, 1) })
  built.entry('compaction', { summary: 'So far.' }).turn('More.', 'Done.')
  await forEach(misshapenTexts([built.header, ...built.entries]), 150, () => {})
})

describe.each([0, 4])('events of format %i in the wrong shape or order', (version) => {
  const built = new LogBuilder({ version, id: 'fork' }).inherit(ordinary({ version }))
  const program = { tool: 'run_code', args: { code: 'run()' }, during: (id) => built.nested(id, bash('ls')) }
  const reading = {
    tool: 'read',
    args: { file_path: 'a.js' },
    meta: { path: 'a.js', lines: [{ number: 1, text: 'a' }] },
  }
  built.event('agent/inbox/spliced', { target: 'next-turn', start: 0, inserted: [{ id: 'm', content: 'Hi.' }] })
  built.start('Go on.').event('request/header', { header: { config: { model: 'm' }, system: 'Be good.', tools: [] } })
  built.step(program).step(reading)
  built.step(background('make', 'j')).step(jobOutput('j', 'error: no rule')).settle('j', 2)
  built.step(subagent('kid', 'Helper')).relay('kid', 'Found it.').childEnded('kid', 'error')
  built.step({ tool: 'apply_patch', args: { input: '*** Update File: a.js\n-a\n+b' }, meta: { stopped: false } })
  built.step({ tool: 'todo_write', args: { todos: [{ content: 'Test', status: 'pending' }] } })
  built.step(bash('rm -r x', 'No.', { error: true, during: (id) => built.approval(id, 'rejected') }))
  built
    .refusal({ message: 'Busy.', code: 'RATE_LIMIT' })
    .event('llm/retry', { retry: 1, failure: { message: 'Busy.' } })
  built.event('subagent/descriptor', { provider: 'spawn', label: 'Helper' }).event('subagent/catalog', { childId: 'c' })
  built.end({ kind: 'error', error: { message: 'Gone.' } }).compact('So far.', 2, 9)

  const rows = [built.header, ...built.rows]
  const texts = misshapenTexts(rows)

  test('can be shown in every view', async () => {
    await forEach(texts, 300, (log) => expect(log.lineCount).toBe(rows.length))
  })

  test('can be indexed', async () => {
    const box = sandbox()
    const library = await openLibrary(box)
    const path = box.session(built)
    const check = async (text) => {
      writeFileSync(path, text)
      age(path)
      const { catalog, isBehind } = await library.sync()
      expect(isBehind).toBe(false)
      expect(REFUSALS).toContain(catalog.entries()[0].problem?.code)
    }
    await holds(fc.asyncProperty(texts, check), 150)
  })
})

describe('redaction', () => {
  const secret = fc.stringMatching(/^[A-Za-z0-9]{23}$/).map((text) => `Z${text}`)
  const forms = ['sk-$', 'ghp_$', 'API_KEY=$', '"password": "$"', 'Authorization: Bearer $', 'https://me:$@host/']
  const noise = fc.string({
    unit: fc.constantFrom(...' \t\r\n\0"\'\\=:/-_a1é库'.split(''), '\x1b[31m', '\u202e', 'token'),
  })
  const planted = fc
    .tuple(
      secret,
      fc.constantFrom(...forms),
      noise,
      noise,
      fc.constantFrom(0, 1000, 65_500),
      fc.constantFrom('x', 'x\n'),
    )
    .map(([value, form, before, after, padding, pad]) => ({
      value,
      text: `${''.padEnd(padding, pad)}${before} ${form.replace('$', value)} ${after}`,
    }))

  test('leaves no part of a credential, whatever is around it and wherever the text is cut', async () => {
    const check = ({ value, text }) => {
      expect(redactText(text, 70_000).text).not.toContain(value.slice(0, 8))
    }
    await holds(fc.property(planted, check), 200)
  })

  test('leaves none anywhere in a value, as key or as text, and keeps the value within its limits', async () => {
    const check = ({ value, text }, other, asKey) => {
      const shown = JSON.stringify(redactValue({ other, list: [other, asKey ? { [text]: other } : text] }).value)
      expect(shown).not.toContain(value.slice(0, 8))
      expect(shown.length).toBeLessThan(4 * VALUE_LIMITS.valueChars)
    }
    await holds(fc.property(planted, fc.jsonValue(), fc.boolean(), check), 200)
  })
})
