import { problem, type Problem } from '#shared/errors.ts'
import { head } from '#shared/text.ts'
import type { Host } from './host.ts'
import type { MessengerParts } from './messenger.ts'
import type { Standing } from './session-logs.ts'

/** A side thread is a fork that shares its parent's folder, and must never change anything there. */

const BOUNDARY = 'Side conversation boundary.'
const QUOTED_CHARS = 4000

/** Its title can be changed, or lost with a DSH that is killed, so our own record of it counts too. */
export function isSideThread(
  { store }: Pick<MessengerParts, 'store'>,
  sessionId: string,
  standing: Standing | undefined,
): boolean {
  return (
    standing?.isSideThread === true ||
    store.beginnings.planOf(sessionId)?.isSideThread === true ||
    store.hasWrapped(sessionId, BOUNDARY)
  )
}

/** Known from the parent's log, so that the user need not write a question to find out. */
export function asideRefusal({ protocol }: Host, parent: Standing | undefined): Problem | undefined {
  const canCut = protocol.extras && parent?.openTurn?.cutSeq !== undefined
  return !parent || parent.hasFinishedTurn || canCut ? undefined : problem('no-fork')
}

/** A fork thinks that it is its parent. `missing` is what the parent's open turn was asked, if the fork lacks that turn. */
export function boundaryNote(missing: string[]): string {
  const note =
    `${BOUNDARY} Everything above is background from another session, which goes on without you. ` +
    'Do not continue its work, and change nothing. Only answer the question below.'
  if (missing.length === 0) return note
  const asked = missing.join('\n')
  const quoted = asked.length > QUOTED_CHARS ? `${head(asked, QUOTED_CHARS)}…[cut]` : asked
  return `${note}\nThat session is in the middle of this request:\n${quoted.replace(/^/gm, '> ')}`
}
