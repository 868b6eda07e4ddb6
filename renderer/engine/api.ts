import type { Api, Bridge, Remote, Reply } from '#shared/api.ts'
import { AppError } from '#shared/errors.ts'

export const bridge = (window as unknown as { companion: Bridge }).companion

/** The engine and the host, as functions that throw an `AppError` when they fail. */
export const api = new Proxy({} as Remote<Api>, {
  get:
    (_target, method: keyof Api) =>
    async (...args: unknown[]) => {
      const reply = JSON.parse(await bridge.call(method, args)) as Reply
      if ('problem' in reply) throw new AppError(reply.problem)
      return reply.value
    },
})
