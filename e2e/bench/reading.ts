/** The parts that time the `session` command, on plain Node. */
import assert from 'node:assert'
import { statSync } from 'node:fs'
import { CLI } from '#testing/sandbox.ts'
import { inWindow } from './long-log.ts'
import { shapeOf, writeLog } from './logs.ts'
import { inTurns, runBaseline, runDsh, runNode } from './processes.ts'
import { mb, ms, note, ratio, table } from './table.ts'

const DSH = "DSH's reader"

function runSession(sandbox, log) {
  const { output, ...cost } = runNode([CLI, 'session', '--source', log.path, '--json'], sandbox.env)
  assert.deepEqual([output.complete, output.findings, output.activity.turns], [true, [], log.turnNumber])
  return cost
}

export function reading(sandbox, { events, repeats }) {
  const log = writeLog(sandbox, 'long', { events })
  const newer = writeLog(sandbox, 'newer', { turns: log.turnNumber }, { version: 4 })
  const short = writeLog(sandbox, 'short', { turns: 1 })
  const [dsh, start, baseline, session, newerBaseline, newerSession] = inTurns(repeats, [
    () => runDsh(sandbox, log),
    () => runSession(sandbox, short),
    () => runBaseline(sandbox, [log.path]),
    () => runSession(sandbox, log),
    () => runBaseline(sandbox, [newer.path]),
    () => runSession(sandbox, newer),
  ])
  const print = (plain, ours) => {
    note('Baseline: decode and parse', `${ms(plain.ms)}, ${(plain.ms / dsh.ms).toFixed(2)} ×`)
    ratio('`session`, from start to exit', ms, ours.ms, dsh.ms, 0.6, DSH)
    // DSH's reader is timed without its start too.
    note(
      '`session`, less its time on a log of one turn',
      `${ms(ours.ms - start.ms)}, ${((ours.ms - start.ms) / dsh.ms).toFixed(2)} ×`,
    )
    note('`session`, processor time of all threads', `${ms(ours.cpuMs)}, ${(ours.cpuMs / dsh.cpuMs).toFixed(2)} ×`)
    ratio('`session`, peak memory', mb, ours.peakMb, dsh.peakMb, 0.5, DSH)
  }
  table(shapeOf(log))
  note(DSH, `${ms(dsh.ms)}, ${mb(dsh.peakMb)}`)
  print(baseline, session)
  table(shapeOf(newer))
  print(newerBaseline, newerSession)
}

export async function tenTimes(sandbox, { events }) {
  const measure = async (size) => {
    const log = writeLog(sandbox, 'long', { events: size })
    const [session] = inTurns(3, [() => runSession(sandbox, log)])
    return { shape: shapeOf(log), bytes: statSync(log.path).size, ...session, ...(await inWindow(sandbox, log, 3)) }
  }
  const [small, large] = [await measure(events), await measure(10 * events)]
  const growth = Number((large.bytes / small.bytes).toFixed(1))
  const compare = (what, unit, figure, budget = growth) =>
    ratio(what, unit, large[figure], small[figure], budget, 'a tenth of it')
  table(large.shape)
  compare('`session`, from start to exit', ms, 'ms')
  compare('`session`, peak memory', mb, 'peakMb')
  compare('First rows, never opened before', ms, 'firstRowsMs')
  compare('Whole log in the window', ms, 'wholeMs')
  compare('Opening it again after a restart', ms, 'afterRestartMs', 1.5)
  compare('Its timeline then', ms, 'timelineMs')
  compare('Its conversation after a restart', ms, 'conversationMs', 1.5)
  note('The End key, to the last row', ms(large.lastRowMs))
  note('Frames while scrolling, jumping and zooming, 95%', ms(large.frameMs))
  note('Showing an appended turn', `${ms(large.appendMs)}; on a small log, ${ms(large.smallAppendMs)}`)
}
