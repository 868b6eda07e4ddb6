/** A long log in the window. */
import { appendFileSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { Sandbox } from '#testing/sandbox.ts'
import { shapeOf, writeLog } from './logs.ts'
import { frameTimes, stallsDuring, timeFromClick, timeFromDrop, withApp } from './measure.ts'
import { inTurns, median, medians, percentile, runDsh } from './processes.ts'
import { aboveIdle, atMost, judge, ms, note, ratio, table } from './table.ts'

const ROWS = '[aria-label=Ledger] [role=row]'
const DSH = "DSH's reader"
/** The app's own start is over by then. */
const STARTED_MS = 1500
/** The page has dropped its answers about a closed session by then. */
const FORGOTTEN_MS = 2500

/** From a write to the frame that shows it. */
async function appendTime(app, log) {
  const times = []
  for (let round = 0; round < 8; round++) {
    await setTimeout(800)
    const text = `Appended as turn ${log.turnNumber + 1}.`
    const bytes = Buffer.concat(log.turn('More.', text).drainFrames())
    const shown = timeFromClick(app.title, [[ROWS, text]])
    const start = performance.now()
    appendFileSync(log.path, bytes)
    await shown
    times.push(performance.now() - start)
  }
  return median(times)
}

async function goToEnd(app, log) {
  const start = performance.now()
  await app.ledger.press('End')
  await app.ledger.getByText(`Turn ${log.turnNumber}`, { exact: true }).waitFor()
  await app.selectedRow.waitFor()
  return performance.now() - start
}

const firstRowsAndWhole = (log) => [
  [ROWS, 'Turn 1'],
  ['main header', `${log.turnNumber.toLocaleString('en')} turns`],
]

const timeOpening = (app, log) => timeFromClick(app.listed(log.id), firstRowsAndWhole(log))

/** Onto the window of someone who has no sessions. */
async function dropping(log) {
  const sandbox = new Sandbox()
  try {
    return await withApp(sandbox, async (app) => {
      await setTimeout(STARTED_MS)
      const [rowsMs, wholeMs] = await timeFromDrop(app, log.path, firstRowsAndWhole(log))
      return { rowsMs, wholeMs }
    })
  } finally {
    sandbox.remove()
  }
}

async function leave(app) {
  await app.page.getByRole('button', { name: 'All sessions', exact: true }).click()
}

/** With no index, the log is opened as soon as it is listed. The indexer is at work on it meanwhile, as on a first start. */
function firstOpening(sandbox, log, afterwards) {
  rmSync(sandbox.places.data, { recursive: true, force: true })
  return withApp(sandbox, async (app) => {
    await app.listed(log.id).waitFor()
    const { result, ...stalls } = await stallsDuring(app, () => timeOpening(app, log))
    await afterwards?.(app)
    await leave(app)
    return { firstRowsMs: result[0], wholeMs: result[1], ...stalls }
  })
}

function openingAgain(sandbox, log, afterwards) {
  return withApp(sandbox, async (app) => {
    await setTimeout(STARTED_MS)
    const wanted = [...firstRowsAndWhole(log), ['main canvas', '']]
    const [, afterRestartMs, timelineMs] = await timeFromClick(app.listed(log.id), wanted)
    await leave(app)
    await setTimeout(FORGOTTEN_MS)
    const [, againMs] = await timeOpening(app, log)
    await afterwards?.(app)
    await leave(app)
    return { afterRestartMs, timelineMs, againMs }
  })
}

/** As a new user reads it, from its end. */
function conversationAgain(sandbox, log) {
  return withApp(sandbox, async (app) => {
    await app.page.evaluate(() => {
      localStorage.removeItem('reads steps')
      dispatchEvent(new StorageEvent('storage'))
    })
    await setTimeout(STARTED_MS)
    const [conversationMs] = await timeFromClick(app.listed(log.id), [
      ['[aria-label=Conversation] [data-kind=end]', ''],
    ])
    await leave(app)
    return { conversationMs }
  })
}

/** The medians of some runs. The last one goes on to do `more`. */
async function repeated(times, open, more) {
  const runs = []
  for (let run = 1; run <= times; run++) runs.push(await open(run === times ? more : undefined))
  return medians(runs)
}

/** Everything that is measured of one log in the window. The log is removed afterwards. */
export async function inWindow(sandbox, log, repeats = 1) {
  const small = writeLog(sandbox, 'small', { turns: 2 }, { createdAt: 1_700_000_000_000 })
  const figures = {}
  const scroll = async (app) => {
    await app.page.getByText(/sessions indexed/).waitFor()
    await setTimeout(1000)
    figures.idle = await stallsDuring(app, () => setTimeout(2000))
    const { frames, taskMs } = await frameTimes(app)
    Object.assign(figures, { frameMs: percentile(frames, 0.95), taskMs })
  }
  const append = async (app) => {
    figures.lastRowMs = await goToEnd(app, log)
    figures.appendMs = await appendTime(app, log)
    await app.open(small.id)
    await goToEnd(app, small)
    figures.smallAppendMs = await appendTime(app, small)
  }
  const first = await repeated(repeats, (more) => firstOpening(sandbox, log, more), scroll)
  const talk = await repeated(repeats, () => conversationAgain(sandbox, log))
  const again = await repeated(repeats, (more) => openingAgain(sandbox, log, more), append)
  const short = await repeated(repeats, () => openingAgain(sandbox, small))
  for (const { path } of [log, small]) rmSync(dirname(path), { recursive: true })
  return { ...figures, ...first, ...talk, ...again, smallAfterRestartMs: short.afterRestartMs }
}

export async function longLog(sandbox, { events, repeats }) {
  const log = writeLog(sandbox, 'long', { events })
  const turns = log.turnNumber
  const [dsh] = inTurns(repeats, [() => runDsh(sandbox, log)])
  const measure = async (measured) => {
    const title = `${shapeOf(measured)}, in the window`
    const starts = Math.min(repeats, 3)
    const dropped = await repeated(starts, () => dropping(measured))
    const figures = await inWindow(sandbox, measured, starts)
    const { idle, appendMs, smallAppendMs } = figures
    table(title)
    note(`${DSH}, on format 0`, ms(dsh.ms))
    ratio('Dropped: the first rows', ms, dropped.rowsMs, dsh.ms, 0.15, DSH)
    ratio('Dropped: the whole log', ms, dropped.wholeMs, dsh.ms, 0.6, DSH)
    ratio('From the list, never opened before: the first rows', ms, figures.firstRowsMs, dsh.ms, 0.15, DSH)
    ratio('From the list: the whole log', ms, figures.wholeMs, dsh.ms, 0.6, DSH)
    ratio('Opening it again', ms, figures.againMs, dsh.ms, 0.1, DSH)
    ratio('Opening it again after a restart', ms, figures.afterRestartMs, dsh.ms, 0.1, DSH)
    note('Its timeline then', ms(figures.timelineMs))
    ratio('Its conversation after a restart', ms, figures.conversationMs, dsh.ms, 0.1, DSH)
    note('A log of two turns after a restart', ms(figures.smallAfterRestartMs))
    aboveIdle('Longest stall of main while it opens', figures.mainMs, idle.mainMs, 20)
    aboveIdle("The engine's slowest answer meanwhile", figures.engineMs, idle.engineMs, 50)
    // Two frames at 60 Hz are 33.3 ms.
    atMost('Frames while scrolling, jumping and zooming, 95%', Math.floor(figures.frameMs), 33)
    judge('Longest task meanwhile', figures.taskMs ? ms(figures.taskMs) : 'under 50 ms', ms(100), figures.taskMs <= 100)
    atMost('Showing an appended turn', appendMs, 50)
    atMost('The same in a short log', smallAppendMs, 50)
  }
  await measure(log)
  await measure(writeLog(sandbox, 'newer', { turns }, { version: 4 }))
}
