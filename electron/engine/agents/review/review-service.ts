import { setTimeout } from 'node:timers/promises'
import type { Served } from '#shared/api.ts'
import type { ReviewApi } from '#shared/calls/review.ts'
import { message } from '../actions.ts'
import { changedSince } from '../changes/since.ts'
import type { Fleet } from '../fleet.ts'
import { beginReview, reviewChanges, reviewedText } from './changes.ts'
import { Comments } from './comments.ts'

/** A look is followed by a rest, so that watching a large repository, or one on another machine, stays cheap. */
const REST = { factor: 4, mostMs: 20_000 }

export function serveReview(fleet: Fleet): Served<ReviewApi> {
  const comments = new Comments(fleet)
  let last = { snapshot: '', restsUntil: 0 }

  async function changedSinceReview(id: string, snapshot: string): Promise<number> {
    if (last.snapshot === snapshot) await setTimeout(Math.max(0, last.restsUntil - performance.now()))
    const startedAt = performance.now()
    const task = await fleet.task(id)
    const machine = fleet.machine(task.machine)
    // A worktree that has been removed is no change to its work.
    const hasFolder = task.snapshots && (await machine.realFolder(task.snapshots.root)) !== undefined
    const changed = hasFolder ? await changedSince(machine, task, snapshot) : []
    const now = performance.now()
    last = { snapshot, restsUntil: now + Math.min(REST.mostMs, REST.factor * (now - startedAt)) }
    return changed.length
  }

  return {
    beginReview: async (id) => beginReview(fleet, await fleet.task(id)),
    reviewChanges: async (id, state, scope) => reviewChanges(fleet, await fleet.task(id), state, scope),
    changedSinceReview,
    reviewedText: async (id, blob) => reviewedText(fleet, await fleet.task(id), blob),
    reviewComments: (id) => comments.of(id),
    saveComment: (id, comment) => comments.save(id, comment),
    sendReview: (id, { goAhead, ...review }) =>
      comments.send(id, review, async (text) => {
        const sent = await message(fleet, await fleet.task(id), { text, kind: 'NOTE' }, { staysQueued: true, goAhead })
        return sent.receipt
      }),
  }
}
