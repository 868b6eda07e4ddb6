/** Twelve agents print while a long log opens. */
import { renameSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { RunningHerdr } from '../support/running-herdr.ts'
import { writeLog } from './logs.ts'
import { stallsDuring, withApp } from './measure.ts'
import { percentile } from './processes.ts'
import { aboveIdle, ms, note, table } from './table.ts'

const PANES = 12
/** Ten lines a second, from a shell that herdr takes for an agent by its name. */
const PRINTING = String.raw`printf '\e[?2004h'; for ((n = 0; ; n++)); do echo "line $n $RANDOM"; read -t 0.1; done`

async function startPrinting(running) {
  const codex = join(dirname(running.program), 'codex')
  rmSync(codex)
  symlinkSync('/bin/bash', codex)
  const start = async (_, index) => {
    const { root_pane: pane } = await running.run('workspace', 'create', '--cwd', running.repo)
    await setTimeout(1000)
    await running.run(
      'agent',
      'start',
      `agent${index}`,
      '--kind',
      'codex',
      '--pane',
      pane.pane_id,
      '--',
      '-c',
      PRINTING,
    )
  }
  await Promise.all(Array.from({ length: PANES }, start))
}

/** Only the tiles in view stream, so they are made small enough for all to be in view. */
async function showAll(app) {
  await app.goTo('Agents')
  await app.page
    .locator('section:has([data-pane-text])')
    .first()
    .evaluate((tile) =>
      Object.assign(tile.closest('.scroll').style, { gridTemplate: 'repeat(4, 23%) / repeat(3, 1fr)' }),
    )
  await app.page
    .locator('[data-pane-text]', { hasText: 'line' })
    .nth(PANES - 1)
    .waitFor()
}

/** The stalls while something runs, and the pauses between two repaints of a pane. */
async function watch(app, work) {
  await app.page.evaluate(() => {
    window.watched = [...document.querySelectorAll('[data-pane-text]')].map((rows) => {
      const times = [performance.now()]
      const observer = new MutationObserver(() => times.push(performance.now()))
      observer.observe(rows, { childList: true, characterData: true, subtree: true })
      return { times, observer }
    })
  })
  const stalls = await stallsDuring(app, work)
  const pauses = await app.page.evaluate(() =>
    window.watched.flatMap(({ times, observer }) => {
      observer.disconnect()
      return times.map((time, index) => (times[index + 1] ?? performance.now()) - time)
    }),
  )
  return { ...stalls, pauses: `${ms(percentile(pauses, 0.95))}, ${ms(Math.max(...pauses))}` }
}

/** The window shows either panes or a session, so the log is opened through the call that a click would make. */
function openBehind(app, log) {
  return app.page.evaluate(
    async (key) => {
      const start = performance.now()
      for (;;) {
        const { value, problem } = JSON.parse(await window.companion.call('overview', [key]))
        if (problem) throw new Error(problem.message)
        if (!value.reading) return performance.now() - start
        await new Promise((resolve) => window.setTimeout(resolve, 100))
      }
    },
    `file:${dirname(log.path)}`,
  )
}

export async function twelvePanes(sandbox, { events }) {
  const log = writeLog(sandbox, 'long', { events })
  const [folder, aside] = [dirname(log.path), join(sandbox.root, 'aside')]
  renameSync(folder, aside)
  const measure = async (app) => {
    await showAll(app)
    await setTimeout(3000)
    const idle = await watch(app, () => setTimeout(4000))
    // Only now does it appear in the home, or it would be in the index already.
    renameSync(aside, folder)
    const opening = await watch(app, () => openBehind(app, log))
    table('Twelve streaming panes while the long log opens')
    note('Whole log', ms(opening.result))
    aboveIdle('Longest stall of main', opening.mainMs, idle.mainMs, 20)
    aboveIdle("The engine's slowest answer", opening.engineMs, idle.engineMs, 50)
    note("Between a pane's repaints: 95%, longest", `${opening.pauses}; idle, ${idle.pauses}`)
  }
  const running = await new RunningHerdr(sandbox).setUp()
  try {
    sandbox.herdr = { HERDR_BIN: running.program, HERDR_SOCKET_PATH: running.socketPath }
    await startPrinting(running)
    await withApp(sandbox, measure)
  } finally {
    await running.tearDown()
  }
}
