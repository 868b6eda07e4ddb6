import { z } from 'zod'
import type { LineComment, ReviewChanges, ReviewComments, ReviewScope, ReviewState } from '../review.ts'
import { action, AS_ASKED, body, flag, index, query, text, type ApiOf } from './declare.ts'

export const objectId = z.string().regex(/^[0-9a-f]{4,64}$/)
export const lineComment = z.object({
  id: text,
  path: text,
  side: z.enum(['old', 'new']),
  line: index,
  quote: text,
  text: body,
})
const state = z.object({ snapshot: objectId.optional(), isWhole: flag, rounds: index })
const scope = z.union([z.literal('all'), z.object({ since: objectId }), z.object({ round: index })])

/** The review of a task, which is named by its id. */
export const REVIEW_CALLS = {
  /** Takes a snapshot of its files as they are now. */
  beginReview: action<(id: string) => ReviewState>([text]),
  /** Null for a task that has not begun, or is in no repository. */
  reviewChanges: query<(id: string, state: ReviewState, scope: ReviewScope) => ReviewChanges | null>(
    [text, state, scope],
    AS_ASKED,
  ),
  /** How many files differ from a snapshot now. Nothing tells us when one is edited. */
  changedSinceReview: query<(id: string, snapshot: string) => number>([text, objectId], {
    on: ['agents-changed'],
    everyMs: () => 4000,
  }),
  /** A version of a file, by the id that its patch gives it. */
  reviewedText: action<(id: string, blob: string) => string>([text, objectId]),
  reviewComments: query<(id: string) => ReviewComments>([text], AS_ASKED),
  /** Stores a draft. One without a text is removed. */
  saveComment: action<(id: string, comment: LineComment) => void>([text, lineComment]),
  /** Sends all the drafts, after a note, as one follow-up. `snapshot` is the state that was reviewed. */
  sendReview: action<(id: string, review: { note: string; snapshot?: string; goAhead: boolean }) => void>([
    text,
    z.object({ note: body, snapshot: objectId.optional(), goAhead: flag }),
  ]),
}

export type ReviewApi = ApiOf<typeof REVIEW_CALLS>
