import { mkdirSync, statSync, type Stats } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve, sep } from 'node:path'
import envPaths from 'env-paths'
import { fail, messageOf } from '#shared/errors.ts'

export interface Places {
  /** DSH's home. It is only ever read. */
  home: string
  /** Everything of ours. */
  data: string
}

export function expandTilde(path: string): string {
  return /^~(?:$|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : path
}

export function placesFrom(env: NodeJS.ProcessEnv): Places {
  const chosen = (name: string, usual: string): string => resolve(expandTilde(env[name]?.trim() || usual))
  return {
    home: chosen('DSH_HOME', '~/.dsh'),
    data: chosen('DSH_COMPANION_HOME', envPaths('dsh-companion', { suffix: '' }).data),
  }
}

/** Makes a folder that only the user can read, since what we store quotes their logs. */
export function privateFolder(...parts: string[]): string {
  const path = join(...parts)
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 })
  } catch (error) {
    fail('not-saved', { name: path, detail: messageOf(error) })
  }
  return path
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep)
}

/** Undefined for a path that cannot be looked at, whatever the reason. */
export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path)
  } catch {
    return undefined
  }
}
