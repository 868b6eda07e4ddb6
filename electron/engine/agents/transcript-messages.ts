import { createReadStream } from 'node:fs'
import { createInterface } from 'node:readline'
import { fail } from '#shared/errors.ts'
import { markedHead } from '#shared/text.ts'
import { textOf } from '../log/events/event.ts'
import { fields, items, number, parseJson, string, type Json } from '../json.ts'
import { readBlocks } from '../log/formats/dsh/messages.ts'
import { statsOf } from '../places.ts'
import { maskValue } from '../secrets/mask-value.ts'
import type { Fleet } from './fleet.ts'
import type { Task } from './task.ts'
import { transcriptOf } from './transcripts.ts'

const TEXT_CHARS = 6000
const DETAIL_CHARS = 220
const DETAIL_KEYS = 'command path file_path filePath pattern query url prompt subject action target'.split(' ')

function detailOf(args: Json): string {
  // Apart from its name, a secret could not be known for one.
  const texts = [...DETAIL_KEYS.map((key) => args[key]), ...Object.values(maskValue(args) as Json)]
  return markedHead(texts.map(string).find(Boolean) ?? JSON.stringify(args), DETAIL_CHARS)
}

function callsIn(content: unknown): Json[] {
  return items(content)
    .map(fields)
    .filter(({ type }) => type === 'toolCall')
}

function messageOf({
  role,
  content,
  toolName,
  isError,
  durationMs,
  timestamp,
  errorMessage,
}: Json): object | undefined {
  const text = markedHead(textOf(readBlocks(content)) || (string(errorMessage) ?? ''), TEXT_CHARS)
  const toolCalls = callsIn(content).map((call) => ({
    name: string(call.name),
    detail: detailOf(fields(call.arguments)),
  }))
  const isTool = role === 'toolResult'
  if (!isTool && ((role !== 'user' && role !== 'assistant') || (text === '' && toolCalls.length === 0)))
    return undefined
  return { role: isTool ? 'tool' : role, text, toolCalls, toolName, isError, durationMs: number(durationMs), timestamp }
}

async function* entriesOf(fleet: Fleet, task: Task): AsyncGenerator<Json> {
  const path = await transcriptOf(fleet, task)
  if (!statsOf(path)?.isFile()) fail('no-transcript')
  for await (const line of createInterface(createReadStream(path))) yield fields(parseJson(line))
}

export async function usageOf(fleet: Fleet, task: Task): Promise<object> {
  const total = { assistant: 0, toolCalls: 0, outputTokens: 0 }
  for await (const { message } of entriesOf(fleet, task)) {
    const { role, content, usage } = fields(message)
    if (role !== 'assistant') continue
    total.assistant++
    total.toolCalls += callsIn(content).length
    total.outputTokens += number(fields(usage).output) ?? 0
  }
  return total
}

/** A pi transcript in the shape of dsh-herdr's messages: the present conversation, without abandoned branches. */
export async function transcriptMessages(fleet: Fleet, task: Task): Promise<object[]> {
  const chain: { id: unknown; message: object | undefined }[] = []
  for await (const { id, parentId, message } of entriesOf(fleet, task)) {
    if (id === undefined) continue
    const parent = chain.findLastIndex((entry) => entry.id === parentId)
    if (parent >= 0 || parentId === null) chain.length = parent + 1
    chain.push({ id, message: messageOf(fields(message)) })
  }
  return chain.flatMap(({ message }) => message ?? []).map((message, index) => ({ index, ...message }))
}
