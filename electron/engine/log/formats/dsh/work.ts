import type { Body, Child, Notice, Result, WorkEnd } from '../../events/event.ts'
import { fields, string, type Json } from '../../../json.ts'
import { movedToJob } from './shell.ts'

/** What a log says of jobs and subagents. DSH 0.2.1 has events for jobs. Before it there are only texts for the model. */

/** A job is `completed` whatever its exit code, and `killed` whether or not anybody asked for that. */
function jobEnd(status: unknown, detail = '', cause: unknown = 'producer'): WorkEnd {
  const [, code, signal] = /^(?:exit code: (-?\d+)|signal: (\w+))/.exec(detail) ?? []
  if (status === 'completed') return code === undefined ? { kind: 'done' } : { kind: 'exit', code: Number(code) }
  if (status !== 'killed') return { kind: 'failed', reason: detail }
  return signal !== undefined && cause === 'producer' ? { kind: 'signal', signal } : { kind: 'stopped' }
}

export function readJob(data: Json): Body {
  const jobId = string(data.jobId) ?? ''
  const callId = string(fields(data.toolCall).callId)
  const end = data.status === undefined ? undefined : jobEnd(data.status, string(data.detail), data.cause)
  if (callId !== undefined || !end) return { kind: 'job', jobId, callId, end }
  // No call started it, so no other row tells of it.
  return {
    kind: 'note',
    topic: 'job',
    text: [data.label, data.status, data.detail].map(string).filter(Boolean).join(' · '),
  }
}

const STATUS = /\[status: (completed|killed|failed)(?:, ([^\n]{0,300}))?\](?:\. Read its output with job_output\.)?\s*$/
const STATUS_CHARS = 400

/** The end that a read of a job's output, or a notice, closes with. */
function statusIn(text: string): WorkEnd | undefined {
  const tail = text.slice(-STATUS_CHARS)
  if (!tail.includes('[status: ')) return undefined
  const [, status, detail] = STATUS.exec(tail.slice(tail.lastIndexOf('[status: '))) ?? []
  return status === undefined ? undefined : jobEnd(status, detail)
}

/** Where a notice has no `stopReason`, as in 0.2.1, only its words tell one end from another. */
const STOP_WORDS = new Map([
  ['finished and', 'completed'],
  ['was stopped', 'aborted'],
  ['ran out of room', 'max-tokens'],
  ['declined', 'refusal'],
  ['failed before', 'error'],
  ['ended abnormally', 'error'],
])

function childEnd({ stopReason, summary }: Json): WorkEnd | undefined {
  const reason =
    string(stopReason) ?? STOP_WORDS.entries().find(([words]) => string(summary)?.includes(` ${words} `))?.[1]
  if (reason === undefined) return undefined
  return reason === 'completed'
    ? { kind: 'done' }
    : reason === 'aborted'
      ? { kind: 'stopped' }
      : { kind: 'failed', reason }
}

export function readNotice(producer: string, message: Json, text: string): Notice | undefined {
  const source = fields(message.source)
  const [workId, end] =
    producer === 'subagent-settled'
      ? [string(source.senderSessionId), childEnd(source)]
      : producer === 'tool-jobs'
        ? [/^background job (\S+)/.exec(text)?.[1], statusIn(text)]
        : []
  return workId === undefined || !end ? undefined : { messageId: string(message.id), workId, end }
}

export function readChild(data: Json): Child {
  const childId = string(data.childId) ?? ''
  return { kind: 'child', childId, name: string(data.name), label: string(data.label), isMember: 'runId' in data }
}

export function workIn(output: string): Result['work'] {
  const [, jobId, child] = /^started (?:background (?:subagent )?job (\S+)|subagent (.+))/.exec(output) ?? []
  return { jobId, child, movedToJob: movedToJob(output), end: statusIn(output) }
}
