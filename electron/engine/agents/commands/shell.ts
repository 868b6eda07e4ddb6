import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import type { Machine } from '../machine.ts'
import { run } from '../run.ts'

/**
 * Runs `$2` in the folder `$1`, and ends all that it started as soon as our end of its input closes. That happens when
 * we stop it, when it has finished, when the connection drops and when we are killed, so nothing runs on unwatched.
 */
const WATCHED = `exec 3<&0 </dev/null 2>&1
(trap '' TERM; cat <&3; kill -s TERM 0; sleep 2; kill -s KILL 0) >/dev/null 2>&1 &
exec 3<&-
cd -- "$1" && sh -c "$2"`

/** For what was told to stop to do so, and for what has left its process group to let go of the pipe. */
const GRACE_MS = 3000

function launch(machine: Machine, folder: string, command: string): ChildProcessWithoutNullStreams {
  // The installed command sets this, and an Electron that the user's command starts would take it for its own.
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env
  if (machine.isHere && process.platform === 'win32')
    return spawn(command, { cwd: folder, env, shell: true, windowsHide: true })
  const [program, ...args] = machine.command(['sh', '-c', WATCHED, 'sh', folder, command])
  return spawn(program!, args, { env, detached: true, windowsHide: true })
}

/** Runs a command that the user wrote. Returns its exit status, or null if a signal ended it. */
export async function runInShell(
  machine: Machine,
  folder: string,
  command: string,
  { onOutput, signal }: { onOutput: (text: string) => void; signal: AbortSignal },
): Promise<number | null> {
  signal.throwIfAborted()
  const child = launch(machine, folder, command)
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
