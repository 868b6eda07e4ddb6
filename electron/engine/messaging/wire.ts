import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { AppError, fail, problem, type Reason } from '#shared/errors.ts'
import { head } from '#shared/text.ts'
import { parseJson } from '../json.ts'

const CALL_TIMEOUT_MS = 30_000
const REASON_CHARS = 500

const ENVELOPE = z.object({
  result: z.discriminatedUnion('ok', [
    z.object({ ok: z.literal(true), value: z.unknown().optional() }),
    z.object({ ok: z.literal(false), error: z.object({ code: z.string(), message: z.string().default('') }) }),
  ]),
})

/** DSH's codes, without the prefix that the slash protocol gives them. Any other is a plain rejection. */
const REFUSALS = new Map<string, Reason>([
  ['session-not-found', 'not-found'],
  ['not-found', 'not-found'],
  ['agent-busy', 'not-messageable'],
  ['model-unavailable', 'no-model'],
  ['writer-held', 'writer-held'],
  ['fork-unavailable', 'no-fork'],
  ['attachment-invalid', 'image-refused'],
  ['queue-item-not-found', 'not-parked'],
])

export function refusalOf(code: string): Reason {
  return REFUSALS.get(code.replace(/^session\//, '')) ?? 'rejected'
}

/** After these, no byte of the request has left. */
const NEVER_CONNECTED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|CONNECT_TIMEOUT|bad port/

/** HTTP and WebSocket to one origin. Redirects are not followed, so the cookie can go nowhere else. */
export class Wire {
  readonly origin: string
  cookie: string | undefined

  constructor(origin: string) {
    this.origin = origin
  }

  async request(
    path: string,
    body?: unknown,
    signal = AbortSignal.timeout(CALL_TIMEOUT_MS),
  ): Promise<{ status: number; headers: Headers; json: unknown }> {
    const sending = body === undefined ? {} : { method: 'POST', body: JSON.stringify(body) }
    try {
      const response = await fetch(this.origin + path, {
        ...sending,
        headers: { 'content-type': 'application/json', ...this.#cookieHeader },
        redirect: 'manual',
        signal,
      })
      return { status: response.status, headers: response.headers, json: parseJson(await response.text()) }
    } catch (error) {
      const cause = (error as { cause?: { code?: string; message?: string } }).cause
      fail(NEVER_CONNECTED.test(`${cause?.code} ${cause?.message}`) ? 'dsh-unreachable' : 'dsh-no-reply', {
        name: this.origin,
      })
    }
  }

  /** A call that changes nothing. The dotted protocol answers it, and the slash protocol asks for a sign-in. */
  async probe(timeoutMs: number, ...signals: AbortSignal[]): Promise<{ status: number; json: unknown }> {
    const timeout = AbortSignal.timeout(timeoutMs)
    const body = { type: 'client-request', rpcId: 'probe', method: 'host.describe', payload: {} }
    return this.request('/api/host.describe', body, AbortSignal.any([timeout, ...signals])).catch(() =>
      fail(timeout.aborted ? 'dsh-stalled' : 'dsh-unreachable', { name: this.origin }),
    )
  }

  async post<T>(path: string, body: unknown, schema: z.ZodType<T>, timeoutMs = CALL_TIMEOUT_MS): Promise<T> {
    const { status, json } = await this.request(path, body, AbortSignal.timeout(timeoutMs))
    if (status === 401 || status === 403)
      fail(status === 401 ? 'dsh-signed-out' : 'dsh-forbidden', { name: this.origin })
    if (status !== 200) fail('dsh-unknown-reply', { name: this.origin, detail: `status ${status} from ${path}` })
    return this.parse(path, json, schema)
  }

  /** Both protocols use this envelope. A refusal has status 200 too. */
  async call<T>(
    method: string,
    payload: object,
    schema: z.ZodType<T>,
    options: { rpcId?: string; about?: string; timeoutMs?: number } = {},
  ): Promise<T> {
    const request = { type: 'client-request', rpcId: options.rpcId ?? randomUUID(), method, payload }
    const { result } = await this.post(`/api/${method}`, request, ENVELOPE, options.timeoutMs)
    if (result.ok) return this.parse(method, result.value, schema)
    const { code, message } = result.error
    const reason = refusalOf(code)
    const detail = head(message, REASON_CHARS)
    // DSH's own code is worth showing only where we have no words for it.
    fail(reason, { name: options.about, detail: reason === 'rejected' ? `${detail} (${code})` : detail })
  }

  parse<T>(what: string, value: unknown, schema: z.ZodType<T>): T {
    const parsed = schema.safeParse(value)
    if (parsed.success) return parsed.data
    const { path, message } = parsed.error.issues[0]!
    fail('dsh-unknown-reply', { name: this.origin, detail: `${[what, ...path].map(String).join(' › ')}: ${message}` })
  }

  /** Resolves once it is open. `onEnd` is called when it closes, and with what `onFrame` threw. */
  open(
    path: string,
    signal: AbortSignal,
    onFrame: (frame: unknown) => void,
    onEnd: (error?: unknown) => void,
  ): Promise<WebSocket> {
    const socket = new WebSocket(this.origin.replace(/^http/, 'ws') + path, { headers: this.#cookieHeader })
    const opened = Promise.withResolvers<WebSocket>()
    const timer = setTimeout(() => socket.close(), CALL_TIMEOUT_MS)
    const close = (): void => {
      socket.close()
      // A DSH that hangs never answers the closing.
      onEnd()
    }
    signal.addEventListener('abort', close, { once: true })
    socket.addEventListener('open', () => {
      clearTimeout(timer)
      opened.resolve(socket)
    })
    socket.addEventListener('close', () => {
      clearTimeout(timer)
      opened.reject(new AppError(problem('dsh-unreachable', { name: this.origin })))
      onEnd()
    })
    socket.addEventListener('message', ({ data }) => {
      try {
        if (!signal.aborted) onFrame(parseJson(String(data)))
      } catch (error) {
        onEnd(error)
      }
    })
    return opened.promise
  }

  get #cookieHeader(): Record<string, string> {
    return this.cookie === undefined ? {} : { cookie: this.cookie }
  }
}
