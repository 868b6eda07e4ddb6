import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import type { Machine } from '../machine.ts'
import { run } from '../run.ts'

/**
 * Runs the rest of its arguments in the folder `$1`, and ends all that it started as soon as our end of its input closes. That happens when
 * we stop it, when it has finished, when the connection drops and when we are killed, so nothing runs on unwatched.
 */
const WATCHED = `exec 3<&0 </dev/null 2>&1
(trap '' TERM; cat <&3; kill -s TERM 0; sleep 2; kill -s KILL 0) >/dev/null 2>&1 &
exec 3<&-
cd -- "$1" && shift && "$@"`

/** For what was told to stop to do so, and for what has left its process group to let go of the pipe. */
const GRACE_MS = 3000

/** A line for the shell, or a program and its arguments. */
type Command = string | string[]

interface Running {
  onOutput: (text: string) => void
  signal: AbortSignal
  /** Only on this machine. */
  env?: Record<string, string>
}

function launch(
  machine: Machine,
  folder: string,
  command: Command,
  more: Running['env'],
): ChildProcessWithoutNullStreams {
  // The installed command sets this, and an Electron that the user's command starts would take it for its own.
  const { ELECTRON_RUN_AS_NODE: _, ...inherited } = process.env
  const env = { ...inherited, ...more }
  const isLine = typeof command === 'string'
  if (machine.isHere && process.platform === 'win32')
    return spawn(isLine ? command : command[0]!, isLine ? [] : command.slice(1), {
      cwd: folder,
      env,
      shell: isLine,
      windowsHide: true,
    })
  const [program, ...args] = machine.command([
    'sh',
    '-c',
    WATCHED,
    'sh',
    folder,
    ...(isLine ? ['sh', '-c', command] : command),
  ])
  return spawn(program!, args, { env, detached: true, windowsHide: true })
}

/** Runs a command or a hook of the user's. Returns its exit status, or null if a signal ended it. */
export async function runInShell(
  machine: Machine,
  folder: string,
  command: Command,
  { onOutput, signal, env }: Running,
): Promise<number | null> {
  signal.throwIfAborted()
  const child = launch(machine, folder, command, env)
  const grace = (): Promise<void> => setTimeout(GRACE_MS, undefined, { ref: false })
  const stop = (): void => {
    if (process.platform === 'win32') void run(['taskkill', '/pid', String(child.pid), '/t', '/f'])
    child.stdin.destroy()
    void grace().then(() => child.kill('SIGKILL'))
  }
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', onOutput)
  const closed = new Promise((resolve) => child.on('close', resolve))
  signal.addEventListener('abort', stop)
  try {
    const [status] = (await once(child, 'exit')) as [number | null]
    await Promise.race([closed, grace()])
    return status
  } finally {
    signal.removeEventListener('abort', stop)
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy()
  }
}
