/** What looking for concerns adds to reading a log. */
import assert from 'node:assert'
import { join } from 'node:path'
import { shapeOf, writeLog } from './logs.ts'
import { inTurns, runNode } from './processes.ts'
import { ms, note, ratio, table } from './table.ts'

const READER = join(import.meta.dirname, 'fold-reader.ts')

export function foldCost(sandbox, { events, repeats }) {
  const older = writeLog(sandbox, 'long', { events })
  for (const log of [older, writeLog(sandbox, 'newer', { turns: older.turnNumber }, { version: 3 })]) {
    // The difference is small beside the noise, so it takes more rounds than other figures.
    const [plain, whole] = inTurns(
      3 * repeats,
      ['without', 'with'].map((mode) => () => runNode([READER, log.path, mode], sandbox.env).output),
    )
    assert(plain.deeds === 0 && whole.deeds > 0, 'The two readers do not differ')
    table(`${shapeOf(log)}, concerns`)
    ratio("Reading it, in its thread's processor time", ms, whole.readMs, plain.readMs, 1.1, 'without them')
    note('Judging the whole session, when it is indexed', ms(whole.judgeMs))
  }
}
