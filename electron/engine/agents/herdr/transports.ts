import { connect, type Socket } from 'node:net'
import { createInterface } from 'node:readline'
import { AppError, fail, problem, type Reason } from '#shared/errors.ts'
import { fields, parseJson, string } from '../../json.ts'
import { run } from '../run.ts'

/** One request, in both of its forms. */
export interface Request {
  method: string
  params: object
  argv: string[]
  /** How long herdr itself may wait. */
  waitMs?: number
  /** The command prints a terminal's text, which must not be taken for JSON. */
  printsText?: boolean
}

/** More than herdr's own limit, so that it is herdr that says when time is up. */
const GRACE_MS = 15_000

const REASONS: Record<string, Reason> = {
  server_not_running: 'herdr-stopped',
  server_unavailable: 'herdr-stopped',
  protocol_mismatch: 'herdr-mismatch',
  agent_blocked: 'agent-blocked',
  agent_prompt_stalled: 'agent-stalled',
  agent_not_running: 'pane-gone',
  pane_not_found: 'pane-gone',
  agent_not_found: 'agent-not-found',
  agent_start_failed: 'not-started',
  agent_name_not_found: 'not-started',
  agent_kind_mismatch: 'not-started',
  timeout: 'herdr-timeout',
}

/** An error that herdr itself reported, so it did not act. */
export class HerdrError extends AppError {
  readonly herdrCode: string

  constructor(error: unknown) {
    const code = string(fields(error).code) ?? 'unknown'
    super(
      problem(Object.hasOwn(REASONS, code) ? REASONS[code]! : 'herdr-refused', {
        detail: `${string(fields(error).message) ?? ''} (${code})`,
      }),
    )
    this.herdrCode = code
  }
}

export function isHerdrError(error: unknown, ...codes: string[]): boolean {
  return error instanceof HerdrError && codes.includes(error.herdrCode)
}

/** Nothing was sent, so another way may be tried. */
export class NotConnected extends AppError {}

/** No server listens, so none of its panes is alive. A server that answers badly or slowly proves nothing. */
export function isStopped(error: unknown): boolean {
  return error instanceof NotConnected || isHerdrError(error, 'server_not_running')
}

function resultIn(text: string): unknown {
  const { result, error } = fields(parseJson(text))
  if (error !== undefined) throw new HerdrError(error)
  return result ?? fail('herdr-garbled', { detail: text.slice(0, 200) })
}

/** Sends one line and keeps the socket open: herdr takes its closing, or any further byte, for a hang-up. */
export function dialSocket(path: string, method: string, params: object): Socket {
  const socket = connect(process.platform === 'win32' ? `\\\\.\\pipe\\${path}` : path)
  socket.write(`${JSON.stringify({ id: 'dsh-companion', method, params })}\n`)
  return socket
}

export async function overSocket(path: string, { method, params, waitMs = 0 }: Request): Promise<unknown> {
  const socket = dialSocket(path, method, params)
  const line = Promise.withResolvers<string>()
  let wasConnected = false
  socket.once('connect', () => (wasConnected = true))
  socket.setTimeout(waitMs + GRACE_MS, () => socket.destroy())
  socket.once('close', () =>
    line.reject(
      wasConnected
        ? new AppError(problem('herdr-garbled', { detail: method }))
        : new NotConnected(problem('herdr-stopped')),
    ),
  )
  createInterface(socket)
    .on('error', () => {})
    .once('line', line.resolve)
  socket.on('error', () => {})
  return resultIn(await line.promise.finally(() => socket.destroy()))
}

export async function overCli(
  command: string[],
  env: Record<string, string>,
  { argv, waitMs = 0, printsText }: Request,
  machine?: string,
): Promise<unknown> {
  const { status, stdout, stderr, notStarted } = await run([...command, ...argv], {
    env,
    timeoutMs: waitMs + GRACE_MS * (machine ? 2 : 1),
  })
  if (notStarted === 'ENAMETOOLONG' || notStarted === 'E2BIG') fail('command-too-long')
  if (notStarted) fail(notStarted === 'ENOENT' ? 'herdr-missing' : 'herdr-refused', { detail: stderr })
  const text = String(stdout)
  if (status === 0) return printsText ? text : text.trim() === '' ? {} : resultIn(text)
  const { error } = fields(parseJson(stderr.trim().split('\n').at(-1)!))
  if (error !== undefined) throw new HerdrError(error)
  fail(status === 2 ? 'herdr-refused' : 'herdr-garbled', { detail: stderr.trim() || argv.slice(0, 2).join(' ') })
}
