import { globSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { UsersDsh } from '#shared/health.ts'
import { dshOf, type Dsh } from '#shared/verdict.ts'
import { fields, parseJson, string } from '../json.ts'
import { readRegularFile, statsOf } from '../places.ts'
import type { Running } from './running-dsh.ts'

/** A DSH that was installed by npm links itself into its home each time that it starts. */
function linkedRelease(home: string): string | undefined {
  try {
    const manifest = readRegularFile(join(home, 'profiles/node_modules/@deepseek-ai/dsh/package.json'))
    return string(fields(parseJson(manifest.toString())).version)
  } catch {
    return undefined
  }
}

/**
 * By the traces that DSH leaves. 0.1.0 does not start again on a home where 0.2.1 has run, so the newer one's trace
 * decides. Logs of format 0 show nothing: they stay as they are after an upgrade.
 */
function shownBy(root: string): Dsh | undefined {
  const home = dirname(root)
  if (statsOf(join(home, 'storages/session_projcache'))) return 'current'
  const release = linkedRelease(home)
  if (release !== undefined) return dshOf(release)
  if (globSync('*/*/session.v*.jsonl*', { cwd: root }).length > 0) return 'current'
  return statsOf(join(home, 'storages/session_projcache.json')) ? 'old' : undefined
}

/** Which DSH the user runs on a `sessions` folder. One that answers, but may be of another home, counts least. */
export function usersDsh(root: string, running: Running | undefined): UsersDsh {
  const answering: UsersDsh = running?.dsh ? { dsh: running.dsh, knownBy: 'connection' } : {}
  if (running?.servesHome && answering.dsh) return answering
  const dsh = shownBy(root)
  if (dsh) return { dsh, knownBy: 'home' }
  return running?.servesHome === false ? {} : answering
}
