import { AGENT_CALLS } from './calls/agents.ts'
import { COMPOSING_CALLS } from './calls/composing.ts'
import type { ApiOf, Declaration } from './calls/declare.ts'
import { HEALTH_CALLS } from './calls/health.ts'
import { HOST_CALLS } from './calls/host.ts'
import { INBOX_CALLS } from './calls/inbox.ts'
import { KEEPING_CALLS } from './calls/keeping.ts'
import { LANDING_CALLS } from './calls/landing.ts'
import { LIBRARY_CALLS } from './calls/library.ts'
import { MESSAGING_CALLS } from './calls/messaging.ts'
import { PLUGIN_CALLS } from './calls/plugin.ts'
import { REVIEW_CALLS } from './calls/review.ts'
import { SESSION_CALLS } from './calls/session.ts'
import { SETTINGS_CALLS } from './calls/settings.ts'
import type { Problem } from './errors.ts'
import type { AppEvent } from './events.ts'

export const ENGINE_CALLS = {
  ...SESSION_CALLS,
  ...LIBRARY_CALLS,
  ...HEALTH_CALLS,
  ...SETTINGS_CALLS,
  ...MESSAGING_CALLS,
  ...KEEPING_CALLS,
  ...COMPOSING_CALLS,
  ...AGENT_CALLS,
  ...LANDING_CALLS,
  ...REVIEW_CALLS,
  ...PLUGIN_CALLS,
  ...INBOX_CALLS,
}

/** Everything that the window can call. */
export const CALLS = { ...ENGINE_CALLS, ...HOST_CALLS }

export type EngineApi = ApiOf<typeof ENGINE_CALLS>
export type Api = ApiOf<typeof CALLS>
export type Query = { [M in keyof Api]: (typeof CALLS)[M] extends Declaration<Api[M], 'query'> ? M : never }[keyof Api]

/** An API as its caller in another thread sees it. */
export type Remote<T> = {
  [M in keyof T]: T[M] extends (...args: infer A) => infer R ? (...args: A) => Promise<Awaited<R>> : never
}

/** An API as its implementation may provide it. */
export type Served<T> = {
  [M in keyof T]: T[M] extends (...args: infer A) => infer R ? (...args: A) => R | Promise<R> : never
}

export type Reply = { value?: unknown } | { problem: Problem }

/** All that the preload script gives the page. */
export interface Bridge {
  /** Resolves to the JSON of a `Reply`. */
  call(method: keyof Api, args: unknown[]): Promise<string>
  abort(signalId: number): void
  listen(listener: (event: AppEvent) => void): void
  /** The path of a dropped file. */
  pathOf(file: unknown): string
}
