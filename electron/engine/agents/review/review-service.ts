import type { Served } from '#shared/api.ts'
import type { ReviewApi } from '#shared/calls/review.ts'
import { message } from '../actions.ts'
import { changedSince } from '../changes/since.ts'
import type { Fleet } from '../fleet.ts'
import { beginReview, reviewChanges, reviewedText } from './changes.ts'
import { Comments } from './comments.ts'

export function serveReview(fleet: Fleet): Served<ReviewApi> {
  const comments = new Comments(fleet)
  return {
    beginReview: async (id) => beginReview(fleet, await fleet.task(id)),
    reviewChanges: async (id, state, scope) => reviewChanges(fleet, await fleet.task(id), state, scope),
    async changedSinceReview(id, snapshot) {
      const task = await fleet.task(id)
      const machine = fleet.machine(task.machine)
      // A worktree that has been removed is no change to its work.
      const hasFolder = task.snapshots && (await machine.realFolder(task.snapshots.root)) !== undefined
      return hasFolder ? (await changedSince(machine, task, snapshot)).length : 0
    },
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
