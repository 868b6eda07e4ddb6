import { textOf, type Block, type Relayed } from '../../events/event.ts'
import { fields, integer, parseJson, string, type Json } from '../../../json.ts'

/** The producers whose messages are conversation, and not context that DSH adds. */
const SOURCES = new Map<string, Relayed['source']>([
  ['schedule', 'schedule'],
  ['goal', 'goal'],
  ['webhook', 'outside'],
  ['im', 'outside'],
  ['user-question-reply', 'late-answer'],
  ['agent-message', 'agent'],
  ['team-message', 'agent'],
  ['subagent-settled', 'agent'],
  // DSH 0.1.0's names for `agent-message`, down and up.
  ['coordinator', 'agent'],
  ['subagent-report', 'agent'],
])

/** The blocks with which DSH introduces another agent's words. */
const INTRODUCTION =
  /^(?:Agent .{1,200} sent a message: |Background subagent .{1,200}[.:]\s*|Its closing message:|It left no closing message\.)$/
/** A reminder and a goal's round have the user's words as a JSON string, among instructions. */
const QUOTED = /^(?:reminder_prompt_json|Objective): (".*")$/m

export function readRelayed(producer: string, message: Json, blocks: Block[]): Relayed | undefined {
  const { senderSessionId, round, summary } = fields(message.source)
  const source = SOURCES.get(producer)
  if (!source || (source === 'goal' && !integer(round))) return undefined
  const relayed = { kind: 'relayed', source, blocks, senderId: string(senderSessionId) } as const
  if (source === 'agent') {
    const isIntroduction = (block: Block, index: number): boolean =>
      block.type === 'text' && index < (summary === undefined ? 1 : 2) && INTRODUCTION.test(block.text)
    const said = withoutBriefing(blocks.filter((block, index) => !isIntroduction(block, index)))
    return { ...relayed, said: said.length > 0 ? said : blocks }
  }
  const isQuoting = source === 'schedule' || source === 'goal'
  const text = isQuoting ? string(parseJson(QUOTED.exec(textOf(blocks))?.[1] ?? '')) : undefined
  return { ...relayed, said: text === undefined ? blocks : [{ type: 'text', text }] }
}

/** DSH follows a subagent's task with a block on how to report. */
export function withoutBriefing(blocks: Block[]): Block[] {
  const last = blocks.at(-1)
  const isBriefed = blocks.length > 1 && last?.type === 'text' && last.text.startsWith('Your parent agent ')
  return isBriefed ? blocks.slice(0, -1) : blocks
}
