import { useState } from 'react'
import type { LineComment, ReviewComments } from '#shared/review.ts'
import { api } from '../engine/api.ts'
import { refetch, useCall } from '../engine/queries.ts'
import { attempt } from '../window/notices.ts'

export interface Comments extends ReviewComments {
  isLoading: boolean
  error: Error | null
  /** The draft whose box is open. It is a new object each time that the user asks for the box. */
  editing: { id: string } | undefined
  /** Opens the box of a draft, which may be a new one. Without one, closes the box. */
  edit: (comment?: LineComment) => void
  /** Stores a draft. One without a text is removed once its box is closed. */
  write: (comment: LineComment) => void
  send: (review: Parameters<typeof api.sendReview>[1]) => Promise<void>
}

/** A task's comments. What is typed shows at once, and is stored at each keystroke. */
export function useComments(id: string): Comments {
  const { data: stored = { drafts: [] }, isLoading, error } = useCall('reviewComments', [id])
  const [typed, setTyped] = useState<Record<string, LineComment>>({})
  const [editing, setEditing] = useState<Comments['editing']>()
  const show = (comment: LineComment): void => setTyped((others) => ({ ...others, [comment.id]: comment }))
  const all = { ...Object.fromEntries(stored.drafts.map((draft) => [draft.id, draft])), ...typed }
  return {
    ...stored,
    isLoading,
    error,
    drafts: Object.values(all).filter((draft) => draft.text.trim() !== '' || draft.id === editing?.id),
    editing,
    edit(comment) {
      if (comment) show(comment)
      setEditing(comment && { id: comment.id })
    },
    write(comment) {
      show(comment)
      attempt(api.saveComment(id, comment))
    },
    async send(review) {
      // One that could not be stored as it was typed must not be left out.
      for (const comment of Object.values(typed)) await api.saveComment(id, comment)
      await api.sendReview(id, review)
      await refetch('reviewComments')
      setTyped((now) => Object.fromEntries(Object.entries(now).filter(([key, comment]) => typed[key] !== comment)))
    },
  }
}
