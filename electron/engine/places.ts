import { mkdirSync, readFileSync, statSync, type Stats } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve, sep } from 'node:path'
import envPaths from 'env-paths'
import writeFileAtomic from 'write-file-atomic'
import { fail, messageOf } from '#shared/errors.ts'

export interface Places {
  /** DSH's home. Only installing the plugin writes there. */
  home: string
  /** Everything of ours. */
  data: string
  /** Where the environment says that DSH runs. It may hold a token. */
  webUrl?: string
}

export function expandTilde(path: string): string {
  return /^~(?:$|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : path
}

export function placesFrom(env: NodeJS.ProcessEnv): Places {
  const chosen = (name: string, usual: string): string => resolve(expandTilde(env[name]?.trim() || usual))
  return {
    home: chosen('DSH_HOME', '~/.dsh'),
    data: chosen('DSH_COMPANION_HOME', envPaths('dsh-companion', { suffix: '' }).data),
    webUrl: env.DSH_WEB_URL,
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

/** Writes JSON that only the user can read, whole or not at all. */
export function savePrivately(path: string, value: object): void {
  privateFolder(dirname(path))
  try {
    writeFileAtomic.sync(path, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 })
  } catch (error) {
    fail('not-saved', { name: path, detail: messageOf(error) })
  }
}

/** Reads a file of ours. With a pipe in its place, `readFileSync` would wait for ever. */
export function readRegularFile(path: string): Buffer {
  if (!statSync(path).isFile()) throw new Error('it is not a regular file')
  return readFileSync(path)
}

/** The folders that sessions are looked for in, DSH's own first. */
export function rootsOf({ home }: Places, folders: string[]): string[] {
  return [join(home, 'sessions'), ...folders]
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
