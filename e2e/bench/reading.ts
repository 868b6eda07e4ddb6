/** The parts that time the `session` command, on plain Node. */
import assert from 'node:assert'
import { statSync } from 'node:fs'
import { CLI } from '../support/sandbox.ts'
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
  const newer = writeLog(sandbox, 'newer', { turns: log.turnNumber }, { version: 3 })
  const [dsh, baseline, session, newerBaseline, newerSession] = inTurns(repeats, [
    () => runDsh(sandbox, log),
    () => runBaseline(sandbox, [log.path]),
    () => runSession(sandbox, log),
    () => runBaseline(sandbox, [newer.path]),
    () => runSession(sandbox, newer),
  ])
  const print = (plain, ours) => {
    note('Baseline: decode and parse', `${ms(plain.ms)}, ${(plain.ms / dsh.ms).toFixed(2)} ×`)
    ratio('`session`, from start to exit', ms, ours.ms, dsh.ms, 0.6, DSH)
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
  const logs = [writeLog(sandbox, 'long', { events }), writeLog(sandbox, 'longest', { events: 10 * events })]
  const [long, longest] = inTurns(
    3,
    logs.map((log) => () => runSession(sandbox, log)),
  )
  const growth = Number((statSync(logs[1].path).size / statSync(logs[0].path).size).toFixed(1))
  table(shapeOf(logs[1]))
  ratio('`session`, from start to exit', ms, longest.ms, long.ms, growth, 'a tenth of it')
  ratio('`session`, peak memory', mb, longest.peakMb, long.peakMb, growth, 'a tenth of it')

  const [small, large] = [await inWindow(sandbox, logs[0]), await inWindow(sandbox, logs[1])]
  ratio('First rows, never opened before', ms, large.firstRowsMs, small.firstRowsMs, growth, 'a tenth of it')
  ratio('Whole log in the window', ms, large.wholeMs, small.wholeMs, growth, 'a tenth of it')
  ratio('Opening it again after a restart', ms, large.againMs, small.againMs, growth, 'a tenth of it')
  note('The End key, to the last row', ms(large.lastRowMs))
  note('Frames while scrolling, jumping and zooming, 95%', ms(large.frameMs))
  note('Showing an appended turn', `${ms(large.appendMs)}; on a small log, ${ms(large.smallAppendMs)}`)
}
