import { useEffect } from 'react'
import { create } from 'zustand'
import type { Freshness } from '#shared/calls/declare.ts'
import { api } from './api.ts'

/** Goes up when a thread has been started again, and has forgotten who subscribed. */
const useRestarts = create(() => 0)

const held = new Map<string, { holders: number; stop: AbortController }>()

export function subscribeAgain(): void {
  useRestarts.setState((count) => count + 1)
}

/** Every row on screen needs the same subscription, so they share one. */
export function useSubscription(method: Freshness<unknown>['needs'], subject: unknown): void {
  const restarts = useRestarts()
  useEffect(() => {
    if (method === undefined || typeof subject !== 'string') return undefined
    const name = `${restarts} ${method} ${subject}`
    const shared = held.get(name) ?? { holders: 0, stop: new AbortController() }
    held.set(name, shared)
    // It fails only with its thread, and is then made again.
    if (shared.holders++ === 0) api[method](subject, shared.stop.signal).catch(() => {})
    return () => {
      if (--shared.holders > 0) return
      held.delete(name)
      shared.stop.abort()
    }
  }, [method, subject, restarts])
}
