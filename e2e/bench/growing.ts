/** What the app writes to the disk while a session grows. It needs Linux's /proc. */
import { appendFileSync, readFileSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { bash } from '#testing/log-builder.ts'
import { Sandbox } from '#testing/sandbox.ts'
import { writeLog } from './logs.ts'
import { withApp } from './measure.ts'
import { judge, ratio, table, whole } from './table.ts'

const STEPS = 20
const CALLS_PER_TURN = 2.6
const fine = (value) => `${value.toFixed(1)} MB`

async function indexed(app, text) {
  const find = (query) => window.companion.call('search', [query, 1, {}])
  while (!(await app.page.evaluate(find, text)).includes(text)) await setTimeout(100)
}

/** Each step is indexed before the next is written, so that none are gathered. */
async function writtenMb(turns) {
  const sandbox = new Sandbox()
  const log = writeLog(sandbox, 'growing', { turns }, { version: 4 })
  const step = (app, name) => {
    appendFileSync(log.path, Buffer.concat(log.turn('Go on.', bash('ls', 'a.js'), `Did ${name}.`).drainFrames()))
    return indexed(app, name)
  }
  try {
    return await withApp(sandbox, async (app) => {
      const pid = await app.electron.evaluate(() => process.pid)
      const written = () => Number(/^write_bytes: (\d+)/m.exec(readFileSync(`/proc/${pid}/io`, 'utf8'))[1]) / 1e6
      await step(app, 'zqstart')
      const before = written()
      for (let count = 0; count < STEPS; count++) await step(app, `zq${count}step`)
      return written() - before
    })
  } finally {
    sandbox.remove()
  }
}

export async function growing() {
  const sizes = [100, 20_000]
  const [small, large] = [await writtenMb(sizes[0] / CALLS_PER_TURN), await writtenMb(sizes[1] / CALLS_PER_TURN)]
  table(`Disk writes while a session grows by ${STEPS} steps`)
  judge(`At about ${whole(sizes[0])} calls`, fine(small), 'under 3 MB', small < 3)
  judge(`At about ${whole(sizes[1])} calls`, fine(large), 'under 3 MB', large < 3)
  ratio('The long session against the short', fine, large, small, 2, 'the short one')
}
