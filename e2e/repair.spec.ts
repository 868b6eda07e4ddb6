import { copyFileSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test as base } from './support/app.ts'
import { misplacedThread, rawRows, repairable } from './support/faults.ts'
import { frame } from './support/log-builder.ts'
import { RealDsh } from './support/real-dsh.ts'
import { DATA, HAS_DATA, recordedCases } from './support/sandbox.ts'
import { ordinary } from './support/sessions.ts'

const test = base.extend({
  /** Makes real DSHs on the sandbox's home, which the test starts when it has set that up. */
  async newDsh({ sandbox }, provide) {
    const made = []
    await provide(() => made[made.push(new RealDsh(sandbox)) - 1])
    for (const dsh of made) await dsh.stop()
  },
})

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

/** The events that DSH reads from a session, or undefined if it refuses the log. */
async function eventsIn(dsh, sessionId) {
  const { value } = await dsh.result('session.history', { sessionId, maxMessages: 1000 })
  return value?.events.map(({ event }) => event)
}

function conversationOf(events) {
  return events.filter(({ type }) => /^tool\/|\/message$/.test(type)).map(({ type, seq, data }) => [type, seq, data])
}

test('DSH refuses what check says it would, and loads every repaired copy whole', async ({ sandbox, newDsh }) => {
  const faults = repairable(0)
  const dsh = newDsh()
  const parent = ordinary({ version: 0, cwd: dsh.project })
  sandbox.session(parent)
  const thread = sandbox.session(misplacedThread(parent, 'side'))
  const place = (fault) => Object.assign(fault, { path: sandbox.session(fault.log, fault.bytes) })
  const { stops, others } = Object.groupBy(faults, ({ effect }) => (effect === 'stops' ? effect : 'others'))
  others.forEach(place)

  // This DSH lists the thread either way. It is on resuming that it looks for the descriptor after the cut.
  async function resumeThread() {
    await dsh.call('session.models', { sessionId: parent.id })
    const content = [{ type: 'text', text: 'And then?' }]
    return dsh.result('subagent.prompt', {
      parentSessionId: parent.id,
      childSessionId: 'side',
      mode: 'continuable',
      content,
    })
  }
  await dsh.start()
  for (const { id, effect } of others) expect([id, !!(await eventsIn(dsh, id))]).toEqual([id, effect === 'loads'])
  expect(await resumeThread()).toMatchObject({ error: { code: 'subagent-not-resumable' } })
  await dsh.kill()

  stops.forEach(place)
  const { status, files } = await json(sandbox, 'check')
  expect(status).toBe(1)
  for (const { id, path, code, effect, changes } of faults) {
    expect(files.find((file) => file.path === path).findings).toMatchObject([{ code, effect }])
    expect(await repairInPlace(sandbox, path, id)).toEqual(changes)
  }
  expect(await repairInPlace(sandbox, thread, 'side')).toEqual(['move-cut'])
  expect(await json(sandbox, 'check')).toMatchObject({ status: 0, files: files.map(() => ({ findings: [] })) })

  await dsh.start()
  for (const { id, rows } of faults) expect(conversationOf(await eventsIn(dsh, id))).toEqual(conversationOf(rows))
  const { entries } = await dsh.call('subagent.list', { parentSessionId: parent.id })
  expect(entries).toMatchObject([{ id: 'side', kind: 'child', mode: 'continuable', label: 'Side: why?' }])
  expect(await resumeThread()).toMatchObject({ ok: true })
  await expect.poll(() => dsh.model.prompts.get('side')?.slice(-2)).toEqual(['Why?', 'And then?'])
})

test('each file out of place that check names does stop DSH starting', async ({ sandbox, newDsh }) => {
  const dsh = newDsh()
  sandbox.session(ordinary({ version: 0 }))
  const other = ordinary({ version: 0, id: 'other' })
  const twin = ordinary({ version: 0, cwd: '/elsewhere', createdAt: 1 })
  for (const [code, name, content, complaint] of [
    ['wrong-framing', '--work-shop--/other/session.jsonl.zstd', other.text(), 'corrupt Zstandard'],
    ['mixed-compression', '--work-shop--/other/session.jsonl', other.text(), 'compression'],
    ['stray-file', '--work-shop--/other.jsonl.zstd', other.zstd(), 'layout'],
    ['wrong-folder', '--elsewhere--/other/session.jsonl.zstd', other.zstd(), '--elsewhere--'],
    ['duplicate-id', '--elsewhere--/session-test/session.jsonl.zstd', twin.zstd(), 'duplicate'],
  ]) {
    const path = sandbox.file(join('dsh/sessions', name), content)
    const [{ files }, printed] = await Promise.all([json(sandbox, 'check'), dsh.failureToStart()])
    expect(files[0]).toMatchObject({ path, findings: [{ code, effect: 'stops' }] })
    expect(printed).toContain(complaint)
    rmSync(path)
  }
})

test('a session that two real hosts broke goes on after its repair', async ({ sandbox, newDsh }) => {
  const [first, second] = [newDsh(), newDsh()]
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

test('a log that stops DSH starting goes from the health view to DSH loading the copy', async ({
  sandbox,
  launch,
  newDsh,
}) => {
  const built = ordinary({ version: 0 }).title('Fix cart quantity total')
  if (HAS_DATA) sandbox.useRecordedHome()
  const bytes = HAS_DATA ? readFileSync(join(DATA, 'damaged/one-frame.jsonl.zstd')) : frame(built.text())
  const [{ id }, ...rows] = rawRows(bytes)
  const recorded = HAS_DATA && recordedCases().find(({ session_id }) => session_id === id).path
  const path = recorded
    ? sandbox.file(recorded.replace(join(DATA, 'recorded/home'), 'dsh'), bytes)
    : sandbox.session(built, bytes)
  sandbox.session(
    Object.assign(ordinary({ version: 0, id: 'two' }).title('Two hosts'), { seq: 5 }).turn('Me too.', 'Yes.'),
  )
  const dsh = newDsh()
  expect(await dsh.failureToStart()).toContain('corrupt Zstandard session log')

  const app = await launch()
  await app.goTo('Health')
  const table = app.page.getByRole('grid', { name: 'Files with findings' })
  const pane = app.page.getByRole('complementary', { name: 'Findings and repair' })
  await table.getByRole('row', { name: /Two hosts.*refused by DSH/ }).click()
  await expect(pane).toContainText('A copy would have to drop one’s conversation.')
  await expect(pane.getByRole('button', { name: /^Save/ })).toHaveCount(0)

  await table.getByRole('row', { name: /Fix cart quantity total.*stops DSH starting/ }).click()
  await expect(pane.getByRole('listitem')).toHaveText([/^Compress it again as DSH does/])
  await app.answerDialogs(path)
  await pane.getByRole('button', { name: 'Save a repaired copy…' }).click()
  await expect(pane).toContainText('REPAIR_OUTPUT_INVALID')
  const copy = join(sandbox.root, 'copy.jsonl.zstd')
  await app.answerDialogs(copy)
  await pane.getByRole('button', { name: 'Save a repaired copy…' }).click()
  await expect(pane).toContainText(`Copy ${copy} to ${path}`)
  expect(readFileSync(path).equals(bytes)).toBe(true)

  renameSync(path, join(sandbox.root, 'original'))
  copyFileSync(copy, path)
  await expect(table.getByRole('row')).toHaveText([/^File/, /Two hosts/])
  await dsh.start()
  expect(conversationOf(await eventsIn(dsh, id))).toEqual(conversationOf(rows))
})

test('the commands check single files, list changes before writing, and decline with the reason', async ({
  sandbox,
}) => {
  const sound = sandbox.file('sound.jsonl', ordinary().text())
  const unknown = sandbox.file('unknown.jsonl.zstd', ordinary().event('acme/note').zstd())
  const broken = sandbox.file('broken.jsonl', ordinary().text().replace('"turn/start"', 'turn/start'))
  expect(await json(sandbox, 'check', sound)).toEqual({ status: 0, files: [{ path: sound, findings: [] }] })
  expect(sandbox.run('check', sound, unknown)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('unknown-event, refused by DSH'),
  })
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
