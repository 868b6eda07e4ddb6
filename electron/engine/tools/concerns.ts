import { messageOfConcern } from '#shared/concern-words.ts'
import { isStanding, type Concern, type ConcernKind } from '#shared/concerns.ts'
import { concerns as WORDS } from '#shared/locales/en/concerns.ts'
import type { Fleet } from '../agents/fleet.ts'
import type { Task } from '../agents/task.ts'
import { transcriptOf } from '../agents/transcripts.ts'
import { dismissedIn } from '../library/dismissals.ts'
import { Log } from '../log/log.ts'
import type { Places } from '../places.ts'
import { maskExcerpt } from '../secrets/mask.ts'
import { sourcesOfRow } from '../share/sources.ts'
import { evidenceOf } from '../views/concerns/evidence.ts'
import { judge } from '../views/concerns/judge.ts'

/** What an agent is told of the concerns about another's work. */

export interface ToldConcern {
  kind: ConcernKind
  turn: number | undefined
  message: string
}

const TOLD = 10

/** Its texts are cut, so they are masked with the help of the whole. */
function masked(log: Log, concern: Concern): Concern {
  const mask = (text: string, rowId: number): string => maskExcerpt(text, sourcesOfRow(log, log.session.rows[rowId]!))
  const proofs = concern.proofs.map(({ text, line, ...proof }) => ({
    ...proof,
    text: mask(text, proof.rowId),
    line: line && mask(line, proof.rowId),
  }))
  return { ...concern, proofs, ...('quote' in concern && { quote: mask(concern.quote, concern.rowId) }) }
}

/** The latest that stand, from one log alone. A broken cache is no doubt about the result, so it is left out. */
export function concernsToTell(log: Log, { data }: Places): ToldConcern[] {
  const dismissed = dismissedIn(data)
  return judge(evidenceOf(log))
    .concerns.filter((concern) => isStanding(concern) && !dismissed.has(concern.id) && concern.kind !== 'cache-break')
    .slice(-TOLD)
    .map((concern) => ({
      kind: concern.kind,
      turn: concern.turn,
      message: messageOfConcern(masked(log, concern), WORDS),
    }))
}

/** Undefined where there is no transcript to tell from. */
export async function taskConcerns(fleet: Fleet, task: Task, places: Places): Promise<ToldConcern[] | undefined> {
  let log: Log | undefined
  try {
    log = await Log.open({ path: await transcriptOf(fleet, task) })
    await log.read({ settled: false, background: true })
    return concernsToTell(log, places)
  } catch {
    return undefined
  } finally {
    log?.close()
  }
}
