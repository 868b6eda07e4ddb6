/** Reads one log, with or without the parts of the fold that look for concerns, and prints the processor time. */
import { registerHooks } from 'node:module'

const [path, mode] = process.argv.slice(2)

/** Nothing in the product turns those parts off, so they are replaced as they load. */
const IDLE = {
  'deeds.ts': `intendedBy = noteAnswer = notePrompt = confirmClaims = () => {}
    addDeeds = (_session, _at, _call, ended) => ended`,
  'loops.ts': 'watchForLoop = endLoops = () => {}',
  'cache.ts': 'watchCache = () => {}',
}
registerHooks({
  load(url, context, nextLoad) {
    const loaded = nextLoad(url, context)
    const idle = mode === 'without' && IDLE[url.split('/log/model/')[1]]
    return idle ? { ...loaded, source: [Buffer.from(loaded.source).toString(), idle].join('\n') } : loaded
  },
})

const { Log } = await import('../../electron/engine/log/log.ts')
const { evidenceOf } = await import('../../electron/engine/views/concerns/evidence.ts')
const { judge } = await import('../../electron/engine/views/concerns/judge.ts')

async function cpuMsOf(work) {
  const before = process.threadCpuUsage()
  await work()
  const { user, system } = process.threadCpuUsage(before)
  return (user + system) / 1000
}

const log = await Log.open({ path })
const readMs = await cpuMsOf(() => log.read({ settled: true, background: true }))
const judgeMs = await cpuMsOf(() => judge(evidenceOf(log)))
log.close()
console.log(JSON.stringify({ readMs, judgeMs, deeds: log.session.deeds.list.length }))
