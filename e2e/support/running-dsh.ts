import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test as base } from './app.ts'
import { FaultyLink } from './faulty-link.ts'
import { OldDsh, RealDsh } from './real-dsh.ts'
import { Sandbox } from '#testing/sandbox.ts'

async function running(dsh, provide) {
  try {
    await dsh.start()
    dsh.sandbox.webUrl = dsh.url
    await provide(dsh)
  } finally {
    await dsh.stop()
  }
}

/** Leaves nothing running or waiting that the next test could see. */
async function quieten(dsh) {
  dsh.go()
  dsh.model.forget()
  await expect(async () => {
    const busy = (await dsh.list()).filter((row) => row.running)
    for (const { sessionId } of busy) await dsh.result('session/cancel', { sessionId })
    expect(busy).toEqual([])
  }).toPass({ intervals: [50] })
  dsh.model.forget()
}

/**
 * Each fixture is a real DSH that the app and the commands are pointed at.
 * - `sharedDsh` is DSH 0.2.1, already running. The test has a project of its own, beside earlier tests' sessions.
 * - `dsh` is DSH 0.2.1 for this test alone: to kill, to install the plugin into, or to have an empty home.
 * - `oldDsh` is DSH 0.1.0.
 *
 * `linkTo(dsh)` puts a `FaultyLink` before one.
 */
export const test = base.extend({
  dsh: ({ sandbox }, provide) => running(new RealDsh(sandbox), provide),
  oldDsh: ({ sandbox }, provide) => running(new OldDsh(sandbox), provide),
  async linkTo({ sandbox }, provide) {
    let link
    await provide(async (dsh) => {
      link = new FaultyLink(dsh)
      await link.start()
      sandbox.webUrl = link.url
      return link
    })
    link?.stop()
  },
  workersDsh: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, provide) => {
      const sandbox = new Sandbox()
      await running(new RealDsh(sandbox), provide).finally(() => sandbox.remove())
    },
    { scope: 'worker' },
  ],
  async sharedDsh({ workersDsh: dsh, sandbox }, provide) {
    dsh.project = join(sandbox.root, 'project')
    mkdirSync(dsh.project)
    sandbox.places.home = dsh.home
    sandbox.webUrl = dsh.url
    await provide(dsh)
    await quieten(dsh)
    dsh.project = join(dsh.sandbox.root, 'project')
  },
})

export { expect }
