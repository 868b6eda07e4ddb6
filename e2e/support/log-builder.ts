import { constants, zstdCompressSync } from 'node:zlib'
import { zipSync } from 'fflate'

export interface CallSpec {
  tool: string
  args: object | string
  /** Null for a call that never gets a result. */
  output?: string | object[] | null
  /** Makes the result an error. A string is its code. */
  error?: true | string
  meta?: object
  ms?: number
  id?: string
  /** Writes what happens between the call and its result. */
  during?: (callId: string) => void
}

export interface StepSpec {
  thinking?: string
  text?: string
  calls?: CallSpec[]
}

export interface HeaderSpec {
  version?: number
  id?: string
  cwd?: string
  createdAt?: number
  parentSession?: string
  origin?: string
}

/** DSH gathers the events of this long into one frame. */
const BATCH_MS = 200

/** One frame with the header that DSH's own have: a checksum, no content size, a 2 MiB window. */
export function frame(text: string | Buffer): Buffer {
  const params = { [constants.ZSTD_c_checksumFlag]: 1, [constants.ZSTD_c_contentSizeFlag]: 0 }
  const bytes = Buffer.from(zstdCompressSync(text, { params }))
  bytes[5] = 0x58
  return bytes
}

export function bash(command: string, output = '(no output)', rest: Partial<CallSpec> = {}): CallSpec {
  return { tool: 'bash', args: { command }, output, ...rest }
}

export function edit(path: string, oldText: string, newText: string): CallSpec {
  const args = { file_path: path, old_string: oldText, new_string: newText }
  return { tool: 'edit', args, output: `Updated ${path}.`, meta: { diffs: [{ path, oldText, newText }] } }
}

/** An export: the first log is the session, and the others are its descendants. */
export function exportZip([root, ...children]: LogBuilder[], others: Record<string, Uint8Array> = {}): Buffer {
  const files = { [root!.fileName]: Buffer.from(root!.text()), ...others }
  for (const child of children) files[`subagents/${child.id}/${child.fileName}`] = Buffer.from(child.text())
  return Buffer.from(zipSync(files, { mtime: '2026-01-15T12:00' }))
}

/** Writes a session the way DSH does, in any format. The same calls always give the same bytes. */
export class LogBuilder {
  readonly id: string
  readonly version: number
  readonly header: Record<string, unknown>
  rows: Record<string, unknown>[] = []
  seq = 0
  time: number
  turnNumber = 0
  stepNumber = 0
  #contextTokens = 4000
  #taken = 0

  constructor({
    version = 3,
    id = 'session-test',
    cwd = '/work/shop',
    createdAt = 1_790_000_000_000,
    ...rest
  }: HeaderSpec = {}) {
    this.id = id
    this.version = version
    this.time = createdAt
    this.header = {
      type: 'session',
      version,
      id,
      createdAt,
      cwd,
      delegationDepth: Number(rest.origin === 'subagent'),
      ...rest,
    }
    if (version >= 2) this.header.isSeeded = false
  }

  get fileName(): string {
    return this.version === 0 ? 'session.jsonl' : `session.v${this.version}.jsonl`
  }

  event(type: string, data: object = {}, extra: object = {}): this {
    this.rows.push({ type, seq: this.seq++, time: ++this.time, data, ...extra })
    return this
  }

  wait(ms: number): this {
    this.time += ms
    return this
  }

  title(title: string): this {
    return this.event('session/title', { title, messageSeqs: [], source: { kind: 'user' } })
  }

  /** Starts with a copy of another log, as a fork does. `last` writes events that wrongly count as inherited too. */
  inherit(parent: LogBuilder, last?: () => void): this {
    Object.assign(this, { rows: [...parent.rows], seq: parent.seq, turnNumber: parent.turnNumber })
    this.time = Math.max(this.time, parent.time)
    this.header.parentSession = parent.id
    last?.()
    Object.assign(this.header, this.version >= 2 ? { isSeeded: true } : { seedLength: this.seq })
    return this.event('session/end-seed', this.version >= 2 ? { inherited: true } : {})
  }

  message(text: string, source: object = { kind: 'user' }, surfaceOp: unknown = 'append'): this {
    const content = [{ type: 'text', text }]
    return this.event('user/message', { id: `message-${this.seq}`, role: 'user', content, source }, { surfaceOp })
  }

  start(prompt: string): this {
    this.stepNumber = 0
    return this.event('turn/start', { turn: ++this.turnNumber }).message(prompt)
  }

  end(reason: object = { kind: 'completed' }): this {
    return this.event('turn/end', { turn: this.turnNumber, reason })
  }

  /** A whole turn. A string is a step that only answers, and a call is a step with that one call. */
  turn(prompt: string, ...steps: (string | CallSpec | StepSpec)[]): this {
    this.start(prompt)
    for (const step of steps) this.step(step)
    return this.end()
  }

  step(spec: string | CallSpec | StepSpec): this {
    const {
      thinking,
      text,
      calls = [],
    }: StepSpec = typeof spec === 'string' ? { text: spec } : 'tool' in spec ? { calls: [spec] } : spec
    const at = { turn: this.turnNumber, step: ++this.stepNumber }
    const made = calls.map((call, index) => ({
      ...call,
      id: call.id ?? `call_${this.seq}_${index}`,
      raw: typeof call.args === 'string' ? call.args : JSON.stringify(call.args),
    }))
    this.event('step/start', at).answer([
      ...(thinking === undefined ? [] : [{ type: 'reasoning', text: thinking }]),
      ...(text === undefined ? [] : [{ type: 'text', text }]),
      ...made.map(({ id, tool, raw }) => ({ type: 'tool-call', id, name: tool, arguments: raw })),
    ])
    for (const { id, tool, raw } of made) this.event('tool/call', { ...at, callId: id, name: tool, arguments: raw })
    for (const call of made) {
      call.during?.(call.id)
      if (call.output !== null) this.wait(call.ms ?? 10).result(call.id, call)
    }
    return made.some(({ output }) => output === null) ? this : this.event('step/end', at)
  }

  result(callId: string, { output, error, meta }: Partial<CallSpec>, surfaceOp: unknown = 'append'): this {
    const content = typeof output === 'object' ? output : [{ type: 'text', text: output ?? 'ok' }]
    const outcome = { toolCallId: callId, content, isError: error !== undefined }
    const base = { id: `result-${this.seq}`, source: { kind: 'tool', callId } }
    const message =
      this.version >= 4
        ? { ...base, role: 'tool', ...outcome }
        : { ...base, role: 'user', content: [{ type: 'tool-result', ...outcome }] }
    const failure = typeof error === 'string' ? { name: 'Error', code: error } : undefined
    return this.event(
      'tool/result',
      { turn: this.turnNumber, step: this.stepNumber, message, error: failure, meta },
      { surfaceOp },
    )
  }

  /** A call made inside `run_code`. */
  nested(rootCallId: string, { tool, args, output, error, ms = 10 }: CallSpec): this {
    const type = this.version >= 3 ? 'tool/ptc-dispatch' : 'tool/code-dispatch'
    const data = {
      rootCallId,
      parentCallId: rootCallId,
      subCallId: `${rootCallId}:ptc:${this.seq}`,
      name: tool,
      arguments: args,
    }
    this.event(`${type}-start`, data).wait(ms)
    return this.event(type, { ...data, isError: error !== undefined, content: [{ type: 'text', text: output }] })
  }

  approval(callId: string, outcome: string, reason = 'It needs more access.'): this {
    const id = `approval-${this.seq}`
    return this.event('approval/asked', { id, toolName: 'bash', callId, reason })
      .wait(2500)
      .event('approval/decided', { id, outcome })
  }

  /** A request that the model's endpoint refuses. */
  refusal(failure: { message: string; code: string }): this {
    const at = { turn: this.turnNumber, step: ++this.stepNumber }
    const chunk = { type: 'finish', reason: { kind: 'error', failure } }
    this.event('step/start', at).wait(300)
    if (this.version < 2) return this.event('assistant/chunk', { ...at, chunk })
    return this.event('assistant/attempt', { ...at, stream: [{ type: 'chunk', time: this.time, chunk }] })
  }

  /** Takes the place of a stretch of what the model sees. */
  replacing(start: number, end: number): object {
    return this.version >= 3 ? { op: 'replace', startSeq: start, endSeq: end } : { op: 'replace', start, end }
  }

  compact(summary: string, start: number, end: number): this {
    const compactionId = `compaction-${this.seq}`
    this.#contextTokens = 4500
    this.event('compaction/start', { compactionId, turn: null }).wait(1800)
    this.event('compaction/summary', {
      compactionId,
      summary: [{ type: 'text', text: summary }],
      shadowedRange: { start, end },
    })
    this.message(summary, { kind: 'plugin', plugin: 'compact', compactionId }, this.replacing(start, end))
    return this.event('compaction/end', { compactionId, turn: null })
  }

  text(): string {
    return [this.header, ...this.rows].map((row) => `${JSON.stringify(row)}\n`).join('')
  }

  /** The frames written since the last call, starting with the header's. */
  takeFrames(): Buffer[] {
    const batches = this.#taken === 0 ? [`${JSON.stringify(this.header)}\n`] : []
    let closesAt = 0
    for (const row of this.rows.slice(Math.max(0, this.#taken - 1))) {
      const time = (row.time ?? row.time0) as number
      if (time >= closesAt) batches.push('')
      if (time >= closesAt) closesAt = time + BATCH_MS
      batches[batches.length - 1] += `${JSON.stringify(row)}\n`
      if (this.flushesAfter(row)) closesAt = 0
    }
    this.#taken = this.rows.length + 1
    return batches.map(frame)
  }

  /** Like `takeFrames`, and forgets their rows, so that a log of any length can be written. */
  drainFrames(): Buffer[] {
    const frames = this.takeFrames()
    this.rows = []
    this.#taken = 1
    return frames
  }

  frames(): Buffer[] {
    this.#taken = 0
    return this.takeFrames()
  }

  zstd(): Buffer {
    return Buffer.concat(this.frames())
  }

  /** Whether a frame ends with this row, even though its time is not up. */
  protected flushesAfter(_row: Record<string, unknown>): boolean {
    return false
  }

  protected answer(content: { type: string; text?: string; arguments?: string }[]): void {
    const at = { turn: this.turnNumber, step: this.stepNumber }
    const stream: object[] = []
    const chunk = (body: object): void => {
      if (this.version < 2) this.event('assistant/chunk', { ...at, chunk: body })
      else stream.push({ type: 'chunk', time: ++this.time, chunk: body })
    }
    this.wait(350 + ((this.seq * 37) % 400))
    let outputTokens = 0
    for (const [index, block] of content.entries()) {
      chunk({ type: 'block-start', index, blockType: block.type })
      const texts = block.text?.match(/.{1,8}/gsu) ?? []
      outputTokens += texts.length + Math.ceil((block.arguments?.length ?? 0) / 4)
      if (texts.length < 3) for (const text of texts) chunk({ type: `${block.type}-delta`, index, text })
      else this.#packed(`${block.type}-chunks`, index, texts, stream)
      chunk({ type: 'block-end', index, block })
    }
    const usage = { inputTokens: 300 + ((this.seq * 53) % 900), outputTokens, cacheReadTokens: this.#contextTokens }
    this.#contextTokens = Math.min(900_000, this.#contextTokens + usage.inputTokens)
    chunk({ type: 'usage', usage })
    chunk({ type: 'finish', reason: { kind: content.at(-1)?.type === 'tool-call' ? 'tool-calls' : 'stop' } })
    const source = { kind: 'model', provider: 'deepseek-official', model: 'deepseek-v4-flash' }
    const message = { id: `answer-${this.seq}`, role: 'assistant', content, source }
    this.event(
      'assistant/message',
      { ...at, message, usage, stream: this.version < 2 ? undefined : stream },
      { surfaceOp: 'append' },
    )
  }

  #packed(type: string, index: number, texts: string[], stream: object[]): void {
    const run = { index, dt: texts.slice(1).map(() => 25), texts }
    const time0 = ++this.time
    if (this.version >= 2) stream.push({ type, time0, ...run })
    else {
      this.rows.push({ type, seq0: this.seq, time0, data: { turn: this.turnNumber, step: this.stepNumber, ...run } })
      this.seq += texts.length
    }
    this.wait(25 * (texts.length - 1))
  }
}
