/** What looking for concerns adds to reading a log. */
import assert from 'node:assert'
import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { shapeOf, writeLog } from './logs.ts'
import { medians } from './processes.ts'
import { judge, ms, note, table } from './table.ts'

const READER = join(import.meta.dirname, 'fold-reader.ts')

/** The difference is small beside the noise, so both run at once, under the same load. */
async function pair({ env }, { path }) {
  const read = async (mode) =>
    JSON.parse((await promisify(execFile)(process.execPath, [READER, path, mode], { env })).stdout)
  const [plain, whole] = await Promise.all(['without', 'with'].map(read))
  assert(plain.deeds === 0 && whole.deeds > 0, 'The two readers do not differ')
  return { ...whole, ratio: whole.readMs / plain.readMs }
}

export async function foldCost(sandbox, { events, repeats }) {
  const older = writeLog(sandbox, 'long', { events })
  for (const log of [older, writeLog(sandbox, 'newer', { turns: older.turnNumber }, { version: 4 })]) {
    const { readMs, judgeMs, ratio } = medians(
      await Array.fromAsync({ length: 2 * repeats + 1 }, () => pair(sandbox, log)),
    )
    table(`${shapeOf(log)}, concerns`)
    judge(
      "Reading it, in its thread's processor time",
      `${ms(readMs)}, ${ratio.toFixed(2)} ×`,
      '1.1 × without them',
      ratio < 1.1,
    )
    note('Judging the whole session, when it is indexed', ms(judgeMs))
  }
}
