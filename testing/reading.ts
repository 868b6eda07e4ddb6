import { onTestFinished } from 'vitest'
import { Log } from '../electron/engine/log/log.ts'
import { findingsOf } from '../electron/engine/log/model/findings.ts'
import { FINDINGS } from '#shared/findings.ts'
import { LogBuilder } from './log-builder.ts'
import { Sandbox } from './sandbox.ts'

/** Helpers for the unit tests. What they open is closed when the test ends. */

export function sandbox() {
  const box = new Sandbox()
  onTestFinished(() => box.remove())
  return box
}

export async function readPath(path) {
  const log = await Log.open({ path })
  onTestFinished(() => log.close())
  await log.read({ settled: true })
  return log
}

export function read(content, name = 'log') {
  return readPath(sandbox().file(name, content instanceof LogBuilder ? content.zstd() : content))
}

export function rowsOf(log, kind) {
  return log.session.rows.filter((row) => row.kind === kind)
}

export function codesOf(log) {
  return findingsOf(log.session).map(({ kind }) => FINDINGS[kind].code)
}

export function problemOf(promise) {
  return promise.then(
    () => undefined,
    (error) => error.problem ?? error,
  )
}
