import type { TurnEnding } from '#shared/rows.ts'
import { string, timestamp } from '../../json.ts'
import type { Answer, Asked, Block, Body, LogEvent, ModelFailure, Result, ShellEnd, Tokens } from '../events/event.ts'

/** What the readers of other agents' transcripts have in common. */

export const IN_A_TURN: Body = { kind: 'turn-start', turn: undefined, unlessOpen: true }
/** The model is at work again without a prompt, as after a subagent's report. */
export const GOES_ON: Body = { kind: 'turn-start', turn: undefined, unlessOpen: true, goesOn: true }
export const NEW_TURN: Body = { kind: 'turn-start', turn: undefined }
export const BOOKKEEPING: Body = { kind: 'bookkeeping' }

const KEY = { turn: undefined, step: undefined, rootCallId: undefined }

const COUNTED: Partial<Record<Body['kind'], LogEvent['countsAs']>> = {
  call: 'tool',
  result: 'tool',
  title: 'afterthought',
  usage: 'afterthought',
  setting: 'afterthought',
  bookkeeping: 'afterthought',
  unknown: 'other',
}

export function eventOf(type: string, time: number | undefined, body: Body): LogEvent {
  const countsAs = COUNTED[body.kind] ?? 'conversation'
  return { type, seq: undefined, time, count: 1, replaces: undefined, node: undefined, countsAs, body }
}

/** A record with nothing to show is no damage, and no sign that the agent was at work. */
export function eventsOf(type: string, time: number | undefined, bodies: Body[]): LogEvent[] {
  return bodies.length === 0 ? [eventOf(type, undefined, BOOKKEEPING)] : bodies.map((body) => eventOf(type, time, body))
}

export function timeIn(date: unknown): number | undefined {
  return timestamp(Date.parse(string(date) ?? ''))
}

export function textBlocks(text: unknown): Block[] {
  return typeof text === 'string' ? [{ type: 'text', text }] : []
}

/** The wrappings in which a task and a follow-up reach an agent in herdr. */
const TASK = /^\[DSH-HERDR TASK [^]*?\n## Objective\n([^]*)\n## Deliverable \(required\)\n/
const FOLLOW_UP = /^<agent-message [^\n]*>\n([^]*)\n<\/agent-message>\s*$/

function unwrapped(block: Block): Block {
  if (block.type !== 'text') return block
  return { ...block, text: (TASK.exec(block.text) ?? FOLLOW_UP.exec(block.text))?.[1]!.trim() ?? block.text }
}

export function promptOf(blocks: Block[], said = blocks): Body {
  return { kind: 'prompt', blocks, said: said.map(unwrapped), requestId: undefined }
}

export function answerPart(blocks: Block[], usage?: Tokens): Answer {
  return { kind: 'answer', blocks, stream: {}, usage, interrupted: false, isPart: true }
}

export function callBody(callId: unknown, asked: Asked): Body {
  return { kind: 'call', ...KEY, callId: string(callId) ?? '', ...asked }
}

/** A call that went well, unless `more` says otherwise. */
export function resultBody(callId: unknown, blocks: Block[], more?: Partial<Result>): Result {
  const well = { tool: undefined, isError: false, errorCode: undefined, fault: undefined, exit: undefined, meta: {} }
  return { kind: 'result', ...KEY, callId: string(callId) ?? '', blocks, ...well, ...more }
}

export function exitOf(exitCode: number | undefined): ShellEnd | undefined {
  return exitCode ? { kind: 'nonzero-exit', exitCode } : undefined
}

export function turnEnd(ending: TurnEnding): Extract<Body, { kind: 'turn-end' }> {
  return { kind: 'turn-end', turn: undefined, ending }
}

/** Often only the message is shown, so it has the HTTP status too. */
export function failureOf(message: string, status: number | undefined, code?: string): ModelFailure {
  if (status === undefined) return { message, code }
  return { message: message.includes(String(status)) ? message : `${status} ${message}`, code: `HTTP ${status}` }
}

/** What stands between a tag and its end, where an agent writes a message to its model as XML. */
export function tagIn(text: string, name: string): string | undefined {
  const start = text.indexOf(`<${name}>`)
  const end = start < 0 ? -1 : text.indexOf(`</${name}>`, start)
  return end < 0 ? undefined : text.slice(start + name.length + 2, end)
}
