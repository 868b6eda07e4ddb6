import { fields, items, type Json } from '../../json.ts'

/** The ids of the messages that wait in a session's two queues. DSH replays them on loading it. */
export type Queues = Record<'next-turn' | 'next-step', unknown[]>

export function newQueues(): Queues {
  return { 'next-turn': [], 'next-step': [] }
}

/** Carries out an `agent/inbox/spliced` that has the right fields, unless it is impossible. */
export function splice(queues: Queues, data: Json): boolean {
  const { target, start, removedCount = 0 } = data as { target: keyof Queues; start: number; removedCount?: number }
  if (start < 0 || removedCount < 0 || start + removedCount > queues[target].length) return false
  const ids = items(data.inserted).map((message) => fields(message).id)
  const after = {
    ...queues,
    [target]: [...queues[target].slice(0, start), ...ids, ...queues[target].slice(start + removedCount)],
  }
  const all = Object.values(after).flat()
  if (ids.length > 0 && new Set(all).size < all.length) return false
  Object.assign(queues, after)
  return true
}
