/** `npm run bench [-- PART...]`, as docs/performance.md describes it. It prints that page's tables. */
import { cpus, totalmem } from 'node:os'
import { parseArgs } from 'node:util'
import { Sandbox } from '#testing/sandbox.ts'
import { foldCost } from './fold.ts'
import { growing } from './growing.ts'
import { manySessions } from './home.ts'
import { longLog } from './long-log.ts'
import { twelvePanes } from './panes.ts'
import { peers } from './peers.ts'
import { reading, tenTimes } from './reading.ts'

const PARTS = {
  reading,
  concerns: foldCost,
  window: longLog,
  'ten-times': tenTimes,
  panes: twelvePanes,
  home: manySessions,
  growing,
  peers,
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    events: { type: 'string', default: '417600' },
    sessions: { type: 'string', default: '10000' },
    repeats: { type: 'string', default: '5' },
  },
})
const sizes = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, Number(value)]))
const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name))
if (unknown) throw new Error(`There is no part "${unknown}". The parts are: ${Object.keys(PARTS).join(', ')}.`)

const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`
console.log(`Measured on ${cpus().length} cores (${cpus()[0].model}) with ${memory}, on Node ${process.versions.node}.`)
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  const sandbox = new Sandbox()
  try {
    await PARTS[name](sandbox, sizes)
  } finally {
    sandbox.remove()
  }
}
