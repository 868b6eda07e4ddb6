import { QueryClient, skipToken, useQuery, type UseQueryResult } from '@tanstack/react-query'
import type { Api } from '#shared/api.ts'
import { toProblem } from '#shared/errors.ts'
import { api } from './api.ts'

/** The engine says when something has changed, so an answer is good until then. */
export const queries = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: Infinity,
      gcTime: 2000,
      networkMode: 'always',
      // A call that went down with its thread is asked again, and the screen stays as it was.
      retry: (failures, error) => failures < 3 && toProblem(error).code === 'ENGINE_STOPPED',
      retryDelay: 300,
    },
  },
})

type Answer<M extends keyof Api> = ReturnType<Api[M]>

function ask<M extends keyof Api>(method: M, args: Parameters<Api[M]>): Promise<Answer<M>> {
  return Reflect.apply(api[method], api, args) as Promise<Answer<M>>
}

/** Asks now for what a component is about to show. */
export function fetchCall<M extends keyof Api>(method: M, args: Parameters<Api[M]>): Promise<Answer<M>> {
  return queries.fetchQuery({ queryKey: [method, ...args], queryFn: () => ask(method, args) })
}

/**
 * The answer to a call, kept current. While the answer to new arguments is on its way, the last one stays, unless
 * it was about another session. Without arguments, nothing is asked.
 */
export function useCall<M extends keyof Api>(
  method: M,
  args: Parameters<Api[M]> | undefined,
): UseQueryResult<Answer<M>> {
  return useQuery<Answer<M>>({
    queryKey: [method, ...(args ?? [])],
    queryFn: args ? () => ask(method, args) : skipToken,
    placeholderData: (previous, query) => {
      const isSameSubject =
        method === 'search' ||
        method === 'recipients' ||
        typeof args?.[0] !== 'string' ||
        query?.queryKey[1] === args[0]
      return (args && isSameSubject ? previous : undefined) as never
    },
  })
}

const waiting = new Set<string>()

/** Asks again. A call in flight is left to finish first: cancelling it would starve a slow one under steady changes. */
export function refresh(isStale: (method: keyof Api, subject: unknown) => boolean): void {
  for (const query of queries.getQueryCache().getAll()) {
    const { queryKey, queryHash } = query
    if (!isStale(queryKey[0] as keyof Api, queryKey[1]) || waiting.has(queryHash)) continue
    const again = (): void => {
      waiting.delete(queryHash)
      // An old answer that nobody is showing must not flash up when it is wanted again.
      if (query.getObserversCount() === 0) queries.getQueryCache().remove(query)
      else void queries.invalidateQueries({ queryKey, exact: true })
    }
    waiting.add(queryHash)
    if (query.state.fetchStatus === 'fetching' && query.promise) query.promise.then(again, again)
    else again()
  }
}
