import { z } from 'zod'
import type { AppEvent } from '../events.ts'

/**
 * How the window's calls are declared. Each states its signature, the checks of its arguments (the window is the least
 * trusted part of the app) and, for a query, what outdates its answer. The rest is derived from that.
 */

type Signature = (...args: never[]) => unknown
/** `undefined` is left out, since a cache takes it for "no answer yet". */
type Answering = (...args: never[]) => NonNullable<unknown> | null
type Checks<Args> = { [Index in keyof Args]: z.ZodType<Args[Index]> }

export interface Freshness<Answer = never> {
  /** The events that outdate it. One with a `key` does so only if that is the call's first argument. */
  on: AppEvent['kind'][]
  /** The subscription, to that same argument, without which those events do not come. */
  needs?: 'openSession' | 'followAnswers'
  /** It is asked for again this long after the event, so that cheaper answers come first. */
  delayMs?: number
  /** For what changes with no event: how often it is asked for again while it shows. */
  everyMs?: (answer: Answer | undefined) => number | false
  /** Its first argument is a search, so the answer to the last one may show until the next is there. */
  isSearch?: boolean
}

/** For an answer that never changes, or that is meant to stay as the user first saw it. Each showing asks afresh. */
export const AS_ASKED: Freshness<unknown> = { on: [] }

export interface Declaration<F extends Signature = Signature, Kind = 'query' | 'action' | 'subscription'> {
  kind: Kind
  checks: z.ZodType[]
  freshness?: Freshness
  /** Only a type. */
  signature?: F
}

/** Reads something, which a view can show with `useCall`. */
export function query<F extends Answering>(
  checks: Checks<Parameters<F>>,
  freshness: Freshness<ReturnType<F>>,
): Declaration<F, 'query'> {
  return { kind: 'query', checks, freshness }
}

/** Does something, or reads something once. It cannot be shown with `useCall`. */
export function action<F extends Signature>(checks: Checks<Parameters<F>>): Declaration<F, 'action'> {
  return { kind: 'action', checks }
}

/** Keeps something going after it has returned, until its signal is aborted or its window is gone. */
export function subscription<F extends Signature>(checks: Checks<Parameters<F>>): Declaration<F, 'subscription'> {
  return { kind: 'subscription', checks }
}

export type ApiOf<Calls> = { [M in keyof Calls]: Calls[M] extends { signature?: infer F } ? NonNullable<F> : never }

export const text = z.string().max(32_768)
/** A text with a limit of its own, which is checked later so that the refusal can name its length. */
export const body = z.string()
export const flag = z.boolean()
export const index = z.int().nonnegative()
export const count = index.max(1000)
/** As a call's last argument, it lets the caller end the call. */
export const signal = z.instanceof(AbortSignal)
