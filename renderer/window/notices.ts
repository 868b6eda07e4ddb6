import { create } from 'zustand'
import { toProblem, type Problem } from '#shared/errors.ts'

/** `leftMs` is how much longer it is shown. Without it, it stays for as long as it is true. */
export type Notice = { id: number; leftMs?: number } & ({ text: string } | { problem: Problem })

const SHOWN_MS = { news: 6000, problem: 20_000 }
const KEPT = 4

export const useNotices = create<{ notices: Notice[] }>(() => ({ notices: [] }))

let lastId = 0

function keep(test: (notice: Notice) => boolean): void {
  useNotices.setState(({ notices }) => ({ notices: notices.filter(test) }))
}

function textOf(notice: Notice): string {
  return 'problem' in notice ? notice.problem.message : notice.text
}

/** Saying a thing again begins its time anew. */
function add(notice: Notice): void {
  const said = useNotices.getState().notices.find((other) => textOf(other) === textOf(notice))
  if (said && said.leftMs === undefined) return
  keep((other) => other !== said)
  useNotices.setState(({ notices }) => ({ notices: [...notices, notice].slice(-KEPT) }))
}

export function dismiss(id: number): void {
  keep((notice) => notice.id !== id)
}

/** Takes away the problems that have stopped being true. */
export function withdraw(isOver: (problem: Problem) => boolean): void {
  keep((notice) => !('problem' in notice && isOver(notice.problem)))
}

/** Lets time pass for the notices. A problem's time counts only while the user can be taken to see it. */
export function age(elapsedMs: number, isSeen: boolean): void {
  const older = (notice: Notice): Notice =>
    notice.leftMs === undefined || ('problem' in notice && !isSeen)
      ? notice
      : { ...notice, leftMs: notice.leftMs - elapsedMs }
  useNotices.setState(({ notices }) => ({ notices: notices.map(older).filter(({ leftMs = 1 }) => leftMs > 0) }))
}

export function tell(text: string): void {
  add({ id: ++lastId, text, leftMs: SHOWN_MS.news })
}

/** For something that failed. */
export function warn(problem: Problem): void {
  add({ id: ++lastId, problem, leftMs: SHOWN_MS.problem })
}

/** For a problem that lasts. Returns what takes it away. */
export function warnForNow(problem: Problem): () => void {
  const id = ++lastId
  add({ id, problem })
  return () => dismiss(id)
}

/** Runs what the user asked for, and says so if it fails. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error: unknown) => warn(toProblem(error)))
}
