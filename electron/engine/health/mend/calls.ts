import { fields, isObject, items, type Json } from '../../json.ts'
import { isClosers } from '../rules/events.ts'
import { asText, outcomeOf, UNKNOWN } from '../rules/messages.ts'
import { closesUnstarted } from '../rules/order.ts'
import { isName } from '../rules/shape.ts'
import type { Output } from './output.ts'

interface Call {
  /** Its id in the original, which can be empty, or that of another call too. */
  oldId: string
  id: string
  name: unknown
  arguments: unknown
  /** Whether an answer has asked for it. */
  isAsked: boolean
  /** The numbers of its `tool/call`, in the original and once it is written. */
  oldSeq?: number
  seq?: number
}

const NO_RESULT =
  'The result of this call is missing from a damaged log. It may or may not have run. Check before repeating it.'

function idOf(value: unknown): string {
  return isName(value) && value !== UNKNOWN ? value : ''
}

/** Sees to it that each call of a step is asked for, started and ended, under one id of its own. */
export class Calls {
  readonly #out: Output
  #open: Call[] = []

  constructor(out: Output) {
    this.#out = out
  }

  /** Takes an answer's blocks, and gives them back with an id for each call. */
  asked(blocks: readonly unknown[]): Json[] {
    return blocks.map(fields).map((block) => {
      if (block.type !== 'tool-call') return block
      const { id } = this.#add(block.id, block, true)
      return { ...block, id }
    })
  }

  /** Returns the arguments, if they are not those that the answer asked for and so cannot be kept. */
  started(event: Json, oldSeq: number): string | undefined {
    const data = fields(event.data)
    const [oldId, text] = [idOf(data.callId), asText(data.arguments)]
    const waiting = this.#open.filter((call) => call.oldSeq === undefined)
    const named = waiting.filter((call) => call.oldId === oldId)
    const isSame = (call: Call): boolean => call.arguments === text
    const call = named.find(isSame) ?? named[0] ?? waiting.find(isSame)
    if (!call) {
      // Its answer is lost. One is made for it just before its result, so that no other call comes between the two.
      this.#add(oldId, { name: isName(data.name) ? data.name : UNKNOWN, arguments: text }, false).oldSeq = oldSeq
      return undefined
    }
    call.oldSeq = oldSeq
    const set = { callId: call.id, name: call.name, arguments: call.arguments }
    const members = Object.keys(set).filter((key) => data[key] !== fields(set)[key])
    for (const member of members) this.#out.note('set-member', { type: 'tool/call', member: `data.${member}` })
    const extra = this.#out.version < 3 ? Object.keys(data).filter((key) => !(key in set || key in this.#out.at)) : []
    for (const member of extra) this.#out.note('drop-member', { type: 'tool/call', member: `data.${member}` })
    call.seq = this.#out.seq
    this.#out.add({ ...event, data: { ...(extra.length === 0 && data), ...this.#out.at, ...set } }, oldSeq)
    return isSame(call) || text === '' ? undefined : text
  }

  /** Makes a result's call ready for it, and gives the result back under that call's id. */
  ended(event: Json): Json {
    const { version } = this.#out
    const data = fields(event.data)
    const message = wrapped(data.message, version)
    const outcome = outcomeOf(message, version)
    const ids = [fields(message.source).callId, outcome.toolCallId].map(idOf)
    const named = this.#open.filter(({ oldId }) => ids.includes(oldId))
    const isCited = ({ oldSeq }: Call): boolean => oldSeq !== undefined && items(event.sourceEventSeqs).includes(oldSeq)
    const call =
      named.find(isCited) ??
      named[0] ??
      this.#open.find(isCited) ??
      this.#add(ids.find(Boolean), { name: UNKNOWN, arguments: '{}' }, false)
    this.#open.splice(this.#open.indexOf(call), 1)
    if (ids.some((id) => id !== call.id))
      this.#out.note('set-member', { type: 'tool/result', member: 'data.message.source.callId' })

    const renamed = { ...outcome, toolCallId: call.id }
    const source = { ...fields(message.source), callId: call.id }
    const result: Record<string, unknown> =
      version < 4 ? { ...message, source, content: [renamed] } : { ...renamed, source }
    this.#ask(call)
    // The id of a fork's own result has the number of its event in it.
    if (isClosers(result, 'forked') && call.seq === undefined)
      result.id = `forked-tool-result-${call.id}-${this.#out.seq}`
    const mended = { ...event, data: { ...data, message: result } }
    if (!closesUnstarted({ ...mended, seq: this.#out.seq }, version)) this.#start(call)
    return mended
  }

  /** Ends the calls that have no result, as DSH does after a crash. */
  close(): void {
    const out = this.#out
    for (const call of this.#open.splice(0)) {
      this.#ask(call)
      this.#start(call)
      const outcome = { toolCallId: call.id, content: [{ type: 'text', text: NO_RESULT }], isError: true }
      const body =
        out.version < 4
          ? { role: 'user', content: [{ type: 'tool-result', ...outcome }] }
          : { role: 'tool', ...outcome }
      const message = { id: `repaired-${out.seq}`, source: { kind: 'tool', callId: call.id }, ...body }
      const error = { name: 'ToolOutcomeUnknownError', code: 'TOOL_OUTCOME_UNKNOWN' }
      out.insert('tool/result', { ...out.at, message, error }, { sourceEventSeqs: [call.seq] }, 'close-call')
    }
  }

  /** Whether a call is still held back, for want of an answer that asks for it. */
  get holdsAny(): boolean {
    return this.#open.some(({ isAsked }) => !isAsked)
  }

  #add(given: unknown, { name, arguments: text }: Json, isAsked: boolean): Call {
    const oldId = idOf(given)
    const isFree = oldId !== '' && !this.#open.some(({ id }) => id === oldId)
    const id = isFree ? oldId : `call_repaired_${this.#out.seq}_${this.#open.length}`
    if (!isFree) this.#out.note('name-call')
    const call = { oldId, id, name, arguments: text, isAsked }
    this.#open.push(call)
    return call
  }

  #ask(call: Call): void {
    if (call.isAsked) return
    const out = this.#out
    const content = [{ type: 'tool-call', id: call.id, name: call.name, arguments: call.arguments }]
    const message = {
      id: `repaired-${out.seq}`,
      role: 'assistant',
      content,
      source: { kind: 'model', provider: UNKNOWN, model: UNKNOWN },
    }
    const isEarly = out.version < 2
    out.insert(
      'assistant/message',
      { ...out.at, message, ...(!isEarly && { stream: [] }) },
      isEarly ? { sourceEventSeqs: [] } : {},
      'ask-call',
    )
  }

  #start(call: Call): void {
    if (call.seq !== undefined) return
    const out = this.#out
    const data = { ...out.at, callId: call.id, name: call.name, arguments: call.arguments }
    call.seq = out.seq
    if (call.oldSeq === undefined) out.insert('tool/call', data)
    else out.add({ type: 'tool/call', seq: 0, time: out.time, data }, call.oldSeq)
  }
}

/** Before format 4 a result's whole output is inside one block. What is beside that block is moved into it. */
function wrapped(given: unknown, version: number): Json {
  const message = isObject(given) ? given : { content: given }
  if (version >= 4) return message
  const blocks = Array.isArray(message.content) ? (message.content as unknown[]) : [message.content]
  const wrapper = blocks.map(fields).find((block) => block.type === 'tool-result' || 'toolCallId' in block)
  if (wrapper && blocks.length === 1 && 'content' in wrapper) return message
  const { id, role, source, content: _content, ...misnamed } = message
  const { type: _type, toolCallId, isError, ...inner } = wrapper ?? {}
  const content = [
    ...Object.values(misnamed),
    ...blocks.flatMap((block) => (block === wrapper ? Object.values(inner) : [block])),
  ]
    .flat()
    .filter((block) => block !== undefined)
  return {
    id,
    role,
    source,
    content: [{ type: 'tool-result', toolCallId, content, ...(isError !== undefined && { isError }) }],
  }
}
