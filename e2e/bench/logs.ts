import { statSync } from 'node:fs'
import { BusyLog } from '#testing/busy-log.ts'
import { age } from '#testing/sandbox.ts'
import { mb, whole } from './table.ts'

/** Writes a session into the sandbox's home. Its title is its id. */
export function writeLog(sandbox, id, size, header = {}) {
  const log = new BusyLog({ version: 0, id, ...header }).title(id)
  const path = sandbox.session(log, '')
  log.work(size, path)
  return Object.assign(log, { path: age(path) })
}

/** Short sessions in forty projects, and the paths of their logs. */
export function writeHome(sandbox, sessions, version) {
  return Array.from({ length: sessions }, (_, index) => {
    const header = {
      version,
      seed: index + 1,
      cwd: `/work/project${index % 40}`,
      createdAt: 1_780_000_000_000 + index * 600_000,
    }
    return writeLog(sandbox, `session-${String(index).padStart(6, '0')}`, { turns: 6 }, header).path
  })
}

export function shapeOf({ version, seq, frameCount, path }) {
  return `Format ${version}: ${whole(seq)} events, ${whole(frameCount)} frames, ${mb(statSync(path).size / 1e6)}`
}
