import type { LogEvent } from '../events/event.ts'

/** The counts that only the report needs. They cover the whole file and keep dsh-developer's meanings. */
export interface Tally {
  /** Conversation, requests, titles and pruned copies. */
  ignored: number
  /** Whatever is neither that nor a call, a result or the end of a turn. */
  uninterpreted: number
  unsupported: number
  turnEnds: number
  lastEnd: { turn: number | undefined; ending: string } | undefined
  /** Something other than a title or a pruned copy follows the last end. */
  wentOn: boolean
}

export function countEvent(tally: Tally, { body, count, countsAs }: LogEvent): void {
  if (body.kind === 'turn-end') {
    tally.turnEnds++
    tally.lastEnd = { turn: body.turn, ending: body.ending }
    tally.wentOn = false
    return
  }
  if (countsAs !== 'afterthought') tally.wentOn = true
  if (countsAs === 'other') tally.uninterpreted++
  else if (countsAs !== 'tool') tally.ignored += count
  else if (body.kind === 'unsupported') tally.unsupported++
}
