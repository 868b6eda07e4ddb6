import { create } from 'zustand'
import { toProblem, type Problem } from '#shared/errors.ts'

export type Notice = { id: number } & ({ text: string } | { problem: Problem })

const SHOWN_MS = 6000
const KEPT = 4

export const useNotices = create<{ notices: Notice[] }>(() => ({ notices: [] }))

let lastId = 0

function add(notice: Notice): void {
  useNotices.setState(({ notices }) => ({ notices: [...notices, notice].slice(-KEPT) }))
}

export function dismiss(id: number): void {
  useNotices.setState(({ notices }) => ({ notices: notices.filter((notice) => notice.id !== id) }))
}

/** News that goes away by itself. */
export function tell(text: string): void {
  const id = ++lastId
  add({ id, text })
  setTimeout(() => dismiss(id), SHOWN_MS)
}

/** A problem stays until the user dismisses it. */
export function warn(problem: Problem): void {
  add({ id: ++lastId, problem })
}

/** For a problem that can stop being true. Returns what takes it away. */
export function warnForNow(problem: Problem): () => void {
  warn(problem)
  const id = lastId
  return () => dismiss(id)
}

/** Runs what the user asked for, and says so if it fails. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error: unknown) => warn(toProblem(error)))
}
