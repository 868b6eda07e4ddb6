import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, globSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { rawRows } from '#testing/faults.ts'
import { frame } from '#testing/log-builder.ts'
import { DAMAGES, renumbered, rowsOf } from '#testing/mending.ts'
import { rescueIn } from '#testing/rescue.ts'
import { CLI, DATA, HAS_DATA, ROOT } from '#testing/sandbox.ts'
import { ordinary } from '#testing/sessions.ts'
import { folderFor } from '../electron/engine/health/layout.ts'
import { expect, test } from './support/no-window.ts'
import { OldDsh } from './support/real-dsh.ts'

async function json(sandbox, ...args) {
  const { status, stdout, stderr } = await sandbox.runAsync(...args, '--json')
  return { status, ...JSON.parse(stdout || stderr) }
}

/** The sessions that DSH lists and does not open. */
async function refusedBy(dsh) {
  const refused = []
  for (const { sessionId, origin, parentSessionId } of await dsh.list()) {
    const addresses =
      origin === 'subagent'
        ? ['continuable', 'one-shot'].map((mode) => ({
            kind: 'subagent',
            parentSessionId,
            childSessionId: sessionId,
            mode,
          }))
        : [{ kind: 'session', sessionId }]
    const replies = await Promise.all(
      addresses.map((address) => dsh.result('session/page', { address, throughSeq: 0 })),
    )
    if (!replies.some(({ ok }) => ok)) refused.push([sessionId, replies[0].error.message])
  }
  return refused
}

function asDshWrites(rows) {
  const [header, ...events] = rows.map((row) => `${JSON.stringify(row)}\n`)
  return Buffer.concat([frame(header), frame(events.join(''))])
}

/** A parent with a plugin's event, and its subagent with the descriptor of 0.1.0. */
function outdatedPair(sandbox, cwd) {
  const parent = ordinary({ version: 0, id: 'parent', cwd })
  const child = ordinary({ version: 0, id: 'child', cwd, origin: 'subagent', parentSession: 'parent' })
  const [header, ...events] = rowsOf(child)
  const data = { version: 2, mode: 'continuable', provider: 'spawn', label: 'Look' }
  const descriptor = { type: 'subagent/descriptor', seq: -1, time: 1, data }
  return {
    parent: sandbox.session(parent.event('acme/note', {}, { ignorable: true })),
    child: sandbox.session(child, asDshWrites(renumbered([header, descriptor, ...events]))),
  }
}

function addRecordedLogs(sandbox) {
  sandbox.useRecordedHome()
  for (const [index, path] of globSync(join(DATA, 'outdated/*')).entries()) {
    // Most of them are one session, with one change each.
    const [header, ...events] = rawRows(readFileSync(path))
    const id = `outdated-${index}`
    const folder = folderFor('dsh/sessions', id, header.cwd)
    sandbox.file(join(folder, 'session.jsonl.zstd'), asDshWrites([{ ...header, id }, ...events]))
  }
}

test('DSH 0.2.1 opens every session of an old home after Repair all, with no restart', async ({ sandbox, newDsh }) => {
  if (HAS_DATA) addRecordedLogs(sandbox)
  const dsh = newDsh()
  const { parent } = outdatedPair(sandbox, dsh.project)
  const outdated = HAS_DATA ? 21 : 2
  // Nothing shows yet which DSH this user runs.
  const unknown = await json(sandbox, 'repair', '--all', '--yes')
  expect(unknown.skipped.filter(({ code }) => code === 'for-upgrade')).toHaveLength(outdated - Number(HAS_DATA))
  expect(unknown.repaired).toHaveLength(Number(HAS_DATA))

  await dsh.start()
  sandbox.webUrl = dsh.url
  const left = outdated - unknown.repaired.length
  expect(await refusedBy(dsh)).toHaveLength(left)
  const { status, repaired, skipped } = await json(sandbox, 'repair', '--all')
  expect([status, skipped, await refusedBy(dsh)]).toEqual([0, [], []])
  expect(repaired.map(({ afterwards }) => afterwards.state)).toEqual(Array(left).fill('opens'))
  // The recorded sessions worked in a folder of another computer.
  expect(new Set(repaired.flatMap(({ afterwards }) => afterwards.missingFolder ?? []))).toEqual(
    new Set(HAS_DATA ? ['/home/dev/demo-shop'] : []),
  )
  expect((await dsh.list()).filter((row) => row.agentAvailable)).toEqual([])
  expect(await json(sandbox, 'check')).toMatchObject({ status: 0, dsh: 'current', knownBy: 'connection' })

  await dsh.prompt('parent', 'Still there?')
  await expect.poll(() => dsh.model.prompts.get('parent')?.at(-1)).toBe('Still there?')
  await dsh.kill()
  // DSH went on in a new file, and left the repaired one as it was.
  expect(await json(sandbox, 'repair', parent, '--undo', '--yes')).toMatchObject({ code: 'SESSION_SOURCE_CHANGED' })
})

test('a session that DSH 0.2.1 wrote is swapped under its lock, never while loaded, and goes on', async ({
  sandbox,
  dsh,
}) => {
  const id = await dsh.session('Work')
  await dsh.prompt(id, 'Lost.')
  await dsh.logged(id, 'turn/end', 2)
  const path = dsh.logOf(id)
  const rows = rawRows(readFileSync(path))
  const second = rows.findLastIndex(({ type }) => type === 'turn/end')
  const from = rows.findIndex(({ type }) => type === 'turn/end') + 1
  const bytes = Buffer.concat([
    asDshWrites(rows.slice(0, from)),
    Buffer.from('damage'),
    frame(`${JSON.stringify(rows[second])}\n`),
  ])
  writeFileSync(path, bytes)
  const cut = ['repair', path, '--plan', 'cut', '--in-place']
  const { url } = dsh
  for (sandbox.webUrl of ['http://127.0.0.1:9', url])
    expect(await json(sandbox, ...cut, '--yes')).toMatchObject({ status: 1, code: 'SESSION_IN_USE' })

  await dsh.kill()
  await dsh.start()
  expect(await refusedBy(dsh)).toHaveLength(1)
  expect(await json(sandbox, 'repair', path, '--in-place')).toMatchObject({ code: 'REPAIR_DECLINED' })
  expect(await json(sandbox, ...cut)).toMatchObject({ status: 0, afterwards: { state: 'opens' } })
  expect(await json(sandbox, 'repair', path, '--undo')).toEqual({ status: 0, restored: path })
  expect([readFileSync(path).equals(bytes), await dsh.isLoaded(id)]).toEqual([true, false])

  const { kept } = await json(sandbox, ...cut)
  await dsh.prompt(id, 'Go on.')
  await dsh.logged(id, 'turn/end', 2)
  expect(dsh.model.prompts.get(id)).toEqual(['Hello.', 'Go on.'])
  expect(await json(sandbox, 'repair', path, '--undo', '--yes')).toMatchObject({ status: 1 })
  expect([readFileSync(kept).equals(bytes), (await json(sandbox, 'check')).status]).toEqual([true, 0])
})

test('a misplaced file fails doctor, is named first, and DSH serves again once it is set aside', async ({
  sandbox,
  newDsh,
}) => {
  const dsh = newDsh()
  const path = sandbox.session(ordinary())
  const copy = join(`${dirname(path)} copy`, 'session.v4.jsonl.zstd')
  cpSync(path, copy)
  // What a kill at the worst moment leaves.
  for (const folder of [dirname(path), join(path, '../..')]) writeFileSync(join(folder, '.dsh-companion-draft'), 'half')
  await dsh.listen()
  sandbox.webUrl = dsh.url
  const layout = async () =>
    (await json(sandbox, 'doctor')).checks.find(({ label }) => label.startsWith('Nothing stops'))
  expect(await layout()).toMatchObject({ status: 'fail', detail: expect.stringContaining(copy) })
  expect((await sandbox.runAsync('check')).stdout).toMatch(/^1 file stops DSH/)
  expect(await json(sandbox, 'repair', '--all')).toMatchObject({
    repaired: [],
    skipped: [{ path: copy, code: 'lossy' }],
  })

  const aside = await json(sandbox, 'repair', copy, '--plan', 'set-aside', '--in-place')
  expect(aside).toMatchObject({ status: 0, target: null, afterwards: { state: 'restart' } })
  await dsh.kill()
  await dsh.start()
  expect([await dsh.list(), await refusedBy(dsh), await layout()]).toMatchObject([[{}], [], { status: 'ok' }])
})

test('the user of DSH 0.1.0 is told of an upgrade, and gets no repair that it would refuse', async ({
  sandbox,
  newDsh,
  linkTo,
}) => {
  const dsh = newDsh(OldDsh)
  const { parent, child } = outdatedPair(sandbox, dsh.project)
  const log = ordinary({ version: 0, id: 'zeroed', cwd: dsh.project })
  const zeroed = sandbox.session(log, DAMAGES['zero-tail'](rowsOf(log)))
  await dsh.start()
  const checked = await json(sandbox, 'check', parent, child)
  expect(checked).toMatchObject({ status: 0, dsh: 'old', knownBy: 'home' })
  expect(checked.files.map(({ findings }) => findings[0].effect)).toEqual(['upgrade', 'upgrade'])
  expect(await json(sandbox, 'repair', zeroed, '--in-place')).toMatchObject({ code: 'REPAIR_UNCONFIRMED' })

  await dsh.call('session.models', { sessionId: 'parent' })
  const link = await linkTo(dsh)
  link.before['session.list'] = () => ({ refuse: 'internal' })
  expect(await json(sandbox, 'repair', zeroed, '--in-place', '--yes')).toMatchObject({
    message: expect.stringContaining('does not say'),
  })

  sandbox.webUrl = dsh.url
  const { repaired, skipped } = await json(sandbox, 'repair', '--all')
  expect(repaired).toMatchObject([{ path: zeroed, afterwards: { state: 'opens' } }])
  expect(Object.fromEntries(skipped.map(({ path, code }) => [path, code]))).toEqual({
    [parent]: 'SESSION_IN_USE',
    [child]: 'refused-by-yours',
  })
  // Asking whether it opens left it cold, or this would be refused.
  expect(await json(sandbox, 'repair', zeroed, '--undo')).toMatchObject({ status: 0 })
  await json(sandbox, 'repair', zeroed, '--in-place')
  await dsh.prompt('zeroed', 'Still there?')
  await expect.poll(() => dsh.model.prompts.get('zeroed')?.at(-1)).toBe('Still there?')
})

/** Whether the command was killed, which it is unless it has fewer steps than that. */
async function killedAt(sandbox, step, ...args) {
  const killer = ['--require', join(ROOT, 'e2e/support/kill-at-step.cjs')]
  const env = { ...sandbox.env, KILL_AT_STEP: String(step) }
  const [status, signal] = await once(spawn(process.execPath, [...killer, CLI, 'repair', ...args], { env }), 'exit')
  expect(status ?? 0).toBe(0)
  return signal === 'SIGKILL'
}

const log = ordinary()
const SESSION = 'dsh/sessions/--work-shop--/session-test'
test.for([
  ['a swap', `${SESSION}/session.v4.jsonl.zstd`, frame(log.text()), 'mend'],
  ['a swap to another name', `${SESSION}/session.v4.jsonl`, Buffer.from(log.text()), 'mend'],
  ['setting aside', 'dsh/sessions/--work-shop--/stray.jsonl', Buffer.from('Not a log.'), 'set-aside'],
])('killed at any step of %s or its Undo, nothing is lost', async ([, name, bytes, plan], { sandbox }) => {
  const other = sandbox.session(ordinary({ id: 'other' }))
  const path = sandbox.file(name, bytes)
  const target = join(sandbox.root, SESSION, 'session.v4.jsonl.zstd')
  const { rescue, repair } = rescueIn(sandbox)
  const isOriginal = () => existsSync(path) && readFileSync(path).equals(bytes)
  const isRepaired = () =>
    plan === 'set-aside' ? !existsSync(path) : existsSync(target) && readFileSync(target).equals(repaired)
  const files = () =>
    readdirSync(join(sandbox.root, 'dsh/sessions'), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && entry.name !== 'session.lock')
      .map((entry) => join(entry.parentPath, entry.name))
  await repair(path, plan)
  const repaired = plan === 'set-aside' ? undefined : readFileSync(target)
  await rescue.undo({ path }, {})

  const seen = new Set()
  for (const job of ['--in-place', '--undo']) {
    const args = job === '--undo' ? [job] : [job, '--plan', plan]
    for (let step = 1, wasKilled = true; wasKilled; step++) {
      if (job === '--undo') await repair(path, plan)
      wasKilled = await killedAt(sandbox, step, path, ...args)
      expect(isOriginal() || isRepaired(), `step ${step} of ${job}`).toBe(true)
      expect(
        files().filter((file) => ![path, target, other].includes(file) && !file.endsWith('.dsh-companion-draft')),
      ).toEqual([])
      if (wasKilled) seen.add(`${job} ${isRepaired()}`)

      const undone = rescueIn(sandbox).rescue.undo({ path }, {})
      await (isRepaired() ? undone : undone.catch(({ problem }) => expect(problem.reason).toBe('no-repair-to-undo')))
      expect([isOriginal(), new Set(files())]).toEqual([true, new Set([path, other])])
      expect(readdirSync(join(sandbox.places.data, 'originals'))).toEqual(['lock'])
    }
  }
  // Kills fell on both sides of each swap.
  expect(seen.size).toBe(4)
})
