/** `npm run bench [-- --events N --sessions N]`. Every ratio compares two things measured in this one run. */
import { appendFileSync, statSync } from 'node:fs'
import { cpus } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { App } from '../support/app.ts'
import { CLI, Sandbox } from '../support/sandbox.ts'
import { longSession, ordinary } from '../support/sessions.ts'
import { callTimes, frameTimes, percentile, runNode, runReader, stallsDuring, timeFromClick } from './measure.ts'

const { values } = parseArgs({
  options: { events: { type: 'string', default: '417600' }, sessions: { type: 'string', default: '10000' } },
})
const REPEATS = 3
const ROWS = '[aria-label=Ledger] [role=row]'

const ms = (value) => `${Math.round(value)} ms`
const median = (runs, key) =>
  percentile(
    runs.map((run) => run[key]),
    0.5,
  )
const repeated = (measure) => Array.from({ length: REPEATS }, measure)

function print(what, value, against) {
  console.log(`| ${what} | ${value} | ${against ?? ''} |`)
}

function heading(title) {
  console.log(`\n| ${title} | Measured | Ratio |\n|---|---|---|`)
}

async function inSandbox(work) {
  const sandbox = new Sandbox()
  try {
    return await work(sandbox)
  } finally {
    sandbox.remove()
  }
}

async function withApp(sandbox, work) {
  const app = await App.launch(sandbox)
  try {
    return await work(app)
  } finally {
    await app.close()
  }
}

/** From a write to the frame that shows it. */
async function appendTime(app, log, path) {
  await app.ledger.press('End')
  await app.selectedRow.waitFor()
  const times = []
  for (let round = 0; round < 7; round++) {
    await setTimeout(700 + round * 29)
    const bytes = Buffer.concat(log.turn('More.', `Appended ${round}.`).takeFrames())
    const shown = timeFromClick(app.title, [[ROWS, `Appended ${round}.`]])
    const start = performance.now()
    appendFileSync(path, bytes)
    await shown
    times.push(performance.now() - start)
  }
  return percentile(times, 0.5)
}

/** That DSH cannot read format 3, so the same conversation in format 3 is compared with its time for format 0. */
async function oneLog(sandbox, version, dshBefore) {
  const log = longSession({ events: Number(values.events), version, id: 'long', turns: dshBefore?.turns }).title('Long')
  const frames = log.takeFrames()
  const path = sandbox.session(log, Buffer.concat(frames))
  const sessions = join(sandbox.places.home, 'sessions')
  const dshRuns = dshBefore ? undefined : repeated(() => runReader(sandbox.env, 'dsh', sessions, log.id))
  const dsh = dshBefore ?? { ms: median(dshRuns, 'ms'), peakMb: median(dshRuns, 'peakMb'), turns: log.turnNumber }
  const ofDsh = (value) => `${(value / dsh.ms).toFixed(2)} × DSH`
  const baseline = median(
    repeated(() => runReader(sandbox.env, 'baseline', path)),
    'ms',
  )
  const reports = repeated(() => runNode([CLI, 'session', '--source', path, '--json'], sandbox.env))

  heading(`Format ${version}: ${log.seq} events, ${frames.length} frames, ${(statSync(path).size / 1e6).toFixed(0)} MB`)
  if (!dshBefore) print("DSH's reader", `${ms(dsh.ms)}, ${Math.round(dsh.peakMb)} MB`)
  print('Baseline: decode and parse', ms(baseline), ofDsh(baseline))
  print('`session`, from start to exit', ms(median(reports, 'wallMs')), ofDsh(median(reports, 'wallMs')))
  print(
    '`session`, peak memory',
    `${Math.round(median(reports, 'peakMb'))} MB`,
    `${(median(reports, 'peakMb') / dsh.peakMb).toFixed(2)} × DSH`,
  )

  const small = ordinary({ id: 'small', createdAt: 1_700_000_000_000 })
  const smallPath = sandbox.session(small, Buffer.concat(small.takeFrames()))
  const whole = [
    [ROWS, 'Turn 1'],
    ['main header', `${log.turnNumber.toLocaleString('en')} turns`],
  ]
  await withApp(sandbox, async (app) => {
    // The indexer is at work on the same file meanwhile, as on a first start.
    const opening = await stallsDuring(app, () => timeFromClick(app.list.locator('[aria-selected]').first(), whole))
    await app.page.getByText('2 sessions indexed').waitFor({ timeout: 0 })
    await setTimeout(1000)
    const idle = await stallsDuring(app, () => setTimeout(2000))
    const scrolling = await stallsDuring(app, () => frameTimes(app))
    print('First rows, never opened before', ms(opening.result[0]), ofDsh(opening.result[0]))
    print('Whole log in the window, while it is also indexed', ms(opening.result[1]), ofDsh(opening.result[1]))
    print(
      'Longest stall of main: opening, scrolling, idle',
      [opening, scrolling, idle].map(({ mainMs }) => ms(mainMs)).join(', '),
    )
    print(
      'Slowest answer of the engine: opening, scrolling, idle',
      [opening, scrolling, idle].map(({ engineMs }) => ms(engineMs)).join(', '),
    )
    print(
      'Frames while scrolling, jumping and zooming: 95%, longest',
      `${ms(percentile(scrolling.result, 0.95))}, ${ms(Math.max(...scrolling.result))}`,
    )
    await app.page.getByRole('button', { name: 'All sessions', exact: true }).click()
  })
  await withApp(sandbox, async (app) => {
    await setTimeout(1000)
    const [, again] = await timeFromClick(app.listed('Long'), whole)
    print('Opening it again after a restart', ms(again), ofDsh(again))
    const onLong = await appendTime(app, log, path)
    await app.open('Fix the total')
    const onSmall = await appendTime(app, small, smallPath)
    print('Showing an appended turn', ms(onLong), `${(onLong / onSmall).toFixed(2)} × a small log`)
  })
  return dsh
}

async function startTime(sandbox, ready) {
  const runs = []
  for (let run = 0; run < REPEATS; run++) {
    const start = performance.now()
    runs.push(
      await withApp(sandbox, (app) =>
        ready(app)
          .waitFor()
          .then(() => performance.now() - start),
      ),
    )
  }
  return percentile(runs, 0.5)
}

async function manySessions(sandbox) {
  const count = Number(values.sessions)
  const empty = await startTime(sandbox, (app) => app.page.getByText('Drop a DSH log here'))
  const paths = Array.from({ length: count }, (_, index) => {
    const header = {
      id: `s${index}`,
      cwd: `/work/project${index % 40}`,
      createdAt: 1_780_000_000_000 + index * 600_000,
    }
    return sandbox.session(longSession({ events: 300, version: 0, seed: index + 1, ...header }))
  })
  const baseline = runReader(sandbox.env, 'baseline', ...paths).ms

  heading(`A home of ${count} sessions`)
  print('Baseline: decode and parse', ms(baseline))
  await withApp(sandbox, async (app) => {
    const start = performance.now()
    await app.page.getByText(`${count.toLocaleString('en')} sessions indexed`).waitFor({ timeout: 0 })
    const indexing = performance.now() - start
    print('First indexing', ms(indexing), `${(indexing / baseline).toFixed(1)} × baseline`)
  })
  const full = await startTime(sandbox, (app) => app.list.getByRole('treeitem').first())
  print('Start to a usable list', ms(full), `${(full / empty).toFixed(2)} × an empty home`)

  await withApp(sandbox, async (app) => {
    await app.page.getByText(/sessions indexed/).waitFor()
    const queries = [
      'invoice',
      'AssertionError',
      '库存',
      'cart12',
      'refund coupon',
      'node --test',
      'src/tax3',
      'absent',
      'sche',
      '4711',
    ]
    const searches = await callTimes(
      app,
      [...queries, ...queries].map((query) => ['search', query, 60]),
    )
    const tables = await callTimes(
      app,
      Array.from({ length: 20 }, (_, index) => ['failures', { imports: index % 2 === 0 }]),
    )
    print('A search: median, 95%', `${ms(percentile(searches, 0.5))}, ${ms(percentile(searches, 0.95))}`)
    print('The failures table: median, 95%', `${ms(percentile(tables, 0.5))}, ${ms(percentile(tables, 0.95))}`)

    await app.list.locator('[aria-selected]').first().click()
    await setTimeout(5000)
    const cpuSeconds = () =>
      app.electron.evaluate((electron) =>
        electron.app.getAppMetrics().reduce((sum, { cpu }) => sum + cpu.cumulativeCPUUsage, 0),
      )
    const before = await cpuSeconds()
    await setTimeout(30_000)
    print(
      'Idle for 30 s with one session open',
      `${((100 * ((await cpuSeconds()) - before)) / 30).toFixed(1)}% of a core`,
    )
  })
}

console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}`)
if (Number(values.events) > 0) {
  const dsh = await inSandbox((sandbox) => oneLog(sandbox, 0))
  await inSandbox((sandbox) => oneLog(sandbox, 3, dsh))
}
if (Number(values.sessions) > 0) await inSandbox(manySessions)
