import { skipToken } from '@tanstack/react-query'
import { useCallback, useState } from 'react'
import type { Api } from '#shared/api.ts'
import type { Page } from '#shared/library.ts'
import { api } from './api.ts'
import { useFresh } from './queries.ts'

const STEP = 32

type Paged = 'ledger' | 'conversation' | 'list' | 'table'
type Leading<M extends Paged> = Parameters<Api[M]> extends [...infer Rest, number, number] ? Rest : never
type Item<M extends Paged> = ReturnType<Api[M]>['items'][number]

/** The part of a long list that is on screen. */
export interface ListWindow<T> extends Page<T> {
  start: number
  /** Tells it which indexes are wanted. */
  onRange?: (first: number, last: number) => void
}

/** Without arguments, nothing is asked. */
export function useWindow<M extends Paged>(
  method: M,
  args: Leading<M> | undefined,
): ListWindow<Item<M>> & { isLoaded: boolean; isOutdated: boolean; error: Error | null } {
  const [{ start, count }, setRange] = useState({ start: 0, count: 2 * STEP })
  const { data, error, isPlaceholderData } = useFresh(method, args?.[0], {
    queryKey: [method, ...(args ?? []), start, count],
    queryFn: args
      ? async () => ({ start, ...((await Reflect.apply(api[method], api, [...args, start, count])) as Page<Item<M>>) })
      : skipToken,
    placeholderData: (previous) => previous,
  })
  const onRange = useCallback((first: number, last: number) => {
    const from = Math.max(0, Math.floor(first / STEP - 0.5) * STEP)
    const wanted = Math.ceil((last - from) / STEP + 0.5) * STEP
    setRange((held) => (held.start === from && held.count >= wanted ? held : { start: from, count: wanted }))
  }, [])
  return { ...(data ?? NOTHING), onRange, isLoaded: data !== undefined, isOutdated: isPlaceholderData, error }
}

const NOTHING = { start: 0, total: 0, items: [] }
