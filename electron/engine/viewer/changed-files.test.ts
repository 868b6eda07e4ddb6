import { expect, onTestFinished, test } from 'vitest'
import { openLibrary } from '#testing/library.ts'
import { bash, edit, LogBuilder, subagent } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { Log } from '../log/log.ts'
import { linkChildren } from '../views/children.ts'
import { detailOf } from '../views/detail.ts'
import { FileHistory } from './changed-files.ts'

/** The first log, opened among the others. */
async function opened(...logs) {
  const box = sandbox()
  for (const log of logs) box.file(`dsh/sessions/p/${log.id}/${log.fileName}`, log.text())
  const { catalog, found } = await openLibrary(box)
  const { key } = catalog.entries().find(({ id }) => id === logs[0].id)
  const history = new FileHistory({
    locate: (other) => Promise.resolve({ source: found.get(other).source }),
    relatives: (other) => Promise.resolve({ children: catalog.childrenOf(other) }),
  })
  const log = await Log.open(found.get(key).source)
  onTestFinished(() => log.close())
  await log.read({ settled: true })
  return { key, log, history, children: linkChildren(log.session, catalog.childrenOf(key)) }
}

async function passOf(...logs) {
  const { key, log, history, children } = await opened(...logs)
  const failure = log.session.rows.find(({ outcome }) => outcome === 'exit')
  return (await history.withSubagents(key, log, detailOf(log, failure.id, children))).passed
}

/** A subagent edits before the tests fail, between that and their pass, and afterwards. */
function delegated() {
  const parent = new LogBuilder({ version: 4 }).start('Fix it.').step(subagent('helper', 'Fix the total'))
  const child = parent.child('helper', 'Fix the total')
  child.step(edit('before.js', 'a', 'b'))
  parent.wait(10_000).step(bash('npm test', '[exit code: 1]'))
  child.wait(15_000).step(edit('src/total.js', 'a', 'b'))
  parent.wait(10_000).step(bash('npm test'))
  child.wait(15_000).step(edit('after.js', 'a', 'b'))
  return [parent, child]
}

test("a subagent's edit between a failure and its pass is listed", async () => {
  expect(await passOf(...delegated())).toMatchObject({
    edits: [{ path: 'src/total.js', by: { title: 'Fix the total' } }],
    editCount: 1,
    hasUnseenWork: false,
  })
})

test("without the subagent's log, nothing is claimed about its edits", async () => {
  expect(await passOf(delegated()[0])).toMatchObject({ editCount: 0, hasUnseenWork: true })
})

test('two spellings of a Windows path are one changed file', async () => {
  const edits = ['src\\a.js', 'c:\\work\\shop\\SRC\\a.js'].map((path) => edit(path, 'a', 'b'))
  const { key, log, history } = await opened(new LogBuilder({ cwd: 'C:\\Work\\Shop' }).turn('Go.', ...edits))
  expect((await history.files(key, log, '')).items).toMatchObject([{ path: 'src\\a.js', edits: 2 }])
})
