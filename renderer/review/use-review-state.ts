import { useEffect, useState } from 'react'
import type { ReviewState } from '#shared/review.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'

interface Reviewing {
  state?: ReviewState
  error?: unknown
  /** How many files are no longer as in `state`. */
  changedFiles: number
  /** Moves on to the files as they are now. */
  renew: () => void
}

/** The state of a task's files when its review was opened. It never changes unasked, since it is what gets landed. */
export function useReviewState(id: string): Reviewing {
  const [found, setFound] = useState<Pick<Reviewing, 'state' | 'error'>>({})
  const [asked, setAsked] = useState(0)
  useEffect(() => {
    const stop = new AbortController()
    api.beginReview(id).then(
      (state) => stop.signal.aborted || setFound({ state }),
      (error: unknown) => stop.signal.aborted || setFound({ error }),
    )
    return () => stop.abort()
  }, [id, asked])
  const snapshot = found.state?.snapshot
  const { data = 0, isPlaceholderData } = useCall(
    'changedSinceReview',
    snapshot === undefined ? undefined : [id, snapshot],
  )
  return { ...found, changedFiles: isPlaceholderData ? 0 : data, renew: () => setAsked(asked + 1) }
}
