import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { Sandbox } from '#testing/sandbox.ts'
import { expect, test as base } from './app.ts'
import { DSH_FIXTURES, running } from './fixtures.ts'
import { RealDsh } from './real-dsh.ts'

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

export const test = base.extend({
  ...DSH_FIXTURES,
  workersDsh: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, provide) => {
      const sandbox = new Sandbox()
      await running(new RealDsh(sandbox), provide).finally(() => sandbox.remove())
    },
    { scope: 'worker' },
  ],
  /** DSH 0.2.1, already running. The test has a project of its own, beside earlier tests' sessions. */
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
