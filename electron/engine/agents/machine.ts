import { createReadStream } from 'node:fs'
import { copyFile, mkdir, realpath, rm } from 'node:fs/promises'
import { dirname, isAbsolute, join, posix } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { fail, messageOf } from '#shared/errors.ts'
import type { Settings } from '#shared/settings.ts'
import { expandTilde, statsOf } from '../places.ts'
import { replaceFile } from '../replace-file.ts'
import { run, type Ran, type RunOptions } from './run.ts'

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
  read(path: string, from: number, length: number): Promise<Buffer>
  write(path: string, text: string): Promise<void>
  copy(from: string, to: string): Promise<void>
  remove(path: string): Promise<void>
}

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
  copy: copyFile,
  remove: (path) => rm(path, { force: true }),
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`
}

const SSH_OPTIONS = ['-T', '-o', 'BatchMode=yes', '-o', 'ConnectTimeout=15', '--']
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
    command: (argv) => shell(words(argv)),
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
    read: (path, from, length) => must(path, `tail -c +${from + 1} ${quoted(path)} | head -c ${length}`),
    async write(path, input) {
      await must(path, `umask 077 && mkdir -p ${quoted(posix.dirname(path))} && cat > ${quoted(path)}`, { input })
    },
    async copy(from, to) {
      await must(to, words(['cp', from, to]))
    },
    async remove(path) {
      await must(path, words(['rm', '-f', path]))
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
