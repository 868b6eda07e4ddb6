import { CALLS, type Api, type Bridge, type Remote, type Reply } from '#shared/api.ts'
import { AppError } from '#shared/errors.ts'
import { SentSignals } from '#shared/signals.ts'

export const bridge = (window as unknown as { companion: Bridge }).companion

const signals = new SentSignals((signalId) => bridge.abort(signalId))

async function call(method: keyof Api, args: unknown[]): Promise<unknown> {
  // Only a subscription's signal outlives the reply.
  const replied = new AbortController()
  const bounded = args.map((argument) =>
    argument instanceof AbortSignal && CALLS[method].kind !== 'subscription'
      ? AbortSignal.any([argument, replied.signal])
      : argument,
  )
  const reply = JSON.parse(await bridge.call(method, signals.pack(bounded)).finally(() => replied.abort())) as Reply
  if ('problem' in reply) throw new AppError(reply.problem)
  return reply.value
}

/** The engine and the host, as functions that throw an `AppError` when they fail. */
export const api = Object.fromEntries(
  Object.keys(CALLS).map((method) => [method, (...args: unknown[]) => call(method as keyof Api, args)]),
) as Remote<Api>
