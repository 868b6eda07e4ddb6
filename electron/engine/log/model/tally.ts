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

const IGNORED_TYPES = new Set([
  'user/message',
  'steering/message',
  'system/message',
  'developer/message',
  'assistant/message',
  'request/header',
  'request/context',
])

export function countEvent(tally: Tally, { type, body, count, replaces }: LogEvent): void {
  if (body.kind === 'turn-end') {
    tally.turnEnds++
    tally.lastEnd = { turn: body.turn, ending: body.ending }
    tally.wentOn = false
    return
  }
  const isAfterthought =
    type === 'session/title' || type === 'session/title-llm-request' || (body.kind === 'result' && replaces)
  if (!isAfterthought) tally.wentOn = true
  if (isAfterthought || body.kind === 'stream' || IGNORED_TYPES.has(type)) tally.ignored += count
  else if (type !== 'tool/call' && type !== 'tool/result') tally.uninterpreted++
  else if (body.kind === 'unsupported') tally.unsupported++
}
