import { createReadStream } from 'node:fs'
import { chmod, cp, glob, lstat, mkdir, realpath, rename, rm } from 'node:fs/promises'
import { dirname, isAbsolute, join, posix } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { fail, messageOf } from '#shared/errors.ts'
import type { Settings } from '#shared/settings.ts'
import { expandTilde, statsOf } from '../places.ts'
import { replaceFile } from '../replace-file.ts'
import { USUAL_FOLDERS } from './herdr/locate.ts'
import { run, type Ran, type RunOptions } from './run.ts'

/** A path as git gives it, one character for each byte, since a name need not be UTF-8. */
export type RawPath = string

/** What is at a path, without following a link. */
export interface Entry {
  mode: number
  size: number
  modifiedMs: number
  /** When it was last written, moved or given another mode, at the latest. */
  changedMs: number
}

/** The files and programs of the machine that a task runs on. */
export interface Machine {
  /** Whether its paths can be opened here as they are. */
  readonly isHere: boolean
  join(...parts: string[]): string
  /** The command line that runs a program there. */
  command(argv: string[]): string[]
  run(argv: string[], options?: RunOptions): Promise<Ran>
  /** With `~` expanded. */
  expand(path: string): Promise<string>
  /** With its links resolved, or undefined if it is not a folder. */
  realFolder(path: string): Promise<string | undefined>
  /** Undefined if it is not a regular file. */
  stat(path: string): Promise<{ size: number; modifiedMs: number } | undefined>
  /** The files at any depth in a folder whose names fit a pattern, and of those the ones written since a time. */
  find(folder: string, pattern: string, sinceMs?: number): Promise<string[]>
  read(path: string, from: number, length: number): Promise<Buffer>
  write(path: string, text: string): Promise<void>
  /** Those of the paths in a folder that exist. */
  entries(folder: string, paths: RawPath[]): Promise<Map<RawPath, Entry>>
  /** The copy has the file's time. */
  copy(from: string, to: string): Promise<void>
  move(from: string, to: string): Promise<void>
  chmod(path: string, mode: number): Promise<void>
  /** A folder goes with all that is in it. */
  remove(path: string): Promise<void>
}

const ENTRIES_AT_ONCE = 256

export const HERE: Machine = {
  isHere: true,
  join,
  command: (argv) => argv,
  run,
  expand: (path) => Promise.resolve(expandTilde(path)),
  realFolder: async (path) => (isAbsolute(path) && statsOf(path)?.isDirectory() ? realpath(path) : undefined),
  stat(path) {
    const stats = statsOf(path)
    return Promise.resolve(stats?.isFile() ? { size: stats.size, modifiedMs: stats.mtimeMs } : undefined)
  },
  async find(folder, pattern, sinceMs = 0) {
    const names = await Array.fromAsync(glob(`**/${pattern}`, { cwd: folder }))
    return names.map((name) => join(folder, name)).filter((path) => (statsOf(path)?.mtimeMs ?? -1) >= sinceMs)
  },
  read: (path, start, length) =>
    length > 0 ? buffer(createReadStream(path, { start, end: start + length - 1 })) : Promise.resolve(Buffer.alloc(0)),
  async write(path, text) {
    try {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 })
      replaceFile(path, text)
    } catch (error) {
      fail('state-unusable', { name: path, detail: messageOf(error) })
    }
  },
  async entries(folder, paths) {
    const found = new Map<RawPath, Entry>()
    const prefix = Buffer.from(`${folder}/`)
    const look = async (path: RawPath): Promise<void> => {
      const stats = await lstat(Buffer.concat([prefix, Buffer.from(path, 'latin1')])).catch(() => undefined)
      if (stats)
        found.set(path, { mode: stats.mode, size: stats.size, modifiedMs: stats.mtimeMs, changedMs: stats.ctimeMs })
    }
    for (let from = 0; from < paths.length; from += ENTRIES_AT_ONCE)
      await Promise.all(paths.slice(from, from + ENTRIES_AT_ONCE).map(look))
    return found
  },
  copy: (from, to) => cp(from, to, { preserveTimestamps: true }),
  move: rename,
  chmod,
  remove: (path) => rm(path, { force: true, recursive: true }),
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`
}

const SSH_OPTIONS = ['-T', '-o', 'BatchMode=yes', '-o', 'ConnectTimeout=15', '-o', 'ServerAliveInterval=15', '--']
/** Installers often add their folder only to the PATH of interactive shells. */
const WIDER_PATH = `export PATH="$PATH:${USUAL_FOLDERS.join(':').replaceAll('~', '$HOME')}"`
/** ssh exits with this when it is the one that failed. */
const SSH_FAILED = 255
/** A login shell's start-up files may print. What is ours begins after this. */
const MARK = '\u001edsh-companion\u001e'

function overSsh(label: string, target: string): Machine {
  // ssh joins its arguments and gives them to a shell, so the script is quoted once more as a whole.
  const shell = (script: string): string[] => [
    process.env.SSH_BIN || 'ssh',
    ...SSH_OPTIONS,
    target,
    `sh -lc ${quoted(script)}`,
  ]
  const words = (argv: string[]): string => argv.map(quoted).join(' ')
  const there = async (script: string, options?: RunOptions): Promise<Ran> => {
    const ran = await run(shell(`printf %s ${quoted(MARK)}; ${script}`), { ...options, env: undefined })
    const start = ran.stdout.indexOf(MARK)
    if (start < 0 || ran.status === SSH_FAILED) fail('machine-down', { name: label, detail: ran.stderr.trim() })
    return { ...ran, stdout: ran.stdout.subarray(start + MARK.length) }
  }
  const must = async (path: string, script: string, options?: RunOptions): Promise<Buffer> => {
    const { status, stdout, stderr } = await there(script, options)
    return status === 0 ? stdout : fail('state-unusable', { name: `${label}:${path}`, detail: stderr.trim() })
  }
  return {
    isHere: false,
    join: (...parts) => posix.join(...parts),
    command: (argv) => shell(`${WIDER_PATH}; exec ${words(argv)}`),
    run: (argv, options) =>
      there(words(['env', ...Object.entries(options?.env ?? {}).map((pair) => pair.join('=')), ...argv]), options),
    expand: async (path) =>
      /^~(?:$|\/)/.test(path) ? String(await must('~', 'printf %s "$HOME"')) + path.slice(1) : path,
    async realFolder(path) {
      const ran = posix.isAbsolute(path) ? await there(`cd -- ${quoted(path)} && pwd -P`) : undefined
      return ran?.status === 0 ? String(ran.stdout).replace(/\n$/, '') : undefined
    },
    async stat(path) {
      const file = quoted(path)
      const { status, stdout } = await there(
        `test -f ${file} && { stat -L -c '%s %Y' ${file} 2>/dev/null || stat -L -f '%z %m' ${file}; }`,
      )
      const [size, seconds] = String(stdout).split(' ').map(Number)
      return status === 0 ? { size: size!, modifiedMs: seconds! * 1000 } : undefined
    },
    async find(folder, pattern, sinceMs = 0) {
      // Minutes before that machine's own time are what every `find` takes.
      const minutes = `$(( ($(date +%s) - ${Math.floor(sinceMs / 1000)}) / 60 + 2 ))`
      const { stdout } = await there(
        `find ${quoted(`${folder}/`)} -type f -name ${quoted(pattern)} -mmin -${minutes} -print0 2>/dev/null`,
      )
      return String(stdout)
        .split('\0')
        .filter(Boolean)
        .map((path) => posix.normalize(path))
    },
    read: (path, from, length) => must(path, `tail -c +${from + 1} ${quoted(path)} | head -c ${length}`),
    async write(path, input) {
      await must(path, `umask 077 && mkdir -p ${quoted(posix.dirname(path))} && cat > ${quoted(path)}`, { input })
    },
    async entries(folder, paths) {
      if (paths.length === 0) return new Map()
      // BSD's stat cannot print a NUL. No path has two slashes in a row, so they end a record.
      const script = `cd -- ${quoted(folder)} || exit
        if stat -c %s . >/dev/null 2>&1; then set -- -c '%f %s %Y %Z %n//'; else set -- -f '%Xp %z %m %c %N//'; fi
        LC_ALL=C xargs -0 stat "$@" 2>/dev/null; true`
      const input = Buffer.from(paths.map((path) => `./${path}\0`).join(''), 'latin1')
      const records = (await must(folder, script, { input })).toString('latin1')
      return new Map(
        records
          .matchAll(/(\w+) (\d+) (-?\d+) (\d+) \.\/(.*?)\/\/\n/gs)
          .map(([, mode, size, modified, changed, path]) => [
            path!,
            {
              mode: Number.parseInt(mode!, 16),
              size: Number(size),
              modifiedMs: Number(modified) * 1000,
              changedMs: Number(changed) * 1000 + 999,
            },
          ]),
      )
    },
    async copy(from, to) {
      await must(to, words(['cp', '-p', from, to]))
    },
    async move(from, to) {
      await must(to, words(['mv', '-f', from, to]))
    },
    async chmod(path, mode) {
      await must(path, words(['chmod', mode.toString(8), path]))
    },
    async remove(path) {
      await must(path, words(['rm', '-rf', path]))
    },
  }
}

export function sshMachine(label: string, { machineTargets }: Settings): Machine | undefined {
  const target = machineTargets.find((entry) => entry.startsWith(`${label}=`))?.slice(label.length + 1)
  return target ? overSsh(label, target.trim()) : undefined
}

/** How to reach a machine's files. Without a label, it is this one. */
export function machineOf(label: string | undefined, settings: Settings): Machine {
  if (label === undefined || settings.sharedFilesystem.includes(label)) return HERE
  return sshMachine(label, settings) ?? fail('no-such-machine', { name: label })
}

const MAX_TEXT_BYTES = 4 * 1024 * 1024

/** A file that an agent wrote. Of a very long one, the start. */
export async function readText(
  machine: Machine,
  path: string,
): Promise<{ text: string; stamp: string; modifiedMs: number } | undefined> {
  const stats = await machine.stat(path)
  if (!stats) return undefined
  const text = new TextDecoder().decode(await machine.read(path, 0, Math.min(stats.size, MAX_TEXT_BYTES)))
  return { text, stamp: `${stats.size} ${stats.modifiedMs}`, modifiedMs: stats.modifiedMs }
}
