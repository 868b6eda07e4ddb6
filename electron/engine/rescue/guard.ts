import { basename, dirname } from 'node:path'
import { fail } from '#shared/errors.ts'
import { generationOf } from '../log/formats/dsh/file-names.ts'
import type { Running } from './running-dsh.ts'
import { takeSessionLock } from './session-lock.ts'
import type { Guard } from './swap.ts'

/** DSH numbers its next event from what it holds in memory, so its next prompt corrupts a log that was swapped under it. */

/** `silent`: a DSH answers, and does not say. `unproven`: none answers, but one may run where we do not look. */
export type Occupancy = 'free' | 'loaded' | 'silent' | 'unproven'

/** Every DSH that reads this format, or a later one, takes the lock. */
const FIRST_LOCKED_FORMAT = 3

/** Those of the files that DSH can load: the ones named as logs, unless they lie beside the sessions' folders. */
export function loadable(paths: string[], root: string | undefined): string[] {
  return paths.filter((path) => generationOf(basename(path)) !== undefined && dirname(dirname(path)) !== root)
}

/** What is known of DSH's use of some logs. `isLocked` is whether we hold their locks. */
export function occupancyOf(logs: string[], running: Running | undefined, isLocked: boolean): Occupancy {
  if (logs.length === 0) return 'free'
  const own = running?.servesHome === false ? undefined : running
  if (logs.some((path) => own?.loaded?.has(basename(dirname(path))))) return 'loaded'
  if (own?.loaded && own.servesHome) return 'free'
  const isNewFormat = logs.every((path) => generationOf(basename(path))! >= FIRST_LOCKED_FORMAT)
  if (isLocked && (isNewFormat || own?.dsh === 'current')) return 'free'
  return own && !own.loaded ? 'silent' : 'unproven'
}

export function guardOf(
  root: string | undefined,
  ask: () => Promise<Running | undefined>,
  isDshStopped: boolean,
): Guard {
  return async (paths, work) => {
    const logs = loadable(paths, root)
    const loaded = (): never => fail('session-loaded', { name: basename(dirname(logs[0]!)) })
    await using locks = new AsyncDisposableStack()
    let isLocked = true
    for (const folder of new Set(logs.map(dirname))) {
      const lock = await takeSessionLock(folder)
      if (lock === 'taken') loaded()
      else if (lock === 'unavailable') isLocked = false
      else locks.use(lock)
    }
    const check = async (): Promise<void> => {
      const running = await ask()
      const occupancy = occupancyOf(logs, running, isLocked)
      if (occupancy === 'loaded') loaded()
      if (occupancy === 'silent') fail('dsh-not-saying', { name: running?.origin })
      if (occupancy === 'unproven' && !isDshStopped) fail('not-known-stopped')
    }
    await check()
    return await work(check)
  }
}
