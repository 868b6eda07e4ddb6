import { mkdirSync, readFileSync, statSync, type Stats } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve, sep } from 'node:path'
import envPaths from 'env-paths'
import { fail, messageOf } from '#shared/errors.ts'
import { replaceFile } from './replace-file.ts'

export interface Places {
  /** Where DSH may have a home, the `dsh` command's first. Only installing the plugin writes there. */
  homes: string[]
  /** Everything of ours. */
  data: string
  /** Where the environment says that DSH runs. It may hold a token. */
  webUrl?: string
}

export function expandTilde(path: string): string {
  return /^~(?:$|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : path
}

/** DSH Desktop is an Electron app, and keeps its home where those keep their data. */
function desktopHome(env: NodeJS.ProcessEnv, platform: NodeJS.Platform): string {
  const appData =
    platform === 'darwin'
      ? '~/Library/Application Support'
      : platform === 'win32'
        ? env.APPDATA || '~/AppData/Roaming'
        : env.XDG_CONFIG_HOME || '~/.config'
  return resolve(expandTilde(appData), 'dsh-desktop/harness')
}

export function placesFrom(env: NodeJS.ProcessEnv, platform = process.platform): Places {
  const chosen = (name: string, usual: string): string => resolve(expandTilde(env[name]?.trim() || usual))
  return {
    homes: [chosen('DSH_HOME', '~/.dsh'), ...(env.DSH_HOME?.trim() ? [] : [desktopHome(env, platform)])],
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
export function savePrivately(path: string, value: object | string): void {
  privateFolder(dirname(path))
  const text = typeof value === 'string' ? value : `${JSON.stringify(value, null, 2)}\n`
  try {
    replaceFile(path, text, { mode: 0o600 })
  } catch (error) {
    fail('not-saved', { name: path, detail: messageOf(error) })
  }
}

/** Reads a file of ours. With a pipe in its place, `readFileSync` would wait for ever. */
export function readRegularFile(path: string): Buffer {
  if (!statSync(path).isFile()) throw new Error('it is not a regular file')
  return readFileSync(path)
}

/** The homes in which DSH has run, or else the one that it would make. `~/.dsh` alone may hold only herdr's tasks. */
export function foundHomes({ homes }: Places): string[] {
  const used = homes.filter((home) => ['sessions', 'profiles'].some((name) => statsOf(join(home, name))))
  return used.length > 0 ? used : homes.slice(0, 1)
}

export function sessionsIn(home: string): string {
  return join(home, 'sessions')
}

/** The folders that sessions are looked for in, DSH's own first. A home may be made while we run. */
export function rootsOf({ homes }: Places, folders: string[]): string[] {
  return [...homes.map(sessionsIn), ...folders]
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
