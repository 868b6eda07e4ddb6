import type { CallKind } from '#shared/rows.ts'
import { fields, integer, number, string, type Json } from '../../../json.ts'
import { textOf, type Body, type Call, type Header, type LogEvent, type Result } from '../../events/event.ts'
import { withMarks, type Progress } from '../progress.ts'
import { answerPart, BOOKKEEPING, eventOf, IN_A_TURN, NEW_TURN, turnEnd } from '../transcript.ts'
import { jobEnd } from './results.ts'

interface Memory extends Progress {
  /** What this version of Codex has been seen to write. */
  marksTurns?: boolean
  hasItems?: boolean
  hasUsageRecords?: boolean
  totalTokens?: number
  /** The model has said something whose usage is still to come. */
  isUnbilled?: boolean
  hasPrompt?: boolean
  /** The model's calls that have no output yet. One that an item has `answered` needs none. */
  calls?: Map<string, { does: CallKind | 'answered'; subject: string }>
  lastProgram?: string
  /** The call that left each process running, by the process's id. One that has ended in this turn has none. */
  processes?: Map<string, { callId: string; isProgram: boolean } | undefined>
  /** Subagents' ids, by their paths. */
  agents?: Map<string, string>
  /** The turns that have not been rolled back, and how many records have been named so. */
  turnIds?: string[]
  nodes?: number
  /** In a fork, while the parent's history is being read: when the copied turn began. */
  copied?: { at: number | undefined }
}

export function inContext(record: Json, events: LogEvent[], header: Header, memory: Memory): LogEvent[] {
  const payload = fields(record.payload)
  const [first, second] = events as [LogEvent, LogEvent?]
  if (record.type === 'session_meta' && payload.id !== header.id) return []
  if (payload.type === 'thread_rolled_back') return [rolledBack(first, integer(payload.num_turns) ?? 0, memory)]
  memory.hasItems ||= fields(payload.item).type === 'UserMessage' || payload.history_mode === 'paginated'
  memory.marksTurns ||= first.body === NEW_TURN

  const own =
    first.body.kind === 'usage'
      ? billed(first, record, header, memory)
      : first.body.kind === 'call'
        ? ofItem(first, second!, string(fields(payload.item).process_id), memory)
        : events.flatMap((event) => corrected(event, payload, header, memory))
  const marked = withMarks(own, memory)
  // A response ends with its usage.
  if (first.body.kind === 'usage' && own.length > 0) memory.isAnswering = false
  return header.inherited === 'older' ? backdated(marked, record, header, memory) : marked
}

/** A fork's copy of its parent's history is stamped with the time of copying. Only a turn's start has kept its own. */
function backdated(events: LogEvent[], { type, payload }: Json, { createdAt = 0 }: Header, memory: Memory): LogEvent[] {
  const { turn_id, started_at } = fields(payload)
  if (type === 'session_meta') memory.copied = { at: undefined }
  else if (events.some(({ body }) => body === NEW_TURN)) {
    // A turn's id is a UUID that starts with its time.
    const [, high, low] = /^([0-9a-f]{8})-([0-9a-f]{4})-7/.exec(string(turn_id) ?? '') ?? []
    const at = high ? Number.parseInt(high + low, 16) : (number(started_at) ?? Infinity) * 1000 + 999
    memory.copied = at < createdAt ? { at } : undefined
  }
  const { copied } = memory
  return copied ? events.map((event) => ({ ...event, time: copied.at })) : events
}

function nextNode(memory: Memory): NonNullable<LogEvent['node']> {
  const parentId = (memory.turnIds ??= []).at(-1) ?? null
  return { id: String((memory.nodes = (memory.nodes ?? 0) + 1)), parentId }
}

/** The user has gone back, to the end of an earlier turn. */
function rolledBack(event: LogEvent, turns: number, memory: Memory): LogEvent {
  const turnIds = (memory.turnIds ??= [])
  turnIds.length = Math.max(0, turnIds.length - Math.max(0, turns))
  const node = nextNode(memory)
  turnIds.splice(-1, 1, node.id)
  return { ...event, node, body: BOOKKEEPING }
}

/** `token_count` repeats a usage record, and itself. It is all that older versions have. */
function billed(event: LogEvent, { type, payload }: Json, header: Header, memory: Memory): LogEvent[] {
  const { body } = event
  if (type === 'token_usage_record') memory.hasUsageRecords = true
  else {
    const before = memory.totalTokens
    memory.totalTokens = number(fields(fields(fields(payload).info).total_token_usage).total_tokens)
    // A fork can start with its parent's last count.
    const isParents = before === undefined && header.parentId !== undefined && !memory.isUnbilled
    if (memory.hasUsageRecords || memory.totalTokens === before || isParents) return []
  }
  if (!memory.isUnbilled || body.kind !== 'usage') return [event]
  Object.assign(memory, { isUnbilled: false, isAnswering: true })
  return [{ ...event, body: { ...answerPart([], body.usage), model: body.model } }]
}

/** An item answers a call of the model's, ends a command that outlived its call, or is a call that a program made. */
function ofItem(asked: LogEvent, answered: LogEvent, processId: string | undefined, memory: Memory): LogEvent[] {
  const [call, result] = [asked.body as Call, answered.body as Result]
  const { calls = new Map<string, never>() } = memory
  const processes = (memory.processes ??= new Map())
  const starter = processes.get(processId ?? '')
  if (processId !== undefined) processes.set(processId, undefined)
  if (calls.has(call.callId)) {
    calls.get(call.callId)!.does = 'answered'
    return [answered]
  }
  // Nothing says which program made a call. Of several that run at once, it is likeliest the one that names it.
  const programs = [...calls].filter(([, { does }]) => does === 'program')
  const running = (programs.find(([, { subject }]) => subject.includes(call.subject)) ?? programs[0])?.[0]
  const exitCode = integer(result.meta.exitCode)
  // What is still running when Codex quits is killed.
  const isKilled = exitCode === -1 && (starter !== undefined || running === undefined)
  const end = isKilled
    ? { kind: 'stopped' as const }
    : starter?.isProgram
      ? { kind: 'done' as const }
      : jobEnd(exitCode)
  const ended = starter
    ? [{ ...answered, body: { kind: 'job', jobId: processId!, callId: undefined, end } as Body }]
    : []
  if (starter?.isProgram === false) return ended
  const rootCallId = starter?.callId ?? running ?? memory.lastProgram ?? ''
  const exit = isKilled ? { kind: 'stopped' as const } : result.exit
  const nested = [
    { ...asked, body: { ...call, rootCallId } },
    { ...answered, body: { ...result, rootCallId, exit } },
  ]
  return [...nested, ...ended]
}

/** How a program prints the result of a command that has not ended. */
const STILL_RUNNING = /^\{"chunk_id":"\w*",[^\n{]{0,80}?"session_id":(\d+)/gm

function ofOutput(result: Result, memory: Memory): Body[] {
  const { callId, isError, exit, meta, work } = result
  const does = memory.calls?.get(callId)?.does
  const processes = (memory.processes ??= new Map())
  memory.calls?.delete(callId)
  if (does === 'answered') return []
  // It is a program that fails, not the wait for it.
  if (does === 'read-job' && work?.end) return [{ ...result, isError: false }]
  if (does === 'program' && memory.hasItems) {
    const printed = textOf(result.blocks).matchAll(STILL_RUNNING)
    const jobId = printed.map(([, id]) => id!).find((id) => !processes.has(id))
    if (jobId === undefined) return [result]
    processes.set(jobId, { callId, isProgram: true })
    return [{ kind: 'job', jobId, callId, end: undefined }, result]
  }
  if (does === 'shell' && work?.movedToJob !== undefined) {
    processes.set(work.movedToJob, { callId, isProgram: false })
    return [result]
  }
  // No field says that a tool failed. These three have, if their output lacks what it always has otherwise.
  const hasFailed =
    does === 'delegate'
      ? work?.child === undefined
      : (does === 'shell' || does === 'edit') && meta.exitCode === undefined
  return [{ ...result, isError: isError || hasFailed || (does === 'edit' && exit !== undefined) }]
}

function corrected(event: LogEvent, payload: Json, header: Header, memory: Memory): LogEvent[] {
  const { body } = event
  const as = (...bodies: Body[]): LogEvent[] => bodies.map((other) => eventOf(event.type, event.time, other))
  switch (body.kind) {
    case 'turn-start': {
      if (body === IN_A_TURN && (memory.marksTurns || payload.type !== 'user_message')) return [event]
      const node = nextNode(memory)
      memory.turnIds!.push(node.id)
      memory.hasPrompt = false
      // Where ends are marked, a turn without one was cut off, whatever was last said in it.
      if (memory.marksTurns) memory.answeredAt = undefined
      memory.calls?.clear()
      for (const [id, starter] of memory.processes ?? []) if (!starter) memory.processes!.delete(id)
      return [{ ...event, node, body: NEW_TURN }]
    }
    case 'prompt':
      memory.hasPrompt = true
      return [event]
    case 'turn-end': {
      // Older versions end a turn that failed like any other, and write its error nowhere.
      const isUnanswered = memory.hasPrompt && memory.answeredAt === undefined && payload.last_agent_message === null
      return body.ending === 'completed' && isUnanswered ? as(turnEnd('unanswered')) : [event]
    }
    case 'answer':
      memory.isUnbilled = true
      return [event]
    case 'stream':
      memory.isAnswering = false
      return [event]
    case 'call':
      ;(memory.calls ??= new Map()).set(body.callId, { does: body.action.kind, subject: body.subject })
      if (body.action.kind !== 'program') return [event]
      memory.lastProgram = body.callId
      // Any program that takes long is left running.
      return as({
        ...body,
        inBackground: true,
        action: { ...body.action, logsCommands: memory.hasItems && body.tool === 'exec' },
      })
    case 'result':
      return as(...ofOutput(body, memory))
    case 'child':
      ;(memory.agents ??= new Map()).set(body.name ?? '', body.childId)
      return [event]
    case 'relayed': {
      const { senderId: path } = body
      const senderId = path === undefined ? header.parentId : (memory.agents?.get(path) ?? path)
      return as({ ...body, senderId })
    }
    case 'job':
      return as({ ...body, jobId: memory.agents?.get(body.jobId) ?? body.jobId })
    default:
      return [event]
  }
}
