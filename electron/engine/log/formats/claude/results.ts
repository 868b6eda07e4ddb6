import { fields, items, string, type Json } from '../../../json.ts'
import { textOf, type Block, type Body, type Fault, type ShellEnd, type WorkEnd } from '../../events/event.ts'
import { exitOf, resultBody, tagIn, textBlocks } from '../transcript.ts'
import { workIdOf } from './tools.ts'

export const INTERRUPTION = '[Request interrupted by user'

export function blocksOf(content: unknown): Block[] {
  if (typeof content === 'string') return textBlocks(content)
  return items(content)
    .map(fields)
    .flatMap(({ type, text, thinking, tool_name }): Block[] => {
      if (type === 'text' || type === 'tool_reference') return textBlocks(text ?? tool_name)
      if (type === 'thinking') return [{ type: 'reasoning', text: string(thinking) ?? '' }]
      return type === 'tool_use' || type === 'tool_result' ? [] : [{ type: 'other', label: string(type) ?? 'unknown' }]
    })
}

function faultOf(record: Json, text: string): Fault | undefined {
  // A call that was stopped as it ran is worded as a refusal too.
  if (record.toolCallEnded === 'stopped_during_run' || text.slice(0, 100).includes(INTERRUPTION)) return 'aborted'
  const isRefused = record.toolDenialKind === 'user-rejected' || text.startsWith("The user doesn't want to ")
  return isRefused ? 'declined' : undefined
}

const STATUS = /^Exit code (-?\d+)(?:\nCommand timed out after (?:(\d+)m ?)?(?:(\d+)s)?)?/

function statusOf(text: string): ShellEnd | undefined {
  const [, code, minutes, seconds] = STATUS.exec(text) ?? []
  const timeoutMs = (Number(minutes ?? 0) * 60 + Number(seconds ?? 0)) * 1000
  return timeoutMs > 0 ? { kind: 'timeout', timeoutMs } : exitOf(Number(code))
}

/** How a job or a subagent ended, as its notice or a read of its output says. */
export function workEndIn(text: string): WorkEnd | undefined {
  const status = tagIn(text, 'status')
  const summary = tagIn(text, 'summary') ?? ''
  const code = tagIn(text, 'exit_code') ?? /exit code (-?\d+)[^"]*$/.exec(summary.slice(-100))?.[1]
  if (status === 'killed' || status === 'stopped') return { kind: 'stopped' }
  if (status !== 'completed' && status !== 'failed') return undefined
  if (code !== undefined) return { kind: 'exit', code: Number(code) }
  return status === 'failed' ? { kind: 'failed', reason: summary } : { kind: 'done' }
}

export function resultBodies(record: Json, { tool_use_id, content, is_error }: Json): Body[] {
  const blocks = blocksOf(content)
  const text = textOf(blocks)
  if (is_error === true) {
    const fault = faultOf(record, text)
    const exit = fault ? undefined : statusOf(text)
    const said = text.startsWith('<tool_use_error>') ? tagIn(text, 'tool_use_error') : undefined
    return [resultBody(tool_use_id, said === undefined ? blocks : textBlocks(said), { isError: !exit, fault, exit })]
  }
  const meta = fields(record.toolUseResult)
  const childId = typeof meta.agentId === 'string' ? `agent-${meta.agentId}` : undefined
  const isLaunched = meta.status === 'async_launched'
  const jobId = workIdOf(string(meta.backgroundTaskId ?? (isLaunched ? meta.taskId : undefined)))
  const work = { jobId, movedToJob: jobId, child: isLaunched ? childId : undefined, end: workEndIn(text.slice(0, 500)) }
  const result = resultBody(tool_use_id, blocks, { meta, work })
  if (childId === undefined) return [result]
  return [{ kind: 'child', childId, callId: result.callId, name: undefined, label: undefined, isMember: true }, result]
}
