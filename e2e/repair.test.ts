import { copyFileSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { conversationIn, conversationOf, page } from './support/loaded-log.ts'
import { expect, test } from './support/no-window.ts'
import { misplacedThread, rawRows, repairable } from '#testing/faults.ts'
import { frame } from '#testing/log-builder.ts'
import { OldDsh } from './support/real-dsh.ts'
import { ordinary } from '#testing/sessions.ts'

async function json(sandbox, ...args) {
  const { status, stdout, stderr } = await sandbox.runAsync(...args, '--json')
  return { status, ...JSON.parse(stdout || stderr) }
}

/** Repairs a log, and follows the steps. Returns the kinds of change. */
async function repairInPlace(sandbox, path, name) {
  const { changes, out, target } = await json(sandbox, 'repair', path, '--out', `${name}.jsonl.zstd`)
  renameSync(path, join(sandbox.root, `${name}.original`))
  copyFileSync(out, target)
  return changes.map(({ kind }) => kind)
}

test('DSH refuses what check says it would, and loads every repaired copy whole', async ({ sandbox, newDsh }) => {
  const faults = repairable(4).map((fault) => ({ ...fault, path: sandbox.session(fault.log, fault.bytes) }))
  const dsh = newDsh()
  await dsh.start()
  const opened = await Promise.all(faults.map(async ({ id }) => [id, (await page(dsh, id)).ok]))
  expect(opened).toEqual(faults.map(({ id, effect }) => [id, effect === 'loads']))
  await dsh.kill()

  const { status, files } = await json(sandbox, 'check')
  expect(status).toBe(1)
  for (const { id, path, code, effect, changes } of faults) {
    expect(files.find((file) => file.path === path).findings).toMatchObject([{ code, effect }])
    expect(await repairInPlace(sandbox, path, id)).toEqual(changes)
  }
  expect(await json(sandbox, 'check')).toMatchObject({ status: 0, files: files.map(() => ({ findings: [] })) })

  await dsh.start()
  for (const { id, rows } of faults) expect(await conversationIn(dsh, id, rows)).toEqual(conversationOf(rows))
})

test('each file out of place that check names does keep DSH from serving any session', async ({ sandbox, newDsh }) => {
  const dsh = newDsh()
  sandbox.session(ordinary())
  const other = ordinary({ id: 'other' })
  const twin = ordinary({ cwd: '/elsewhere', createdAt: 1 })
  for (const [code, name, content] of [
    ['mixed-compression', `--work-shop--/other/${other.fileName}`, other.text()],
    ['stray-file', '--work-shop--/other.jsonl.zstd', other.zstd()],
    ['wrong-folder', `--elsewhere--/other/${other.fileName}.zstd`, other.zstd()],
    ['duplicate-id', `--elsewhere--/session-test/${twin.fileName}.zstd`, twin.zstd()],
  ]) {
    const path = sandbox.file(join('dsh/sessions', name), content)
    const [{ files }] = await Promise.all([json(sandbox, 'check'), dsh.listen()])
    expect(files[0]).toMatchObject({ path, findings: [{ code, effect: 'stops' }] })
    expect([code, await dsh.result('session/list', {})]).toMatchObject([code, { ok: false }])
    await dsh.kill()
    rmSync(path)
  }
  await dsh.listen()
  expect(await dsh.list()).toHaveLength(1)
})

test('DSH 0.1.0 does not start on a bad first frame or resume a misplaced thread, until they are repaired', async ({
  sandbox,
  newDsh,
}) => {
  const dsh = newDsh(OldDsh)
  const parent = ordinary({ version: 0, cwd: dsh.project })
  const path = sandbox.session(parent, frame(parent.text()))
  const thread = sandbox.session(misplacedThread(parent, 'side'))
  expect(await dsh.failureToStart()).toContain('corrupt Zstandard session log')
  expect(await repairInPlace(sandbox, path, 'parent')).toEqual(['reframe'])

  // This DSH lists the thread either way. It is on resuming that it looks for the descriptor after the cut.
  async function resumeThread() {
    await dsh.start()
    await dsh.call('session.models', { sessionId: parent.id })
    const content = [{ type: 'text', text: 'And then?' }]
    return dsh.result('subagent.prompt', {
      parentSessionId: parent.id,
      childSessionId: 'side',
      mode: 'continuable',
      content,
    })
  }
  expect(await resumeThread()).toMatchObject({ error: { code: 'subagent-not-resumable' } })
  await dsh.kill()
  expect(await repairInPlace(sandbox, thread, 'side')).toEqual(['move-cut'])
  expect(await resumeThread()).toMatchObject({ ok: true })
  await expect.poll(() => dsh.model.prompts.get('side')?.slice(-2)).toEqual(['Why?', 'And then?'])
})

// Later versions lock a session, so that this cannot happen.
test('a session that two hosts of DSH 0.1.0 broke goes on after its repair', async ({ sandbox, newDsh }) => {
  const [first, second] = [newDsh(OldDsh), newDsh(OldDsh)]
  await Promise.all([first.start(), second.start()])
  const sessionId = await first.session('Shared')
  const [{ path }] = (await json(sandbox, 'list')).sessions
  const logged = (type) => expect.poll(() => rawRows(readFileSync(path)).filter((row) => row.type === type).length)
  await first.prompt(sessionId, 'SLOW')
  await logged('tool/call').toBe(1)
  // Loading the session makes the second host close the turn, which the first is still running.
  await second.call('session.models', { sessionId })
  await logged('turn/end').toBe(2)
  await second.kill()
  sandbox.file('project/go', '')
  await logged('turn/end').toBe(3)
  await first.kill()

  expect(await repairInPlace(sandbox, path, 'copy')).toEqual(['drop-recovery'])
  await first.start()
  await first.prompt(sessionId, 'Still there?')
  await expect.poll(() => first.model.prompts.get(sessionId)).toEqual(['Hello.', 'SLOW', 'Still there?'])
})

test('the commands check single files, list changes before writing, and decline with the reason', async ({
  sandbox,
}) => {
  const sound = sandbox.file('sound.jsonl', ordinary().text())
  const unknown = sandbox.file('unknown.jsonl.zstd', ordinary().event('acme/note').zstd())
  const broken = sandbox.file('broken.jsonl', ordinary().text().replace('"turn/start"', 'turn/start'))
  expect(await json(sandbox, 'check', sound)).toEqual({
    status: 0,
    dsh: null,
    knownBy: null,
    files: [{ path: sound, findings: [] }],
  })
  expect(sandbox.run('check', sound, unknown)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/unknown-event, refused by DSH.*"acme\/note" in line \d+.*refuse 1/s),
  })
  const later = ordinary().event('team/mode', { enabled: true }).event('action-cards/decision', { cardId: 'a' })
  const healthy = sandbox.file('later.jsonl.zstd', later.zstd())
  expect(await json(sandbox, 'check', healthy)).toMatchObject({ status: 0, files: [{ findings: [] }] })
  expect(await json(sandbox, 'repair', healthy, '--dry-run')).toMatchObject({ changes: [] })
  expect(await json(sandbox, 'repair', unknown, '--dry-run')).toMatchObject({
    changes: [{ type: 'acme/note' }],
    out: null,
  })
  expect(sandbox.run('repair', unknown, '--out', 'copy.jsonl.zstd').stdout).toMatch(/^Changes.*Wrote.*1\. Stop DSH/s)
  for (const [code, ...args] of [
    ['CLI_USAGE', 'repair', unknown],
    ['REPAIR_OUTPUT_INVALID', 'repair', unknown, '--out', unknown],
    ['REPAIR_DECLINED', 'repair', broken, '--out', 'other.jsonl'],
    ['SESSION_SOURCE_UNREADABLE', 'check', 'missing'],
  ]) {
    expect(await json(sandbox, ...args)).toMatchObject({ status: 1, code })
  }
})
