import { QueryClient, skipToken, useQuery, type UseQueryOptions, type UseQueryResult } from '@tanstack/react-query'
import { CALLS, type Api, type Query } from '#shared/api.ts'
import { signal as SIGNAL, type Freshness } from '#shared/calls/declare.ts'
import { toProblem } from '#shared/errors.ts'
import type { AppEvent } from '#shared/events.ts'
import { api } from './api.ts'
import { subscribeAgain, useSubscription } from './subscriptions.ts'

const KEPT_MS = 2000

/** Each query declares what outdates it, so an answer is good until then. */
const queries = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: Infinity,
      gcTime: KEPT_MS,
      networkMode: 'always',
      // A call that went down with its thread is asked again, and the screen stays as it was.
      retry: (failures, error) => failures < 3 && toProblem(error).code === 'ENGINE_STOPPED',
      retryDelay: 300,
    },
  },
})
queries.mount()

type Answer<M extends Query> = ReturnType<Api[M]>
/** A query that takes a signal is given one that is aborted when nothing shows it any more. */
type Args<M extends Query> = Parameters<Api[M]> extends [...infer Rest, AbortSignal] ? Rest : Parameters<Api[M]>

function freshnessOf(method: unknown): Freshness<unknown> | undefined {
  return Object.hasOwn(CALLS, method as string) ? (CALLS[method as Query].freshness as Freshness<unknown>) : undefined
}

function ask<M extends Query>(method: M, args: Args<M>, context: { signal: AbortSignal }): Promise<Answer<M>> {
  const all = CALLS[method].checks.at(-1) === SIGNAL ? [...args, context.signal] : args
  return Reflect.apply(api[method], api, all) as Promise<Answer<M>>
}

/** Shows what `options` ask for with the first argument `subject`, and keeps it as fresh as `method` is declared to be. */
export function useFresh<T>(method: Query, subject: unknown, options: UseQueryOptions<T>): UseQueryResult<T> {
  const { on, needs, everyMs } = freshnessOf(method)!
  useSubscription(needs, subject)
  return useQuery<T>(
    {
      ...options,
      gcTime: on.length > 0 ? KEPT_MS : 0,
      refetchInterval: everyMs && (({ state }) => everyMs(state.data)),
      refetchIntervalInBackground: true,
    },
    queries,
  )
}

/**
 * The answer to a query, kept current. While the answer to new arguments is on its way, the last one stays, unless
 * it was about another session. Without arguments, nothing is asked.
 */
export function useCall<M extends Query>(method: M, args: Args<M> | undefined): UseQueryResult<Answer<M>> {
  const subject: unknown = args?.[0]
  return useFresh<Answer<M>>(method, subject, {
    queryKey: [method, ...(args ?? [])],
    queryFn: args ? (context) => ask(method, args, context) : skipToken,
    placeholderData: (previous, query) => {
      const isSame = freshnessOf(method)!.isSearch || typeof subject !== 'string' || query?.queryKey[1] === subject
      return (args && isSame ? previous : undefined) as never
    },
  })
}

/** Asks now for what a component is about to show. */
export function fetchCall<M extends Query>(method: M, args: Args<M>): Promise<Answer<M>> {
  return queries.fetchQuery({ queryKey: [method, ...args], queryFn: (context) => ask(method, args, context) })
}

/** Asks again for every answer that an event has outdated. */
export function outdate(event: AppEvent): void {
  const isRestart = event.kind === 'restarted'
  if (isRestart) subscribeAgain()
  for (const { queryKey, queryHash } of queries.getQueryCache().getAll()) {
    const { on, delayMs } = freshnessOf(queryKey[0]) ?? {}
    const isMeant = on?.includes(event.kind) && (!('key' in event) || event.key === queryKey[1])
    if (isMeant && delayMs) setTimeout(askAgain, delayMs, queryHash)
    else if (isMeant || (on && isRestart)) askAgain(queryHash)
  }
}

/** For when the user asks for a new look. */
export function refresh(...methods: Query[]): void {
  for (const { queryKey, queryHash } of queries.getQueryCache().getAll())
    if (methods.includes(queryKey[0] as Query)) askAgain(queryHash)
}

/** For an action that must not end before the views show its effect. */
export function refetch(method: Query): Promise<void> {
  return queries.refetchQueries({ queryKey: [method] })
}

const waiting = new Set<string>()

/** A call in flight is left to finish first: cancelling it would starve a slow one under steady changes. */
function askAgain(queryHash: string): void {
  const query = queries.getQueryCache().get(queryHash)
  if (!query || waiting.has(queryHash)) return
  const again = (): void => {
    waiting.delete(queryHash)
    // An old answer that nobody is showing must not flash up when it is wanted again.
    if (query.getObserversCount() === 0) queries.getQueryCache().remove(query)
    else void queries.invalidateQueries({ queryKey: query.queryKey, exact: true })
  }
  waiting.add(queryHash)
  if (query.state.fetchStatus === 'fetching' && query.promise) query.promise.then(again, again)
  else again()
}
