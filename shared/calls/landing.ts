import { z } from 'zod'
import type { Problem } from '../errors.ts'
import type { Landed, LandingPlan, LandingRequest, Leftover } from '../landing.ts'
import { action, AS_ASKED, flag, query, signal, text, type ApiOf } from './declare.ts'

const snapshot = z.hex().min(1)
const request = z.object({
  reviewed: snapshot.optional(),
  stamp: text,
  squash: flag.optional(),
  message: text.optional(),
  acceptHooks: flag.optional(),
})

/** Landing a task's work, and clearing its attempts away. A task is named by its id. */
export const LANDING_CALLS = {
  /** For the snapshot that was reviewed. It fails with whatever would stop the landing. */
  landingPlan: query<(id: string, reviewed: string) => LandingPlan>([text, snapshot], AS_ASKED),
  /** The signal stops a hook, and nothing is then landed. */
  land: action<(id: string, request: LandingRequest, signal: AbortSignal) => Landed>([text, request, signal]),
  /** Null while its landing can be undone. Nothing tells us when the user commits or pushes. */
  whyNoUndo: query<(id: string) => Problem | null>([text], { on: ['agents-changed'], everyMs: () => 5000 }),
  undoLanding: action<(id: string) => Landed>([text]),
  /** After a landing was cut short: it is put on record if the branch has it, and else its files are put back. */
  mendLanding: action<(id: string) => void>([text]),
  /** Of the task, and of the attempts that were started with it. */
  leftovers: query<(id: string) => Leftover[]>([text], AS_ASKED),
  /** Closes one task, and removes its worktree and its branch. `discardWork` is the stamp of the loss that was shown. */
  clearAway: action<(id: string, options: { force?: boolean; discardWork?: string }) => string[]>([
    text,
    z.object({ force: flag.optional(), discardWork: text.optional() }),
  ]),
}

export type LandingApi = ApiOf<typeof LANDING_CALLS>
