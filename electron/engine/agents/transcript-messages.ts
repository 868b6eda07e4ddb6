import { costJson, type CostJson } from '#shared/cost.ts'
import { fail } from '#shared/errors.ts'
import { markedHead } from '#shared/text.ts'
import { textOf, type Call, type LogEvent } from '../log/events/event.ts'
import { string, type Json } from '../json.ts'
import { fileHolding } from '../log/databases.ts'
import { Log } from '../log/log.ts'
import { onBranch } from '../log/model/branches.ts'
import { statsOf } from '../places.ts'
import { costOf, type Bill } from '../prices/prices.ts'
import { maskValue } from '../secrets/mask-value.ts'
import type { Fleet } from './fleet.ts'
import type { Task } from './task.ts'
import { taskTranscripts } from './task-transcripts.ts'
import { transcriptOf } from './transcripts.ts'

const TEXT_CHARS = 6000
const DETAIL_CHARS = 220
const DETAIL_KEYS = 'command path file_path filePath pattern query url prompt subject action target'.split(' ')

function detailOf(args: Json): string {
  // Apart from its name, a secret could not be known for one.
  const texts = [...DETAIL_KEYS.map((key) => args[key]), ...Object.values(maskValue(args) as Json)]
  return markedHead(texts.map(string).find(Boolean) ?? JSON.stringify(args), DETAIL_CHARS)
}

function toolCallOf({ tool, args = {} }: Call): object {
  return { name: tool, detail: detailOf(args) }
}

/** The message in a line, if it has one with something to show. */
function messageOf(events: LogEvent[]): object | undefined {
  const toolCalls = events.flatMap(({ body }) => (body.kind === 'call' ? toolCallOf(body) : []))
  const said = (role: string, text: string, more?: object): object | undefined =>
    role === 'tool' || text !== '' || toolCalls.length > 0
      ? { role, text: markedHead(text, TEXT_CHARS), toolCalls, ...more, timestamp: events[0]!.time }
      : undefined
  for (const { body } of events) {
    if (body.kind === 'prompt') return said('user', textOf(body.blocks))
    if (body.kind === 'answer') return said('assistant', textOf(body.blocks), { durationMs: body.durationMs })
    if (body.kind === 'stream') return said('assistant', body.stream.text || (body.stream.failure?.message ?? ''))
    if (body.kind !== 'result') continue
    const { blocks, tool: toolName, isError, exit, durationMs } = body
    return said('tool', textOf(blocks), { toolName, isError: isError || exit !== undefined, durationMs })
  }
  return undefined
}

async function withTranscript<T>(path: string, ask: (log: Log) => T): Promise<T> {
  if (!statsOf(fileHolding(path))?.isFile()) fail('no-transcript')
  const log = await Log.open({ path })
  try {
    await log.read({ settled: false, background: true })
    return ask(log)
  } finally {
    log.close()
  }
}

export interface TaskUsage {
  assistant: number
  toolCalls: number
  outputTokens: number
  cost: CostJson
}

/** Of all branches, and of the conversations that the task had before this one, since all were paid for. */
export async function usageOf(fleet: Fleet, task: Task): Promise<TaskUsage> {
  const current = await transcriptOf(fleet, task)
  const others = (await taskTranscripts(fleet)).transcripts.flatMap(({ path, origin }) =>
    origin.kind === 'task' && origin.taskId === task.taskId && statsOf(fileHolding(path)) ? path : [],
  )
  const counts = { assistant: 0, toolCalls: 0, outputTokens: 0 }
  const bills: Bill[][] = []
  for (const path of new Set([current, ...others])) {
    await withTranscript(path, ({ session: { requests, totals, charges } }) => {
      counts.assistant += requests.spans.length
      counts.toolCalls += totals.calls
      counts.outputTokens += totals.outputTokens
      bills.push(charges)
    })
  }
  return { ...counts, cost: costJson(await costOf(bills.flat(), fleet.settings)) }
}

/** A transcript's active branch, in the shape of dsh-herdr's messages. */
export async function transcriptMessages(fleet: Fleet, task: Task): Promise<object[]> {
  return withTranscript(await transcriptOf(fleet, task), (log) => {
    const { session } = log
    const { seqs, positions } = session.surface
    // A request that failed left no message for the model, but its error is one here.
    const places = [...positions.map((position, index) => ({ position, seq: seqs[index]! })), ...session.requests.spans]
    const lines = new Set(places.filter(onBranch(session)).map(({ position }) => position))
    return [...lines]
      .toSorted((a, b) => a - b)
      .flatMap((position) => messageOf(log.events(position)) ?? [])
      .map((message, index) => ({ index, ...message }))
  })
}
