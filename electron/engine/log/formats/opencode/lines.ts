import { fields, items, number, string, type Json } from '../../../json.ts'
import { isRefusal } from './tools.ts'

/**
 * opencode changes a message in place as it goes. Here each stage of one becomes a record, without the fields that
 * change later, so that a session at work mostly gains lines at its end as any other log does.
 */

const UNTITLED = /^(?:New|Child) session - \d{4}-/

function timeOf(value: unknown, name: string): number | undefined {
  return number(fields(fields(value).time)[name])
}

function* stagesOf(part: Json, isOver: boolean): Generator<Json & { time: number | undefined }> {
  const { type, tool, callID, state } = part
  if (type === 'text' || type === 'reasoning') {
    const time = timeOf(part, 'end')
    if (time !== undefined || isOver) yield { type: 'part', time: time ?? timeOf(part, 'start'), part }
  } else if (type === 'retry') yield { type: 'part', time: timeOf(part, 'created'), part }
  if (type !== 'tool') return
  const { input, ...outcome } = fields(state)
  if (outcome.status === 'pending') return
  const time = timeOf(state, 'start')
  yield { type: 'call', time, tool, callID, input }
  const { sessionId } = fields(outcome.metadata)
  if (tool === 'task' && sessionId !== undefined) yield { type: 'child', time, callID, sessionId }
  if (outcome.status !== 'running') yield { type: 'result', time: timeOf(state, 'end'), tool, callID, state: outcome }
}

function* stepOf(info: Json, parts: Json[], isLast: boolean): Generator<Json> {
  const { id, modelID, providerID } = info
  const completed = timeOf(info, 'completed')
  if (info.summary === true && info.error === undefined) {
    if (completed !== undefined) yield { type: 'summary', time: completed, info, parts }
    return
  }
  yield { type: 'step', time: timeOf(info, 'created'), id, modelID, providerID }
  const stages = parts.flatMap((part) => [...stagesOf(part, completed !== undefined || !isLast)])
  // A text is closed only after the call that follows it has started.
  const startOf = (stage: (typeof stages)[number]): number => timeOf(stage.part, 'start') ?? stage.time ?? 0
  yield* stages.toSorted((a, b) => startOf(a) - startOf(b))
  const calls = parts.filter(({ type }) => type === 'tool')
  const wasRefused = calls.some(({ state }) => isRefusal(string(fields(state).error) ?? ''))
  if (completed !== undefined) yield { type: 'step-end', time: completed, info, calls: calls.length, wasRefused }
  else if (!isLast) yield { type: 'cut-off' }
}

/** The records of an export, which is `{info, messages: [{info, parts}]}`. */
export function* recordsOf(document: unknown): Generator<Json> {
  const session = fields(fields(document).info)
  const { id, parentID, directory, version, title } = session
  const messages = items(fields(document).messages).map(fields)
  const time = timeOf(session, 'created')
  // A fork names no parent. Its copies of the messages have kept their times.
  const isFork = (timeOf(messages[0]?.info, 'created') ?? Infinity) < (time ?? 0) || undefined
  yield { type: 'opencode-session', time, id, parentID, directory, version, isFork }
  if (typeof title === 'string' && !UNTITLED.test(title)) yield { type: 'title', title }
  const lastStep = messages.findLast(({ info }) => fields(info).role === 'assistant')
  for (const message of messages) {
    const info = fields(message.info)
    const parts = items(message.parts).map(fields)
    if (info.role === 'assistant') yield* stepOf(info, parts, message === lastStep)
    // An attached file is kept whole in its address.
    else if (parts.length > 0) {
      const said = parts.map((part) => ({ ...part, url: undefined }))
      yield { type: 'user', time: timeOf(info, 'created'), id: info.id, parts: said }
    }
  }
}
