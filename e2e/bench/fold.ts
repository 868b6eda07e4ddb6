/** What looking for concerns adds to reading a log. Nothing turns it off, so its share is taken from a profile. */
import { Session } from 'node:inspector/promises'
import { Log } from '../../electron/engine/log/log.ts'
import { evidenceOf } from '../../electron/engine/views/concerns/evidence.ts'
import { judge as judgeLog } from '../../electron/engine/views/concerns/judge.ts'
import { shapeOf, writeLog } from './logs.ts'
import { median } from './processes.ts'
import { judge, ms, note, table } from './table.ts'

const OF_CONCERNS = /\/log\/(?:checks\/|model\/(?:deeds|loops|cache)\.ts)/

/** The samples under a node that are in that code or in what it calls, and the others. */
function tally(nodes, node, isInside, sums) {
  const inside = isInside || OF_CONCERNS.test(node.callFrame.url)
  // These belong to neither side.
  if (!/^\((?:idle|garbage collector)\)$/.test(node.callFrame.functionName)) sums[inside ? 0 : 1] += node.hitCount
  for (const id of node.children ?? []) tally(nodes, nodes.get(id), inside, sums)
  return sums
}

async function profiled(path) {
  const inspector = new Session()
  inspector.connect()
  await inspector.post('Profiler.enable')
  await inspector.post('Profiler.start')
  const log = await Log.open({ path })
  await log.read({ settled: true, background: true })
  const { profile } = await inspector.post('Profiler.stop')
  inspector.disconnect()
  const before = process.threadCpuUsage()
  judgeLog(evidenceOf(log))
  const { user, system } = process.threadCpuUsage(before)
  log.close()
  const [added, rest] = tally(new Map(profile.nodes.map((node) => [node.id, node])), profile.nodes[0], false, [0, 0])
  return { share: added / rest, judgingMs: (user + system) / 1000 }
}

export async function foldCost(sandbox, { events, repeats }) {
  const older = writeLog(sandbox, 'long', { events })
  for (const log of [older, writeLog(sandbox, 'newer', { turns: older.turnNumber }, { version: 3 })]) {
    const runs = await Array.fromAsync({ length: repeats }, () => profiled(log.path))
    const share = median(runs.map((run) => run.share))
    table(`${shapeOf(log)}, concerns`)
    judge('What concerns add to reading it, in processor time', `${(100 * share).toFixed(1)}%`, '10%', share < 0.1)
    note('Judging the whole session, when it is indexed', ms(median(runs.map((run) => run.judgingMs))))
  }
}
