import { fail } from '#shared/errors.ts'
import type { Compaction, ModelContext, SizedMessage } from '#shared/explain.ts'
import type { Row } from '#shared/rows.ts'
import type { Section } from '#shared/session.ts'
import { partitionPoint } from '#shared/sorted.ts'
import { textOf, type Block } from '../log/events/event.ts'
import { fields, prettyJson, string } from '../json.ts'
import type { Log } from '../log/log.ts'
import { previewOf, type Session } from '../log/model/session.ts'
import { turnOf } from '../log/model/turns.ts'
import { Pacer } from '../log/pacer.ts'
import { placesOf, readMessage, whatModelSaw, type MessagePlace } from './model-saw.ts'
import { blockSections, code } from './sections.ts'
import { bodyAt } from './texts.ts'

const CHARS_PER_TOKEN = 4
const TOKENS_PER_CJK_CHAR = 0.6
const NOT_CJK = /[^\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]+/gu
const TOOLS = 500

/** No tokenizer is run: logs name the model, but hold only the size of each whole prompt. */
export function estimateTokens(text: string): number {
  const cjk = text.replace(NOT_CJK, '').length
  return Math.ceil((text.length - cjk) / CHARS_PER_TOKEN + cjk * TOKENS_PER_CJK_CHAR)
}

function wordsOf(block: Block): string {
  if (block.type === 'tool-call') return `${block.tool} ${block.arguments}`
  return 'text' in block ? block.text : ''
}

export function sumOf(sized: { tokens: number }[]): number {
  return sized.reduce((sum, { tokens }) => sum + tokens, 0)
}

/** Neighbouring steps share nearly all their messages, so each is read once. */
const measured = new WeakMap<Log, Map<number, SizedMessage>>()

export async function measure(log: Log, places: MessagePlace[]): Promise<SizedMessage[]> {
  const known = measured.get(log) ?? new Map<number, SizedMessage>()
  measured.set(log, known)
  const pacer = new Pacer()
  for (const place of places) {
    if (known.has(place.position)) continue
    const { position, rowId, role, source, blocks } = readMessage(log, place)
    const said = blocks.filter(({ type }) => type !== 'reasoning')
    // A summary stands between tags, after words that are always the same.
    const shown = role === 'summary' ? textOf(said).split(/<\/?compacted-summary>/)[1] : undefined
    // An answer that only calls tools comes just before their rows, and a summary just after its compaction's.
    const next = partitionPoint(log.session.rows, (row) => row.position < position)
    known.set(position, {
      position,
      rowId: rowId ?? log.session.rows[role === 'assistant' ? next : next - 1]?.id,
      role,
      source,
      preview: previewOf(shown ?? said.map(wordsOf).join(' ')),
      tokens: estimateTokens(blocks.map(wordsOf).join('')),
    })
    if (pacer.isDue) await pacer.pause()
  }
  return places.map(({ position }) => known.get(position)!)
}

/** The request that led to a row, or for what the model did not write, the first request that was given it. */
function requestFor({ requests: { spans } }: Session, { id, kind }: Row): number {
  const next = partitionPoint(spans, ({ rowId }) => rowId <= id)
  return kind === 'answer' || kind === 'thinking' || kind === 'call' || kind === 'error' ? Math.max(0, next - 1) : next
}

/** The system prompt and the tools that a request's header has. */
export function setUpAt(log: Log, position: number | undefined): Pick<ModelContext, 'model' | 'system' | 'tools'> {
  const header = log.bodies(position).find((body) => body.kind === 'request')
  return {
    model: header?.model,
    system: header?.system ? { position: position!, tokens: estimateTokens(header.system) } : undefined,
    tools: (header?.tools ?? []).map((tool) => ({
      name: previewOf(string(fields(tool).name ?? tool) ?? ''),
      description: previewOf(string(fields(tool).description) ?? ''),
      tokens: estimateTokens(prettyJson(tool) === undefined ? '' : JSON.stringify(tool)),
    })),
  }
}

async function contextBefore(log: Log, before: number | undefined): Promise<Omit<ModelContext, 'request'>> {
  const { header, messages: places } = whatModelSaw(log, before)
  const messages = await measure(log, places)
  const { model, system, tools } = setUpAt(log, header?.position)
  const tokens = {
    system: system?.tokens ?? 0,
    tools: sumOf(tools),
    injected: 0,
    summary: 0,
    user: 0,
    assistant: 0,
    tool: 0,
  }
  for (const message of messages) tokens[message.role] += message.tokens
  return { model, system, tools: tools.slice(0, TOOLS), tokens, messageCount: messages.length, messages }
}

/** What the model was given at a row's step, with its last `count` messages. Without a row, what it sees now. */
export async function contextAt(log: Log, rowId: number | undefined, count: number): Promise<ModelContext> {
  const { session } = log
  const { spans } = session.requests
  const index = rowId === undefined ? spans.length : requestFor(session, session.rows[rowId] ?? fail('row-gone'))
  const span = spans[index]
  const context = await contextBefore(log, span?.position)
  const turn = span && turnOf(session, span.rowId - 1)
  const earlier = partitionPoint(spans, (other) => other.rowId <= (turn?.id ?? -1))
  const request = span && { turn: turn?.turn, number: index - earlier + 1, reportedTokens: span.contextTokens }
  return { ...context, request, messages: context.messages.slice(-count) }
}

/** The whole of a message, or of the system prompt in a request's header. */
export function messageAt(log: Log, position: number): Section[] {
  const body = bodyAt(log, position)
  if (body?.kind === 'request') return blockSections([{ type: 'text', text: body.system ?? '' }], 'text', 'text')
  const blocks = body && 'blocks' in body ? body.blocks : fail('row-gone')
  return [
    ...blockSections([{ type: 'text', text: textOf(blocks, 'reasoning') }], 'thinking', 'text'),
    ...blockSections(blocks, 'text', body?.kind === 'result' ? 'terminal' : 'text'),
    ...blocks
      .filter((block) => block.type === 'tool-call')
      .map((call): Section => ({ label: 'request', content: code(wordsOf(call), 'json') })),
  ]
}

/** What a compaction's summary took the place of, with the last `count` of those messages. */
export async function compactionAt(log: Log, rowId: number, count: number): Promise<Compaction> {
  const { rows, surface, requests } = log.session
  const { position } = rows[rowId] ?? fail('row-gone')
  const next = surface.replacements.find((other) => other.position > position)
  // DSH writes the message straight after the summary. If it stopped in between, nothing was replaced.
  const replacement = next && next.position < (rows[rowId + 1]?.position ?? Infinity) ? next : undefined
  const replaced = await measure(log, replacement ? placesOf(replacement.removed) : [])
  const sizeBefore = async (line: number): Promise<number> =>
    Object.values((await contextBefore(log, line)).tokens).reduce((sum, tokens) => sum + tokens)
  const reported = requests.spans.filter(({ contextTokens }) => contextTokens !== undefined)
  const after = partitionPoint(reported, (span) => span.position < position)
  return {
    estimated: { before: await sizeBefore(position), after: await sizeBefore((replacement?.position ?? position) + 1) },
    reported: { before: reported[after - 1]?.contextTokens, after: reported[after]?.contextTokens },
    replacedTokens: sumOf(replaced),
    replacedCount: replaced.length,
    replaced: replaced.slice(-count),
  }
}
