import { globSync, readFileSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { judgedBy, opensIn } from '#shared/verdict.ts'
import { rawRows } from '#testing/faults.ts'
import { frame } from '#testing/log-builder.ts'
import {
  changed,
  CHANGES,
  DAMAGES,
  eventful,
  framesOf,
  OUTDATING,
  renumbered,
  rowsOf,
  saidIn,
} from '#testing/mending.ts'
import { damaged, holds } from '#testing/properties.ts'
import { problemOf, sandbox } from '#testing/reading.ts'
import { DATA, HAS_DATA } from '#testing/sandbox.ts'
import { Log } from '../log/log.ts'
import { checkFile, checkLog, openToCheck } from './check.ts'
import { listPlans, writePlan } from './plans.ts'

const VERSIONS = [0, 1, 2, 3, 4]
const kindsOf = (items) => items.map(({ kind }) => kind)
const bytesOf = (rows) => Buffer.concat(framesOf(rows))
const optionsOf = (box) => ({ roots: [join(box.places.home, 'sessions')] })

/** Every plan for a file, with the rows of its result. Writing a result also checks it. */
async function plansFor(box, path) {
  const { plans } = await listPlans({ path }, optionsOf(box))
  const draft = join(box.root, 'draft.jsonl.zstd')
  for (const plan of plans.filter(({ name }) => name !== 'set-aside')) {
    await writePlan({ path }, plan.name, draft, optionsOf(box))
    plan.rows = rawRows(readFileSync(draft))
    rmSync(draft)
  }
  return plans
}

function rescue(log, bytes, box = sandbox()) {
  return plansFor(box, box.session(log, bytes))
}

describe.each(VERSIONS)('in format %i', (version) => {
  const log = eventful({ version, cwd: '/work/demo-shop' })
  const sound = rowsOf(log)

  test('a sound log has no finding and no plan', async () => {
    const box = sandbox()
    expect([await checkFile(box.session(log)), await rescue(log)]).toEqual([[], []])
  })

  test.each(['zero-tail', 'bad-magic', 'one-frame', 'plain-text', 'windows'])(
    '%s comes back as it was',
    async (name) => {
      expect((await rescue(log, DAMAGES[name](sound)))[0]).toMatchObject({ name: 'mend', loses: [], rows: sound })
    },
  )

  test('only what is wrong is listed as a change', async () => {
    expect(kindsOf((await rescue(log, DAMAGES['zero-tail'](sound)))[0].changes)).toEqual(['cut-tail'])
  })

  test('a lost header is rebuilt, and says what it assumes', async () => {
    const [{ loses, changes, rows }] = await rescue(log, DAMAGES['no-header'](sound))
    expect([loses, rows]).toEqual([[], sound.with(0, { ...sound[0], createdAt: sound[1].time })])
    expect(changes).toContainEqual(expect.objectContaining({ kind: 'assume', member: 'cwd', text: '/work/demo-shop' }))
  })

  test('text with a bad checksum is kept as unverified, or the log is cut before it', async () => {
    const [kept, cut] = await rescue(log, DAMAGES['bad-checksum'](sound))
    expect(kept).toMatchObject({ name: 'keep-readable', loses: [{ kind: 'unverified', events: 6 }], rows: sound })
    expect(cut).toMatchObject({ name: 'cut', loses: [{ kind: 'rest', line: kept.loses[0].line }] })
    expect(saidIn(cut.rows)).toEqual(saidIn(sound.slice(0, kept.loses[0].line - 1)))
  })

  test('a bad line is shown and dropped, and the step that it began is begun again', async () => {
    const [{ loses, rows }] = await rescue(log, DAMAGES['bad-line'](sound))
    expect(loses).toMatchObject([
      { kind: 'line', text: '{"type":"step/st' },
      { kind: 'events', events: 1 },
    ])
    expect(saidIn(rows)).toEqual(saidIn(sound))
  })

  test('either writer’s branch can be kept', async () => {
    const [first, second] = await rescue(log, DAMAGES['two-writers'](sound))
    expect(first).toMatchObject({
      name: 'first-branch',
      loses: [{ kind: 'branch', prompts: 0, answers: 1 }],
      rows: sound,
    })
    expect(second).toMatchObject({ name: 'second-branch', loses: [{ kind: 'branch', prompts: 2 }] })
    expect(saidIn(second.rows).at(-1)).toBe('assistant/message: Second writer: It subtracts where it should add.')
  })

  test('a repeated frame, lines that changed places and a wrong number cost nothing', async () => {
    const frames = framesOf(sound)
    const wrong = sound.with(3, { ...sound[3], seq: 900 })
    for (const bytes of [
      Buffer.concat(frames.toSpliced(3, 0, frames[2])),
      bytesOf(sound.toSpliced(3, 2, sound[4], sound[3])),
      bytesOf(wrong),
    ])
      expect(await rescue(log, bytes)).toMatchObject([{ name: 'mend', loses: [], rows: sound }])
  })

  test('whichever line is lost, all else that was said is kept, and no prompt is left to run again', async () => {
    const box = sandbox()
    for (let index = 1; index < sound.length - 1; index += version < 2 ? 3 : 1) {
      const left = sound.toSpliced(index, 1)
      const [{ loses, rows }] = await rescue(log, bytesOf(left), box)
      expect(kindsOf(loses), `line ${index}`).toContain('events')
      expect(saidIn(rows)).toEqual(
        expect.arrayContaining(
          saidIn(left).filter((text) => !kindsOf(loses).includes('event') || !text.endsWith('pruned')),
        ),
      )
      const splices = rows.filter(({ type }) => type === 'agent/inbox/spliced').map(({ data }) => data)
      expect(splices.reduce((sum, { inserted, removedCount = 0 }) => sum + inserted.length - removedCount, 0)).toBe(0)
    }
  })

  test('whatever plugins add, and wherever, a plan loses nothing', async () => {
    const box = sandbox()
    const property = fc.asyncProperty(fc.array(OUTDATING, { minLength: 1, maxLength: 4 }), async (changes) => {
      const rows = changed(sound, changes)
      const path = box.session(log, bytesOf(rows))
      if (opensIn(await checkFile(path), 'current')) return
      const [best] = await plansFor(box, path)
      expect(best).toMatchObject({ loses: [], acceptedBy: expect.arrayContaining(['current']) })
      expect(saidIn(best.rows)).toEqual(saidIn(rows))
    })
    await holds(property, 25)
  })

  test('whatever the change or the damage, there is a way back, and a lossless plan has all that was said', async () => {
    const box = sandbox()
    const edited = CHANGES.map((changes) => bytesOf(changed(sound, changes)))
    const all = saidIn(sound)
    const property = fc.asyncProperty(fc.oneof(edited, damaged(bytesOf(sound))), async (bytes) => {
      const path = box.session(log, bytes)
      const findings = await checkFile(path)
      const plans = await plansFor(box, path)
      if (!opensIn(findings, 'current')) expect(plans.flatMap(({ acceptedBy }) => acceptedBy)).toContain('current')
      if (!findings.some(({ frame: number }) => number)) return
      for (const { rows } of plans.filter(({ loses }) => loses.length === 0)) {
        const lastWhole = framesOf(sound).findLastIndex((one, index) => index === 0 || bytes.includes(one))
        expect(saidIn(rows)).toEqual(
          all.slice(0, Math.max(saidIn(rows).length, saidIn(sound.slice(0, 1 + 6 * lastWhole)).length)),
        )
      }
    })
    await holds(property, 30)
  })
})

describe('a log of format 0', () => {
  const log = eventful({ version: 0 })
  const edited = (type, change) => {
    const rows = rowsOf(log)
    const line = rows.findIndex((row) => row.type === type) + 1
    change(rows[line - 1].data)
    return { rows, line }
  }

  test.each([
    ['extra-member', 'sandbox/mode', 'data.origin', 'upgrade', (data) => (data.origin = 'default')],
    ['unknown-source', 'user/message', 'data.source.kind', 'upgrade', (data) => (data.source.kind = 'shop')],
    ['wrong-member', 'user/message', 'data.content', 'refused', (data) => (data.content = 'By hand.')],
    ['edited-answer', 'assistant/message', undefined, 'upgrade', (data) => (data.message.content[0].text = 'By hand.')],
    ['no-call-id', 'tool/result', 'data.message.source.callId', 'refused', (data) => (data.message.source.callId = '')],
  ])('has its %s named, with the event and the effect on each DSH', async (kind, type, member, onOld, change) => {
    const { rows, line } = edited(type, change)
    const findings = await checkFile(sandbox().session(log, bytesOf(rows)))
    expect(findings[0]).toMatchObject({ kind, type, line, effect: 'refused', ...(member && { member }) })
    expect(judgedBy(findings, 'old')[0].effect).toBe(onOld)
    const [best] = await rescue(log, bytesOf(rows))
    expect([best.loses, saidIn(best.rows)]).toEqual([[], saidIn(rows)])
  })

  test('keeps a restriction that cannot be read', async () => {
    const [{ rows }] = await rescue(log, bytesOf(edited('sandbox/mode', (data) => (data.mode = 'custom')).rows))
    expect(rows[1].data).toEqual({ mode: 'read-only' })
  })

  test('keeps a plugin’s message to the model as a message', async () => {
    const rows = renumbered([
      ...rowsOf(log),
      { type: 'acme/say', seq: -1, time: 1, data: { text: 'Mind the tax.' }, surfaceOp: 'append' },
    ])
    expect(saidIn((await rescue(log, bytesOf(rows)))[0].rows).at(-1)).toBe('user/message: Mind the tax.')
  })

  test('of a subagent is mended for the old DSH without the descriptor that only the current one takes', async () => {
    const child = eventful({ version: 0, origin: 'subagent', parentSession: 'parent' })
    child.event('subagent/descriptor', { version: 2, mode: 'one-shot', provider: 'spawn' })
    const plans = await rescue(child, DAMAGES['zero-tail'](rowsOf(child)))
    expect(
      plans.map(({ name, acceptedBy, isForUpgrade, rows }) => [
        name,
        acceptedBy,
        isForUpgrade,
        rows.at(-1).data.version,
      ]),
    ).toEqual([
      ['mend-for-upgrade', ['current'], true, 3],
      ['mend', ['old'], false, 2],
    ])
  })

  test('of a subagent that ends before its descriptor gets one', async () => {
    const child = new log.constructor({ version: 0, origin: 'subagent', parentSession: 'parent' }).title('Audit')
    expect(await checkFile(sandbox().session(child))).toMatchObject([{ kind: 'missing-descriptor', effect: 'refused' }])
    expect((await rescue(child))[0].rows.at(-1).data).toMatchObject({ version: 3, mode: 'one-shot' })
  })

  test('of a fork still inherits the same events when some before them are dropped', async () => {
    const parent = eventful({ version: 0 }).event('acme/note', {}, { ignorable: true })
    const fork = new parent.constructor({ version: 0, id: 'fork' }).inherit(parent).turn('More.', 'Yes.')
    const [{ rows }] = await rescue(fork)
    expect([rows[0].seedLength, rows.find(({ type }) => type === 'session/end-seed').seq]).toEqual([
      parent.seq - 1,
      parent.seq - 1,
    ])
  })

  test('gets the same verdict from a snapshot, and from a second pass, as from one reading', async () => {
    const box = sandbox()
    const frames = framesOf(edited('tool/call', (data) => (data.arguments = '{}')).rows)
    const path = box.session(log, Buffer.concat(frames.slice(0, 4)))
    const early = await openToCheck({ path })
    await early.read({ settled: true })
    box.session(log, Buffer.concat(frames))
    const whole = await checkFile(path)
    expect(kindsOf(whole)).toEqual(['call-order'])
    for (const later of [await openToCheck({ path }, { snapshot: early.snapshot() }), await Log.open({ path })]) {
      await later.read({ settled: true })
      expect(checkLog(later)).toEqual(whole)
      later.close()
    }
    early.close()
  })
})

describe('a file that is in DSH’s way', () => {
  const log = eventful()
  const namesFor = async (box, path) =>
    (await plansFor(box, path)).map(({ name, loses, changes }) => [name, ...kindsOf([...loses, ...changes])])

  test('is moved to its place if it is the session’s only log, and otherwise set aside', async () => {
    const box = sandbox()
    const moved = box.file('dsh/sessions/--work-shop--/renamed/session.v4.jsonl.zstd', log.zstd())
    expect(await namesFor(box, moved)).toEqual([
      ['mend', 'move'],
      ['set-aside', 'session'],
    ])
    const own = box.session(log)
    expect([await namesFor(box, moved), await namesFor(box, own)]).toEqual([[['set-aside', 'copy']], []])
  })

  test('is renamed if its name gives another format', async () => {
    const box = sandbox()
    const path = box.file(`dsh/sessions/--work-shop--/${log.id}/session.jsonl.zstd`, log.zstd())
    expect(await checkFile(path)).toMatchObject([{ kind: 'version-mismatch', effect: 'stops' }])
    expect((await listPlans({ path }, optionsOf(box))).target).toBe(join(dirname(path), 'session.v4.jsonl.zstd'))
  })

  test('can be set aside if nothing can be read from it, but not if it is only too new', async () => {
    const box = sandbox()
    for (const bytes of [Buffer.alloc(0), frame('not a log\n'), log.zstd().subarray(0, 40)])
      expect(await namesFor(box, box.session(log, bytes))).toEqual([['set-aside', 'session']])
    expect(await problemOf(rescue(eventful({ version: 5 })))).toMatchObject({ reason: 'other-writer' })
  })
})

describe.runIf(HAS_DATA)('with real logs', () => {
  test('DSH 0.2.1 refuses only the subagents of the recorded home, and nothing that it wrote itself', async () => {
    const refused = []
    for (const path of globSync(`${DATA}/{recorded/home,current/home,trouble}/**/*.zstd`))
      refused.push(...kindsOf(judgedBy(await checkFile(path))))
    expect(refused).toEqual(Array(10).fill('old-descriptor'))
  })

  test('mending the tail of a log that DSH wrote changes nothing else', async () => {
    const box = sandbox()
    for (const path of globSync(`${DATA}/{recorded,current}/home/**/*.zstd`)) {
      const bytes = readFileSync(path)
      const plans = await plansFor(box, box.file('log.jsonl.zstd', Buffer.concat([bytes, Buffer.alloc(99)])))
      const { changes, rows } = plans.find(({ name }) => name === 'mend')
      expect([path, kindsOf(changes)]).toEqual([path, ['cut-tail']])
      expect(JSON.stringify(rows) === JSON.stringify(rawRows(bytes)), path).toBe(true)
    }
  })

  test('DSH 0.1.0 refuses only one of the outdated logs', async () => {
    const refused = []
    for (const path of globSync(`${DATA}/outdated/*`))
      if (!opensIn(await checkFile(path), 'old')) refused.push(basename(path))
    expect(refused).toEqual(['no-call-id.jsonl.zstd'])
  })

  test('one flipped byte late in the 40-turn log costs little', async () => {
    const box = sandbox()
    const [longest] = globSync(`${DATA}/recorded/home/sessions/*/*/*.zstd`)
      .map((path) => readFileSync(path))
      .toSorted((a, b) => b.length - a.length)
    longest[Math.floor(longest.length * 0.9)] ^= 0xff
    const plans = await plansFor(box, box.file('log.jsonl.zstd', longest))
    const turnsOf = ({ rows }) => rows.filter(({ type }) => type === 'turn/end').length
    expect(plans.map(({ name }) => name)).toEqual(['keep-readable', 'cut'])
    expect(turnsOf(plans[0])).toBeGreaterThanOrEqual(39)
    expect(turnsOf(plans[1])).toBeGreaterThan(30)
  })
})
