import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import spawn from 'cross-spawn'

export interface RunOptions {
  input?: string | Buffer
  env?: Record<string, string>
  timeoutMs?: number
  /** The program is stopped once it has printed this much, and `truncated` is set. */
  maxBytes?: number
  /** It gets a process group of its own, so that what ends us does not stop it halfway. */
  outlivesUs?: boolean
}

export interface Ran {
  /** Null if it was stopped, or could not be started. */
  status: number | null
  stdout: Buffer
  stderr: string
  truncated: boolean
  /** The system's code for why it never started. */
  notStarted: string | undefined
}

const STDERR_CHARS = 8192
/** For a program that was told to stop, to give back its locks. */
const GRACE_MS = 1000

/**
 * Runs a program with its arguments as they are. Node alone cannot start the `.cmd` files that npm installs on Windows.
 * It does not throw: each caller knows what a failure means.
 */
export function run(
  [program, ...args]: string[],
  { input = '', env, timeoutMs = 120_000, maxBytes = 64 * 1024 * 1024, outlivesUs }: RunOptions = {},
): Promise<Ran> {
  const ran: Ran = { status: null, stdout: Buffer.alloc(0), stderr: '', truncated: false, notStarted: undefined }
  const chunks: Buffer[] = []
  let bytes = 0
  return new Promise((resolve) => {
    const onFailure = (error: unknown): void => {
      const { code = 'EINVAL', message } = error as NodeJS.ErrnoException
      resolve({ ...ran, stderr: message, notStarted: code })
    }
    try {
      const child = spawn(program!, args, {
        env: { ...process.env, ...env },
        detached: outlivesUs,
        windowsHide: true,
      }) as ChildProcessWithoutNullStreams
      // Node's own time-out only signals the child, and `close` then waits for all that inherited its pipes.
      const timer = setTimeout(() => {
        child.kill()
        setTimeout(() => child.kill('SIGKILL'), GRACE_MS).unref()
        for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy()
        ran.stderr ||= `${program} did not finish in ${timeoutMs} ms`
      }, timeoutMs).unref()
      child.stdin.on('error', () => {}).end(input)
      child.stderr
        .setEncoding('utf8')
        .on('data', (text: string) => (ran.stderr = (ran.stderr + text).slice(-STDERR_CHARS)))
      child.stdout.on('data', (chunk: Buffer) => {
        chunks.push(chunk)
        ran.truncated = (bytes += chunk.length) > maxBytes
        if (ran.truncated) child.stdout.destroy()
      })
      child.on('error', onFailure)
      child.on('close', (status) => {
        clearTimeout(timer)
        resolve({ ...ran, status, stdout: Buffer.concat(chunks).subarray(0, maxBytes) })
      })
    } catch (error) {
      onFailure(error)
    }
  })
}
