import { fields, string, type Json } from '../../../json.ts'
import type { Answer, Body, Header, LogEvent } from '../../events/event.ts'
import { withMarks, type Progress } from '../progress.ts'
import { eventOf, GOES_ON, IN_A_TURN, NEW_TURN, timeIn } from '../transcript.ts'

interface Memory extends Progress {
  /** A resumed session can write records again. */
  uuids?: Set<string>
  /** The output tokens that have been counted for each message. */
  counted?: Map<string, number>
  messageId?: string
  route?: string
  /** The latest prompt, and the one before each, by the record that it follows. */
  promptId?: string
  promptBefore?: Map<string | undefined, string | null>
  /** The session that the latest record was copied from, or else belongs to. */
  writtenIn?: string
  /** The session that the latest answer was given in, if that is another. */
  answeredIn?: string
  /** The user's own title outranks the model's. */
  isNamed?: boolean
  runningCommands?: Set<string>
  /** The descriptions of the calls that start subagents, which their own transcripts lack. */
  labels?: Map<string, string>
}

export function inContext(record: Json, events: LogEvent[], header: Header, memory: Memory): LogEvent[] {
  const { type, uuid } = record
  if (type === 'api-request-route') memory.route = string(record.provider)
  if (type === 'api-request') memory.askedAt = timeIn(record.timestamp)
  memory.isNamed ||= type === 'custom-title'
  if (type === 'ai-title' && memory.isNamed) return []
  if (typeof uuid !== 'string' || !('parentUuid' in record)) return events
  if ((memory.uuids ??= new Set()).has(uuid)) return []
  memory.uuids.add(uuid)
  if (header.createdAt === undefined) fillIn(header, record)

  // Before subagents had files of their own, their records stood among the parent's.
  if (record.isSidechain === true && header.origin !== 'subagent') {
    return events.flatMap((event) => (event.body.kind === 'answer' ? spentBy(event, event.body, record, memory) : []))
  }
  const own = events.flatMap((event) => corrected(event, record, memory))
  const marked = [...endOfCopy(record, events, header, memory), ...withMarks(own, memory)]
  // Words that only announce a call are no answer.
  if (fields(record.message).stop_reason === 'tool_use') memory.answeredAt = undefined
  return marked
}

function fillIn(header: Header, { timestamp, cwd, sessionId, agentId, isSidechain }: Json): void {
  Object.assign(header, { createdAt: timeIn(timestamp), cwd: string(cwd), id: string(sessionId) })
  if (isSidechain !== true || typeof agentId !== 'string') return
  Object.assign(header, { id: `agent-${agentId}`, parentId: string(sessionId), origin: 'subagent' })
}

/**
 * A fork starts with copies of its parent's records. Either all of them name the session that they were written in, or
 * only the answers do. Then any prompt after a copied answer may be the fork's first, and the last cut counts.
 */
function endOfCopy(record: Json, events: LogEvent[], header: Header, memory: Memory): LogEvent[] {
  const { type, forkedFrom, sessionId, requestSessionId } = record
  const before = memory.writtenIn
  memory.writtenIn = string(fields(forkedFrom).sessionId ?? sessionId) ?? before
  const isPrompt = events[0]!.body === NEW_TURN
  const parentId = before !== memory.writtenIn ? before : isPrompt ? memory.answeredIn : undefined
  if (type === 'assistant' || isPrompt) {
    memory.answeredIn = forkedFrom || requestSessionId === sessionId ? undefined : string(requestSessionId)
  }
  if (parentId === undefined || header.origin === 'subagent') return []
  Object.assign(header, { id: string(sessionId), parentId, inherited: 'marked' })
  return [eventOf(String(type), undefined, { kind: 'seed-end', inherited: true })]
}

/** Each block's line repeats its message's usage. In some versions the output's count grows from one to the next. */
function uncounted({ usage }: Answer, { message }: Json, memory: Memory): Answer['usage'] {
  const id = string(fields(message).id)
  if (!usage || id === undefined) return usage
  const counted = (memory.counted ??= new Map<string, number>()).get(id)
  if (counted !== undefined && usage.outputTokens <= counted) return undefined
  memory.counted.set(id, usage.outputTokens)
  if (counted === undefined) return usage
  return { inputTokens: 0, cachedTokens: 0, cacheWriteTokens: 0, outputTokens: usage.outputTokens - counted }
}

function servedBy({ message }: Json, { route = 'firstParty' }: Memory) {
  const model = string(fields(message).model)
  return { model, provider: route !== 'firstParty' ? route : model?.startsWith('claude') ? 'anthropic' : undefined }
}

function spentBy({ type, time }: LogEvent, answer: Answer, record: Json, memory: Memory): LogEvent {
  return eventOf(type, time, { kind: 'usage', usage: uncounted(answer, record, memory), ...servedBy(record, memory) })
}

function corrected(event: LogEvent, record: Json, memory: Memory): LogEvent[] {
  const { body } = event
  const as = (...bodies: Body[]): LogEvent[] => bodies.map((other) => eventOf(event.type, event.time, other))
  switch (body.kind) {
    case 'turn-start':
      return body === NEW_TURN ? [newTurn(event, record, memory)] : [event]
    case 'turn-end':
      if (typeof memory.turn === 'string') return [event]
      // The answer has ended the turn already, and did not know what is still running.
      return body.leavesWork && memory.turn?.ending === 'completed' ? as(GOES_ON, body) : []
    case 'answer': {
      const id = string(fields(record.message).id)
      memory.isAnswering = id !== undefined && id === memory.messageId
      memory.messageId = id
      const answer = { ...body, usage: uncounted(body, record, memory) }
      if (memory.isAnswering) return as(answer)
      return as({ kind: 'request', ...servedBy(record, memory), system: undefined }, answer)
    }
    case 'stream':
      memory.isAnswering = false
      return [event]
    case 'call':
      if (body.action.kind === 'shell') (memory.runningCommands ??= new Set()).add(body.callId)
      if (body.action.kind === 'delegate') (memory.labels ??= new Map()).set(body.callId, body.subject)
      return [event]
    case 'child':
      return as({ ...body, label: memory.labels?.get(body.callId ?? '') })
    case 'result':
      // Another tool's error only looks like a command's status.
      return memory.runningCommands?.delete(body.callId) || !body.exit ? [event] : as({ ...body, isError: true })
    default:
      return [event]
  }
}

/**
 * The records are a tree that also forks at parallel calls. The user has gone back only where two prompts follow the
 * same record, so the tree that the model is given has prompts alone.
 */
function newTurn(event: LogEvent, { uuid, parentUuid }: Json, memory: Memory): LogEvent {
  const before = (memory.promptBefore ??= new Map())
  const hasGoneBack = before.has(string(parentUuid))
  if (!hasGoneBack) before.set(string(parentUuid), memory.promptId ?? null)
  memory.promptId = String(uuid)
  const node = { id: memory.promptId, parentId: before.get(string(parentUuid))! }
  // Esc before any output leaves no record, and what the model is asked next answers both prompts.
  return { ...event, node, body: memory.turn === 'asked' ? IN_A_TURN : NEW_TURN }
}
