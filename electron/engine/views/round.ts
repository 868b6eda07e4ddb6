import type { Row, TurnEnding } from '#shared/rows.ts'
import { textOf } from '../log/events/event.ts'
import type { Excerpt } from '../log/log.ts'
import { onBranch } from '../log/model/branches.ts'
import { bodyAt, ownText } from './texts.ts'

/** A prompt, and how things stand after it. */
export interface Round {
  /** By the clock of the agent's machine. Undefined if there is no such prompt. */
  promptedAt: number | undefined
  /** As it was sent, wrapping and all. */
  prompt: string
  /** A job or a subagent that was started since has not ended. */
  hasBackgroundWork: boolean
  /** Once the model has been asked: what it last said, and how the last turn ended, if it has. */
  final: { text: string; ending: TurnEnding | undefined; error: string | undefined } | undefined
}

/**
 * The round of the last prompt on the active branch, or of the last that `isWanted`. Without one, it is all that there
 * is. A prompt was answered well if it has a `promptedAt` and the ending is `completed`.
 */
export function lastRound(log: Excerpt, isWanted: (prompt: string) => boolean = () => true): Round {
  const { session } = log
  const sent = ({ position }: Row): string => {
    const body = bodyAt(log, position)
    return body && 'blocks' in body ? textOf(body.blocks) : ''
  }
  const isActive = onBranch(session)
  const rows = session.rows.filter(isActive)
  const prompt = rows.findLast((row) => row.kind === 'prompt' && isWanted(sent(row)))
  const hasBackgroundWork =
    (session.turns.leftWork === true && session.turns.open === undefined) ||
    rows.some((row) => row.kind === 'call' && row.outcome === 'background' && row.id > (prompt?.id ?? -1))
  const asked = { promptedAt: prompt && (prompt.time ?? 0), prompt: prompt ? sent(prompt) : '', hasBackgroundWork }

  const turn = rows.findLast((row) => row.kind === 'turn')
  // The user can go back into the middle of a turn, and so take back its end.
  const hasEnded = turn?.endSeq !== undefined && isActive({ position: turn.endPosition!, seq: turn.endSeq })
  const ending = hasEnded ? turn.ending : undefined
  const request = session.requests.spans.findLast(isActive)
  if (!request || request.position < (prompt?.position ?? 0)) {
    // A turn can be stopped before the model has said anything.
    const wasStopped = prompt && ending !== undefined && ending !== 'completed'
    return { ...asked, final: wasStopped ? { text: '', ending, error: undefined } : undefined }
  }
  const textsOf = (kind: Row['kind']): string[] =>
    rows.filter((row) => row.kind === kind && row.id >= request.rowId).map((row) => ownText(log, row))
  const error = ending === 'error' ? textsOf('error').at(-1) : undefined
  return { ...asked, final: { text: textsOf('answer').join('\n\n'), ending, error } }
}
