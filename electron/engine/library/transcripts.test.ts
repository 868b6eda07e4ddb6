import { appendFileSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { can, workIdOf } from '#shared/origin.ts'
import { totalTokens } from '#shared/usage.ts'
import { openLibrary } from '#testing/library.ts'
import { PiBuilder } from '#testing/pi-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { copyPathOf } from '../agents/transcripts.ts'
import { agentsIn } from './discovery.ts'
import { paidBills } from './charges.ts'
import { failureGroups } from './failures.ts'
import { healthOf } from './health.ts'
import { search } from './search.ts'

const OWN = '.pi/agent/sessions'
const SIGNAL = new AbortController().signal

/** One failed command, and two answers of 120 tokens. */
function work(id, cwd = '/home/dev/shop') {
  return new PiBuilder({ id, cwd }).prompt(`Mend the ${id}`).bash('npm test', 'boom', 1).answer('Done.')
}

function put(box, log, folder = `${OWN}/--shop--`) {
  return box.file(`${folder}/2026-01-05T09-00-00-000Z_${log.header.id}.jsonl`, log.text())
}

function record(box, ...tasks) {
  const usual = { kind: 'pi', cwd: '/x', artifactDir: '/x', status: 'closed', createdAt: 1, updatedAt: 1 }
  const byId = tasks.map((task) => [task.name, { ...usual, taskId: task.name, ...task }])
  return box.file('.dsh/herdr/state.json', JSON.stringify({ schemaVersion: 1, tasks: Object.fromEntries(byId) }))
}

function listed({ catalog }) {
  return catalog
    .entries()
    .map(({ id, origin }) => `${id} ${origin.kind}`)
    .toSorted()
}

function counts({ index, catalog }) {
  return {
    hits: search(index, catalog, 'boom', { limit: 50 }).hits.length,
    failures: failureGroups(index, catalog, { imports: true })[0]?.count,
    tokens: paidBills(index, catalog, {}).reduce((sum, { bill }) => sum + totalTokens(bill), 0),
  }
}

test("a task's transcript is listed and counted, and its neighbours only once their folder is added", async () => {
  const box = sandbox()
  record(box, { name: 'summer', sessionPath: put(box, work('cart')) })
  const other = put(box, work('tax'))
  const library = await openLibrary(box)
  await library.scan([dirname(other), other])
  await library.update()
  expect(listed(library)).toEqual(['cart task'])
  expect(counts(library)).toEqual({ hits: 1, failures: 1, tokens: 240 })
  expect(search(library.index, library.catalog, 'summer', { limit: 5 }).hits).toMatchObject([
    { title: 'Mend the cart' },
  ])
  expect(library.status.offers).toEqual([{ agent: 'pi', folder: join(box.root, OWN) }])

  library.folders = [join(box.root, OWN)]
  expect(listed(await library.sync())).toEqual(['cart task', 'tax transcript'])
  expect(counts(library)).toEqual({ hits: 2, failures: 2, tokens: 480 })
  expect(library.status.offers).toEqual([])
  expect(library.catalog.entries().filter((entry) => can(entry, 'message') || can(entry, 'repair'))).toEqual([])

  library.folders = []
  expect(listed(await library.sync())).toEqual(['cart task'])
})

test("nothing is offered without pi's folder, and a watched folder above it does not lead into it", async () => {
  const box = sandbox()
  const library = await openLibrary(box, [box.root])
  expect(library.status.offers).toEqual([])
  put(box, work('tax'))
  put(box, work('kept'), 'backup')
  box.file('backup/notes.jsonl', '{}\n')
  expect(listed(await library.sync())).toEqual(['kept transcript'])
  expect([...library.branches].filter((folder) => folder.includes(OWN))).toEqual([])
  expect(library.status.offers).toHaveLength(1)
})

test("pi's folder is where its environment puts it", () => {
  const folderFor = (env) => agentsIn(env).find(({ name }) => name === 'pi').folder
  expect(folderFor({ PI_CODING_AGENT_DIR: '/opt/pi/' })).toBe(join('/opt/pi/sessions'))
  expect(folderFor({ PI_CODING_AGENT_DIR: '/opt/pi', PI_CODING_AGENT_SESSION_DIR: '/logs' })).toBe(join('/logs'))
})

test('a transcript counts once, however many ways lead to it', async () => {
  const box = sandbox()
  const log = work('cart')
  const path = put(box, log)
  symlinkSync(dirname(path), join(box.root, 'link'))
  record(box, { name: 'summer', sessionPath: path.replace(`${OWN}/--shop--`, 'link') })
  put(box, log, 'backup')
  const library = await openLibrary(box, [join(box.root, OWN), join(box.root, 'backup')])
  const { opened } = await library.importPaths([path, box.file('dropped.jsonl', log.text())], SIGNAL)
  await library.update()
  expect(opened.map(({ key }) => library.catalog.get(key).entry.origin.kind)).toEqual(['task', 'import'])
  expect(listed(library)).toEqual(['cart import', 'cart task', 'cart transcript'])
  expect(counts(library)).toEqual({ hits: 1, failures: 1, tokens: 240 })
})

test('a task in a worktree stands under its repository, also when its file was listed first', async () => {
  const box = sandbox()
  const sessionPath = put(box, work('cart', '/worktrees/shop-t1'))
  const library = await openLibrary(box, [join(box.root, OWN)])
  record(box, { name: 'summer', sessionPath, worktree: { path: '/worktrees/shop-t1', branch: 'b', repo: '/dev/shop' } })
  await library.scan(await library.askTasks())
  await library.update()
  expect(library.catalog.entries()).toMatchObject([{ project: '/dev/shop', origin: { name: 'summer' } }])
  expect(counts(library)).toEqual({ hits: 1, failures: 1, tokens: 240 })
})

test('a transcript is found when it appears, followed as it grows, and forgotten when it is deleted', async () => {
  const box = sandbox()
  const log = work('cart')
  const path = put(box, log)
  rmSync(path)
  record(box, { name: 'summer', sessionPath: path })
  const library = await openLibrary(box)
  expect([listed(library), await library.askTasks()]).toEqual([[], []])
  const before = readFileSync(put(box, log), 'utf8')
  expect(await library.askTasks()).toEqual([path])
  await library.sync()
  appendFileSync(path, log.turn('More', 'Done too.').text().slice(before.length))
  await library.scan([path])
  await library.update()
  expect(library.catalog.entries()).toMatchObject([{ turns: 2, tokens: 360 }])
  rmSync(path)
  expect(listed(await library.sync())).toEqual([])
})

test('transcripts outlast a new conversation in the pane, and the pruning of their task', async () => {
  const box = sandbox()
  const far = { name: 'far', machine: 'box', sessionPath: '/home/jo/far.jsonl' }
  const state = record(box, { name: 'summer', sessionPath: put(box, work('cart')) }, far)
  const { fleet, sync } = await openLibrary(box)
  box.file(copyPathOf(fleet, await fleet.task('far')).slice(box.root.length), work('far').text())
  await fleet.state.patch(await fleet.task('summer'), { session: { kind: 'path', value: put(box, work('tax')) } })
  const all = ['cart task', 'far task', 'tax task']
  expect(listed(await sync())).toEqual(all)
  const current = (await sync()).catalog.entries().filter((entry) => workIdOf(entry) !== undefined)
  expect(new Set(current.map(({ id }) => id))).toEqual(new Set(['far', 'tax']))
  record(box)
  expect(listed(await sync())).toEqual(all)

  box.file('.dsh/herdr/state.json', '{"tasks":')
  expect(listed(await sync())).toEqual(all)
  expect([fleet.state.conversations().problem.reason, existsSync(state)]).toEqual(['state-unusable', true])
})

test('what a fork took from its parent is counted in the parent, whether or not the fork has gone on', async () => {
  const box = sandbox()
  const parent = work('cart')
  const fork = new PiBuilder({ id: 'fork', createdAt: parent.time + 5000, parentSession: put(box, parent) })
  Object.assign(fork, { entries: [...parent.entries], leaf: parent.leaf })
  const path = put(box, fork)
  const library = await openLibrary(box, [join(box.root, OWN)])
  const forked = () => library.catalog.childrenOf(library.catalog.family.roots[0].key)
  expect(forked()).toMatchObject([{ id: 'fork', kind: 'fork', turns: 0, findings: [] }])
  expect(counts(library)).toMatchObject({ failures: 1, tokens: 240 })

  const before = fork.text()
  appendFileSync(path, fork.turn('Another way', 'Done.').text().slice(before.length))
  await library.sync()
  expect(forked()).toMatchObject([{ turns: 1, tokens: 120, findings: [] }])
  expect(counts(library)).toMatchObject({ failures: 1, tokens: 360 })
})

test('a damaged transcript is reported, but never as one that DSH refuses', async () => {
  const box = sandbox()
  box.file(`${OWN}/--shop--/cut.jsonl`, work('cart').text().replace('"boom', 'boom'))
  box.file(`${OWN}/--shop--/empty.jsonl`, '')
  const files = await healthOf(await openLibrary(box, [join(box.root, OWN)]), SIGNAL)
  expect(files.flatMap(({ findings }) => findings.map(({ kind, effect }) => `${kind} ${effect}`)).toSorted()).toEqual([
    'bad-json other-agent',
    'unreadable other-agent',
  ])
})

test('a list of earlier transcripts that cannot be read is named, and costs no other', async () => {
  const box = sandbox()
  record(box, { name: 'summer', sessionPath: put(box, work('cart')) })
  box.file('.dsh/herdr/transcripts.ndjson/in-the-way', '')
  const library = await openLibrary(box)
  expect(listed(library)).toEqual(['cart task'])
  expect(library.fleet.state.conversations().problem.message).toContain('transcripts.ndjson')
})
