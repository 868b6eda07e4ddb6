import type { ConversationItem } from '#shared/conversation.ts'
import type { LiveAnswer } from '#shared/messaging.ts'
import { dueAnswers, latestThought, liveAnswerRow, UNLOGGED } from '../ledger/live-rows.ts'

const THINKING: ConversationItem = {
  kind: 'steps',
  id: UNLOGGED,
  to: UNLOGGED,
  isOpen: false,
  done: [],
  calls: 0,
  thinkingMs: 0,
  retries: 0,
  turn: undefined,
}

/**
 * A conversation's last items, with what the model has written and the log does not have yet. Each stands where it will
 * when it is logged, so that nothing moves then. `thought` is the end of what the model is thinking now.
 */
export function withLive(
  items: ConversationItem[],
  answers: LiveAnswer[],
): { items: ConversationItem[]; thought?: string } {
  const end = items.at(-1)
  if (end?.kind !== 'end' || end.turn.ending !== undefined) return { items }
  const due = dueAnswers(answers, end.modelSeq, end.turn.turn)
  const written = due.filter(({ text }) => text.trim() !== '')
  const before = items.slice(0, -1)
  const last = before.at(-1)
  if (written.length > 0 && last?.kind === 'said' && last.isRemark) before.pop()
  if (!end.hasSteps && due.some(({ thinking }) => thinking.trim() !== '')) before.push(THINKING)
  const latest = due.at(-1)
  return {
    items: [...before, ...written.map((answer) => ({ kind: 'said' as const, row: liveAnswerRow(answer) })), end],
    thought: latest && !written.includes(latest) ? latestThought(latest) : undefined,
  }
}
