/** A home of many sessions. */
import { globSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { setTimeout } from 'node:timers/promises'
import { RealDsh } from '../support/real-dsh.ts'
import { Sandbox } from '#testing/sandbox.ts'
import { writeHome } from './logs.ts'
import { callTimes, cpuSeconds, heldMb, withApp } from './measure.ts'
import { median, percentile, runBaseline } from './processes.ts'
import { atMost, judge, mb, ms, note, ratio, table, whole } from './table.ts'

const QUERIES =
  'invoice,AssertionError,库存,cart12,refund coupon,node --test,src/tax3,absent,sche,4711,ssertionErr,q,库,(,"node --test",zq'.split(
    ',',
  )
const VISITED = 200
const IDLE_SECONDS = 60

async function startTime(sandbox, ready) {
  const start = performance.now()
  return withApp(sandbox, async (app) => {
    await ready(app).waitFor()
    return performance.now() - start
  })
}

function indexedMb({ places }) {
  using index = new DatabaseSync(globSync(join(places.data, 'index/*.sqlite'))[0], { readOnly: true })
  return index.prepare('SELECT sum(octet_length(body)) AS bytes FROM texts').get().bytes / 1e6
}

async function firstIndexing(sandbox, paths) {
  const baseline = runBaseline(sandbox, paths).ms
  const answers = []
  const indexing = await withApp(sandbox, async (app) => {
    const start = performance.now()
    const indexed = app.page.getByText(`${whole(paths.length)} sessions indexed`).waitFor()
    const took = indexed.then(() => performance.now() - start)
    while (!(await Promise.race([took, setTimeout(1000)]))) answers.push(...(await callTimes(app, [['projects']])))
    return took
  })
  const textMb = indexedMb(sandbox)
  const budget = 3 * baseline + 100 * textMb
  note('Baseline: decode and parse', ms(baseline))
  const rule = `${ms(budget)}: 3 × the baseline, and 0.1 s for each of ${mb(textMb)} of text`
  judge('First indexing', ms(indexing), rule, indexing <= budget)
  note("The library's answers meanwhile, 95%", ms(percentile(answers, 0.95)))
}

async function starting(sandbox, repeats) {
  const nothing = new Sandbox()
  const [empty, full] = [[], []]
  for (let run = 0; run < repeats; run++) {
    empty.push(await startTime(nothing, (app) => app.page.getByText('Drop a DSH log here')))
    full.push(await startTime(sandbox, (app) => app.list.getByRole('treeitem').first()))
  }
  nothing.remove()
  ratio('Start to a usable list', ms, median(full), median(empty), 1.5, 'an empty home')
}

async function querying(app) {
  const searches = [...QUERIES, ...QUERIES, ...QUERIES, ...QUERIES].map((query) => ['search', query, 60, {}])
  const tables = searches.map((_, index) => ['failures', { imports: index % 2 === 0 }])
  atMost('A search, 95%', percentile(await callTimes(app, searches), 0.95), 100)
  atMost('The failures table, 95%', percentile(await callTimes(app, tables), 0.95), 100)
}

/** Goes down the list, which opens each session and closes an earlier one. */
async function visit(app, sessions) {
  for (let visited = 0; visited < sessions;) {
    await app.list.press('ArrowDown')
    const row = app.list.locator('[data-cursor]')
    if ((await row.getAttribute('aria-expanded')) !== null) continue
    await app.title.getByText(/session-\d{6}/.exec(await row.textContent())[0]).waitFor()
    await app.ledger.getByRole('row').first().waitFor()
    visited++
  }
  // The page keeps answers for two seconds.
  await setTimeout(3000)
  return heldMb(app)
}

async function idling(app) {
  await app.page.getByText('DSH connected').waitFor()
  await app.list.locator('[aria-selected]').first().click()
  await setTimeout(15_000)
  const before = await cpuSeconds(app)
  await setTimeout(IDLE_SECONDS * 1000)
  const percent = (100 * ((await cpuSeconds(app)) - before)) / IDLE_SECONDS
  judge('Idle, connected, one session open', `${percent.toFixed(2)}% of a core`, 'under 1%', percent < 1)
}

export async function manySessions(sandbox, { sessions, repeats }) {
  const paths = writeHome(sandbox, sessions, 4)
  table(`A home of ${whole(sessions)} sessions`)
  await firstIndexing(sandbox, paths)
  await starting(sandbox, repeats)
  await withApp(sandbox, async (app) => {
    await app.page.getByText(/sessions indexed/).waitFor()
    await querying(app)
    const before = await visit(app, 50)
    ratio(
      `Memory held after ${VISITED} more sessions`,
      mb,
      await visit(app, VISITED),
      before,
      1.1,
      'after the first 50',
    )
  })
  const dsh = new RealDsh(sandbox)
  try {
    await dsh.start()
    sandbox.webUrl = dsh.url
    await withApp(sandbox, idling)
  } finally {
    await dsh.stop()
  }
}
