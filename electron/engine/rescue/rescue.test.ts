import { appendFileSync, chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { safePlan } from '#shared/health.ts'
import { rawRows } from '#testing/faults.ts'
import { frame } from '#testing/log-builder.ts'
import { problemOf, sandbox } from '#testing/reading.ts'
import { rescueIn } from '#testing/rescue.ts'
import { ordinary } from '#testing/sessions.ts'
import { checkFile } from '../health/check.ts'
import { planner } from '../health/repair.ts'
import { occupancyOf } from './guard.ts'
import { takeSessionLock } from './session-lock.ts'
import { stoppersIn } from './stoppers.ts'
import { usersDsh } from './users-dsh.ts'

function damagedIn(box, header = {}) {
  const log = ordinary(header)
  const bytes = frame(log.text())
  return { log, bytes, path: box.session(log, bytes) }
}

async function reasonOf(work) {
  return (await problemOf(work)).reason
}

describe('a swap', () => {
  test('keeps the original, and Undo brings back its bytes, mode and time after a restart', async () => {
    const box = sandbox()
    const { log, bytes, path } = damagedIn(box)
    chmodSync(path, 0o640)
    const before = statSync(path)
    const { kept, afterwards } = await rescueIn(box).repair(path)
    expect([await checkFile(path), rawRows(readFileSync(path)).length]).toEqual([[], log.rows.length + 1])
    expect([readFileSync(kept), statSync(path).mode, afterwards]).toEqual([
      bytes,
      before.mode,
      { state: 'unasked', missingFolder: '/work/shop' },
    ])

    const { rescue } = rescueIn(box)
    expect(await rescue.originals()).toMatchObject([{ path, kept, canUndo: true }])
    await rescue.undo({ path }, {})
    expect([readFileSync(path), statSync(path).mode, await rescue.originals()]).toEqual([bytes, before.mode, []])
    expect(statSync(path).mtimeMs).toBeCloseTo(before.mtimeMs, -1)
    expect(await reasonOf(rescue.undo({ path }, {}))).toBe('no-repair-to-undo')
  })

  test('is refused if the log grows at the last moment, and leaves nothing behind', async () => {
    const box = sandbox()
    const { bytes, path } = damagedIn(box)
    const { rescue, repair } = rescueIn(box, {
      writePlan: (...args) => planner.writePlan(...args).then(() => appendFileSync(path, 'more')),
    })
    expect(await reasonOf(repair(path))).toBe('repair-overtaken')
    expect(readFileSync(path)).toEqual(Buffer.concat([bytes, Buffer.from('more')]))
    expect([readdirSync(dirname(path)).toSorted(), await rescue.originals()]).toEqual([
      ['session.lock', 'session.v4.jsonl.zstd'],
      [],
    ])
  })

  test('holds the lock of the session, and waits for nobody else who has it', async () => {
    const box = sandbox()
    const { path } = damagedIn(box)
    let meanwhile
    const { rescue, repair } = rescueIn(box, {
      writePlan: (...args) =>
        planner.writePlan(...args).then(async () => (meanwhile = await takeSessionLock(dirname(path)))),
    })
    await repair(path)
    expect(meanwhile).toBe('taken')
    const lock = await takeSessionLock(dirname(path))
    expect(await reasonOf(rescue.undo({ path }, { isDshStopped: true }))).toBe('session-loaded')
    await lock.close()
  })

  test('of a log that 0.1.0 may have loaded needs the word that DSH is stopped, and so does its Undo', async () => {
    const box = sandbox()
    const { path } = damagedIn(box, { version: 0 })
    const { rescue, repair } = rescueIn(box)
    expect(await reasonOf(repair(path))).toBe('not-known-stopped')
    await repair(path, 'mend', true)
    expect(await reasonOf(rescue.undo({ path }, { isDshStopped: false }))).toBe('not-known-stopped')
  })

  test('overwrites no other log, and leaves a file outside any home where it is', async () => {
    const box = sandbox()
    const log = ordinary()
    const sound = box.session(log)
    const spare = box.file('dsh/sessions/--work-shop--/session-test/spare.jsonl.zstd', frame(log.title('Other').text()))
    const { repair } = rescueIn(box)
    expect(await reasonOf(repair(spare))).toBe('place-taken')
    const loose = box.file('loose.jsonl.zstd', frame(log.text()))
    expect(await repair(loose)).toMatchObject({ target: loose })
    expect([readFileSync(sound), await checkFile(loose)]).toEqual([ordinary().zstd(), []])
  })
})

describe('Undo', () => {
  test.each([
    ['the log has grown', 'changed-since-repair', ({ path }) => appendFileSync(path, frame('{}\n'))],
    ['DSH went on in a new log', 'changed-since-repair', ({ path }) => writeFileSync(path.replace('v4', 'v5'), '')],
    ['the kept file was changed', 'original-damaged', ({ kept }) => appendFileSync(kept, 'x')],
  ])('is refused if %s, and keeps both files', async (_name, reason, change) => {
    const box = sandbox()
    const { rescue, repair } = rescueIn(box)
    const done = await repair(damagedIn(box).path)
    change(done)
    const now = readFileSync(done.path)
    expect(await reasonOf(rescue.undo({ id: done.id }, {}))).toBe(reason)
    expect([readFileSync(done.path), existsSync(done.kept)]).toEqual([now, true])
  })

  test('leaves alone the record of a later version', async () => {
    const box = sandbox()
    const { path, bytes } = damagedIn(box)
    const { rescue, repair } = rescueIn(box)
    const { kept } = await repair(path)
    const record = join(dirname(kept), 'record.json')
    writeFileSync(record, JSON.stringify({ ...JSON.parse(readFileSync(record, 'utf8')), formatVersion: 2 }))
    writeFileSync(path, bytes)
    expect([await reasonOf(rescue.undo({ path }, {})), existsSync(kept)]).toEqual(['newer-data', true])
  })
})

test('Repair all goes on past a file that is refused, and stops when it is cancelled', async () => {
  const box = sandbox()
  const paths = ['a', 'b', 'c', 'd'].map((id) => damagedIn(box, { id }).path)
  const { rescue } = rescueIn(box)
  const files = rescue.judge(await Promise.all(paths.map(async (path) => ({ path, findings: await checkFile(path) }))))
  const lock = await takeSessionLock(dirname(paths[0]))
  const stop = new AbortController()
  const run = await rescue.repairAll(files, {}, stop.signal, ({ done }) => done === 2 && stop.abort())
  await lock.close()
  expect(run).toMatchObject({
    state: 'cancelled',
    repaired: [{ path: paths[1] }],
    skipped: [{ path: paths[0], problem: { reason: 'session-loaded' } }],
  })
  expect(await rescue.originals()).toHaveLength(1)
})

describe('Repair all', () => {
  const { signal } = new AbortController()
  async function filesOf(rescue, paths) {
    return rescue.judge(await Promise.all(paths.map(async (path) => ({ path, findings: await checkFile(path) }))))
  }
  async function repairAll(box, ...paths) {
    const { rescue } = rescueIn(box)
    return rescue.repairAll(await filesOf(rescue, paths), {}, signal, () => {})
  }

  test('can be tried without a change', async () => {
    const box = sandbox()
    const { path, bytes } = damagedIn(box)
    const junk = box.session(ordinary({ id: 'junk' }), 'Not a log.')
    const { rescue } = rescueIn(box)
    expect(await rescue.planAll(await filesOf(rescue, [path, junk]), false, signal)).toMatchObject({
      taken: [{ path, plan: { name: 'mend' } }],
      skipped: [{ path: junk, reservation: 'lossy' }],
    })
    expect([readFileSync(path), await rescue.originals()]).toEqual([bytes, []])
  })

  test('sees where it has moved a log, and moves no second copy onto it', async () => {
    const box = sandbox()
    const log = ordinary()
    const copies = ['a', 'b'].map((name) =>
      box.file(`dsh/sessions/--${name}--/${log.id}/${log.fileName}.zstd`, frame(log.text())),
    )
    expect(await repairAll(box, ...copies)).toMatchObject({
      repaired: [{ path: copies[0] }],
      skipped: [{ path: copies[1], reservation: 'lossy' }],
    })
  })

  test('is undone as one after a restart, the last first, but for a session that went on', async () => {
    const box = sandbox()
    const [earlier, kept, wentOn, single] = ['a', 'b', 'c', 'd'].map((id) => damagedIn(box, { id }))
    const undoAll = (batch) => rescueIn(box).rescue.undoAll(batch, {})
    const areOriginal = () => [earlier, kept, wentOn, single].map(({ path, bytes }) => readFileSync(path).equals(bytes))
    expect(await reasonOf(undoAll())).toBe('no-repair-to-undo')
    const first = await repairAll(box, earlier.path)
    await repairAll(box, kept.path, wentOn.path)
    await rescueIn(box).repair(single.path)
    appendFileSync(wentOn.path, frame('{}\n'))

    expect(await undoAll()).toMatchObject({
      restored: [kept.path],
      left: [{ path: wentOn.path, problem: { reason: 'changed-since-repair' } }],
    })
    expect(areOriginal()).toEqual([false, true, false, false])
    expect(await reasonOf(undoAll())).toBe('changed-since-repair')
    await undoAll(first.repaired[0].batch)
    expect(areOriginal()).toEqual([true, true, false, false])
  })
})

test.for([
  ['no profile', undefined, []],
  ['a profile that leaves compression on', '# compression: none\n[]', ['plain-among-compressed']],
  ['a profile that turns it off', '- id: session-persistence-jsonl\n  config:\n    compression: none', []],
])('a plain log, alone in a home with %s', async ([, patch, kinds]) => {
  const box = sandbox()
  const log = ordinary()
  box.file(`dsh/sessions/--work-shop--/${log.id}/${log.fileName}`, log.text())
  if (patch) box.file('dsh/profiles/web/cordis.patch.yml', patch)
  const stoppers = await stoppersIn(join(box.places.home, 'sessions'), 'current')
  expect(stoppers.map(({ findings }) => findings[0].kind)).toEqual(kinds)
})

describe('what proves a session unloaded', () => {
  const [old, current] = ['session.jsonl.zstd', 'session.v4.jsonl.zstd'].map((name) => `/sessions/p/s/${name}`)
  const says = (dsh, ids, servesHome = true) => ({ dsh, servesHome, loaded: new Set(ids) })
  test.each([
    ['a lock on a format that only locking DSHs read', current, undefined, true, 'free'],
    ['a lock on format 0', old, undefined, true, 'unproven'],
    ['no lock, as on Windows', current, undefined, false, 'unproven'],
    ['DSH’s word, with no lock', current, says('current', []), false, 'free'],
    ['DSH’s word against the lock', old, says('old', ['s']), true, 'loaded'],
    ['the word of another home’s DSH', old, says('old', [], false), true, 'unproven'],
    ['a 0.1.0 that does not say', old, { dsh: 'old' }, true, 'silent'],
    ['a current DSH that does not say, and its lock', old, { dsh: 'current' }, true, 'free'],
    ['a current DSH that does not say, and no lock', current, { dsh: 'current' }, false, 'silent'],
  ])('%s', (_name, path, running, isLocked, occupancy) =>
    expect(occupancyOf([path], running, isLocked)).toBe(occupancy),
  )
})

describe('the user’s DSH', () => {
  const linked = (version) => ['profiles/node_modules/@deepseek-ai/dsh/package.json', JSON.stringify({ version })]
  const [oldCache, newCache] = [['storages/session_projcache.json'], ['storages/session_projcache/sessions/a.json']]
  test.each([
    [undefined, [['sessions/p/s/session.jsonl.zstd']]],
    ['current', [['sessions/p/s/session.v4.jsonl.zstd'], oldCache]],
    ['old', [oldCache]],
    ['old', [linked('0.1.1-rc.2'), ['sessions/p/s/session.v4.jsonl.zstd']]],
    ['current', [linked('0.1.7'), oldCache]],
    ['current', [linked('0.1.0-rc.8'), oldCache, newCache]],
  ])('is %s on a home with %j', (dsh, files) => {
    const box = sandbox()
    for (const [name, content = ''] of files) box.file(`dsh/${name}`, content)
    const root = join(box.places.home, 'sessions')
    expect(usersDsh(root, undefined).dsh).toBe(dsh)
    expect(usersDsh(root, { dsh: 'old', servesHome: false }).dsh).toBe(dsh)
    expect(usersDsh(root, { dsh: 'old', servesHome: true })).toEqual({ dsh: 'old', knownBy: 'connection' })
  })

  const upgrade = { name: 'mend', loses: [], acceptedBy: ['current'], isForUpgrade: true }
  test.each([
    ['current', false, upgrade],
    ['old', false, 'refused-by-yours'],
    [undefined, false, 'for-upgrade'],
    [undefined, true, upgrade],
  ])('decides whether a repair for the upgrade is taken: %s, confirmed %s', (dsh, isConfirmed, taken) =>
    expect(safePlan([upgrade], dsh, isConfirmed)).toBe(taken),
  )
})

test('the files that stop DSH are found without an index, by the DSH that the user runs', async () => {
  const box = sandbox()
  box.session(ordinary({ version: 0 }))
  box.session(ordinary())
  const { path: oneFrame } = damagedIn(box, { id: 'one-frame', version: 0 })
  const misplaced = [
    box.file('dsh/sessions/--work-shop--/renamed/session.v4.jsonl.zstd', ordinary({ id: 'b' }).zstd()),
    box.file('dsh/sessions/--work-shop--/c/session.jsonl.zstd', ordinary({ id: 'c' }).zstd()),
    box.file('dsh/sessions/--work-shop--/stray.jsonl', ''),
  ]
  const found = async (dsh) => (await stoppersIn(join(box.places.home, 'sessions'), dsh)).map(({ path }) => path)
  expect(new Set(await found('current'))).toEqual(new Set(misplaced))
  expect(await found('old')).toContain(oneFrame)
})
