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
  /** The job that a command goes on as after its result. `settle` ends it. */
  job?: string
  /** The subagent that the call starts. */
  child?: { id: string; label: string }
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

/** How a job ends: with an exit code, of a signal, or because it was asked to. */
export type JobEnd = number | `SIG${string}` | 'stopped'

const CHILD_ENDS = {
  completed: 'finished and will do no further work unless you send it more',
  aborted: 'was stopped before it finished',
  error: 'failed before it finished',
}

/** DSH gathers the events of this long into one frame. */
const BATCH_MS = 200
const PROVIDER = 'deepseek-official'
const MODEL = 'deepseek-v4-flash'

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

/** A command that is started in the background. */
export function background(command: string, job: string): CallSpec {
  return { tool: 'bash', args: { command, run_in_background: true }, output: `started background job ${job}`, job }
}

/** A command that outlasts its time-out, which makes it a job. */
export function overdue(command: string, job: string, output = '(no output)', ms = 800): CallSpec {
  const marker = `[still running after ${ms}ms; moved to background job ${job}]`
  return bash(command, `${output}\n${marker}\nThe command keeps running in the background.`, { job, ms })
}

export function jobOutput(job: string, output: string, status = 'running'): CallSpec {
  return { tool: 'job_output', args: { job_id: job }, output: `${output}\n[status: ${status}]` }
}

/** Returns at once. `LogBuilder.child` begins the subagent's own log, and `childEnded` tells the parent of its end. */
export function subagent(id: string, label: string, prompt = 'Look into it.'): CallSpec {
  const args = { description: label, prompt }
  return { tool: 'subagent', args, output: `started subagent ${id}`, child: { id, label }, ms: 100 }
}

export function sendMessage(id: string, message: string): CallSpec {
  return { tool: 'send_message', args: { agent_id: id, message }, output: `message delivered to agent ${id}` }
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

/** The end that a foreground command's result tells of. */
function jobEndOf({ output, error }: CallSpec): JobEnd {
  const [, code, signal] =
    /\[(?:exit code: (\d+)|killed by signal: (SIG\w+))\]$/.exec(typeof output === 'string' ? output : '') ?? []
  return error ? 'stopped' : ((signal as JobEnd | undefined) ?? Number(code ?? 0))
}

/** Writes a session the way DSH does: as 0.2.1, in format 4, unless another is asked for. The same calls always give the same bytes. */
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
  #stepState: 'ended' | 'open' | 'retrying' = 'ended'
  #jobs = new Map<string, object>()

  constructor({
    version = 4,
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

  /** The log of a subagent that this session has just started, up to its task. */
  child(id: string, label: string, task = 'Look into it.'): LogBuilder {
    const { version, time: createdAt, id: parentSession } = this
    return new LogBuilder({ version, id, cwd: this.header.cwd as string, createdAt, parentSession, origin: 'subagent' })
      .event('subagent/descriptor', { version: 3, mode: 'continuable', provider: 'spawn', label })
      .start([task, `Your parent agent id is "${parentSession}". Send it your result.`])
  }

  message(texts: string | string[], source: object = { kind: 'user' }, surfaceOp: unknown = 'append'): this {
    const content = [texts].flat().map((text) => ({ type: 'text', text }))
    return this.event('user/message', { id: `message-${this.seq}`, role: 'user', content, source }, { surfaceOp })
  }

  /** Without a prompt, for a turn that a notice or another agent's message starts. */
  start(prompt?: string | string[]): this {
    this.stepNumber = 0
    this.#stepState = 'ended'
    this.event('turn/start', { turn: ++this.turnNumber })
    return prompt === undefined ? this : this.message(prompt)
  }

  /** What another agent said with `send_message`. */
  relay(senderSessionId: string, text: string): this {
    const source = { kind: 'agent-message', form: 'relay', senderSessionId }
    return this.message([`Agent ${senderSessionId} sent a message: `, text], source)
  }

  childEnded(id: string, ending: keyof typeof CHILD_ENDS, answer?: string): this {
    const summary = `Background subagent ${id} ${CHILD_ENDS[ending]}.`
    const closing = answer === undefined ? ['It left no closing message.'] : ['Its closing message:', answer]
    return this.message([summary, ...closing], {
      kind: 'subagent-settled',
      form: 'notice',
      summary,
      senderSessionId: id,
    })
  }

  settle(jobId: string, end: JobEnd): this {
    const detail = typeof end === 'number' ? `exit code: ${end}` : `signal: ${end === 'stopped' ? 'SIGTERM' : end}`
    const job = this.#jobs.get(jobId)
    this.#jobs.delete(jobId)
    return this.event('job/settled', {
      ...job,
      finishedAt: this.time + 1,
      status: typeof end === 'number' ? 'completed' : 'killed',
      cause: end === 'stopped' ? 'kill' : 'producer',
      producerReported: true,
      detail,
    })
  }

  end(reason: object = { kind: 'completed' }): this {
    return this.#endStep().event('turn/end', { turn: this.turnNumber, reason })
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
    const made = calls.map((call, index) => ({
      ...call,
      id: call.id ?? `call_${this.seq}_${index}`,
      raw: typeof call.args === 'string' ? call.args : JSON.stringify(call.args),
    }))
    const at = this.#startStep()
    this.answer([
      ...(thinking === undefined ? [] : [{ type: 'reasoning', text: thinking }]),
      ...(text === undefined ? [] : [{ type: 'text', text }]),
      ...made.map(({ id, tool, raw }) => ({ type: 'tool-call', id, name: tool, arguments: raw })),
    ])
    for (const { id, tool, raw } of made) this.event('tool/call', { ...at, callId: id, name: tool, arguments: raw })
    for (const call of made) {
      call.during?.(call.id)
      this.#run(call, call.id, call.id)
      if (call.output !== null) this.result(call.id, call)
    }
    return made.some(({ output }) => output === null) ? this : this.#endStep()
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
  nested(rootCallId: string, call: CallSpec): this {
    const { tool, args, output, error } = call
    const type = this.version >= 3 ? 'tool/ptc-dispatch' : 'tool/code-dispatch'
    const data = {
      rootCallId,
      parentCallId: rootCallId,
      subCallId: `${rootCallId}:ptc:${this.seq}`,
      name: tool,
      arguments: args,
    }
    this.event(`${type}-start`, data).#run(call, data.subCallId, rootCallId)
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
    const at = this.#startStep()
    const chunk = { type: 'finish', reason: { kind: 'error', failure } }
    this.wait(300)
    if (this.version < 2) return this.event('assistant/chunk', { ...at, chunk })
    return this.event('assistant/attempt', { ...at, stream: [{ type: 'chunk', time: this.time, chunk }] })
  }

  /** A refusal after which DSH backs off and asks again, in the same step. */
  retry(failure: { message: string; code: string }, delayMs = 600): this {
    this.refusal(failure)
    const attempt = { retryId: `retry-${this.seq}`, turn: this.turnNumber, step: this.stepNumber, retry: 1 }
    const policy = { provider: PROVIDER, mode: 'normal', policyKey: 'normal', maxRetries: 5, delayMs }
    this.#stepState = 'retrying'
    return this.event('llm/retry', { ...attempt, ...policy, failure })
      .wait(delayMs)
      .event('llm/retry-started', attempt)
  }

  /** Takes the place of a stretch of what the model sees. */
  replacing(start: number, end: number): object {
    return this.version >= 3 ? { op: 'replace', startSeq: start, endSeq: end } : { op: 'replace', start, end }
  }

  compact(summary: string, start: number, end: number): this {
    const compactionId = `compaction-${this.seq}`
    const shadowedSeqs = this.rows.flatMap(({ seq, surfaceOp }) => {
      return surfaceOp && Number(seq) >= start && Number(seq) <= end ? [seq] : []
    })
    this.#contextTokens = 4500
    this.event('compaction/start', { compactionId, turn: null }).wait(1800)
    this.event('compaction/summary', {
      compactionId,
      summary: [{ type: 'text', text: summary }],
      shadowedRange: { start, end },
      shadowedSeqs,
      shadowedTokenCount: 4000,
      provider: PROVIDER,
      model: MODEL,
    })
    const source = this.version >= 4 ? { kind: 'compact-checkpoint' } : { kind: 'plugin', plugin: 'compact' }
    this.message(summary, { ...source, compactionId }, this.replacing(start, end))
    this.rows.at(-1)!.sourceEventSeqs = [this.seq - 3, this.seq - 2, ...shadowedSeqs]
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
    const firstSeq = this.seq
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
    const source = { kind: 'model', provider: PROVIDER, model: MODEL }
    const message = { id: `answer-${this.seq}`, role: 'assistant', content, source }
    const sourceEventSeqs = Array.from({ length: this.seq - firstSeq }, (_, index) => firstSeq + index)
    this.event(
      'assistant/message',
      { ...at, message, usage, stream: this.version < 2 ? undefined : stream },
      { ...(this.version < 2 && { sourceEventSeqs }), surfaceOp: 'append' },
    )
  }

  #startStep(): { turn: number; step: number } {
    if (this.#stepState !== 'retrying')
      this.#endStep().event('step/start', { turn: this.turnNumber, step: ++this.stepNumber })
    this.#stepState = 'open'
    return { turn: this.turnNumber, step: this.stepNumber }
  }

  #endStep(): this {
    if (this.#stepState !== 'ended') this.event('step/end', { turn: this.turnNumber, step: this.stepNumber })
    this.#stepState = 'ended'
    return this
  }

  /** What lies between a call and its result. In format 4, every command that gets to run is a job. */
  #run(call: CallSpec, callId: string, rootCallId: string): void {
    const { tool, args, output, error, child, job: jobId = `bash-${this.seq}`, ms = 10 } = call
    const isJob = this.version >= 4 && tool === 'bash' && typeof args === 'object' && (!error || error === 'ABORTED')
    if (isJob) {
      const { command: label } = args as { command?: string }
      const toolCall = { callId, rootCallId }
      this.#jobs.set(jobId, { jobId, owner: this.id, kind: 'bash', label, startedAt: this.time + 1, toolCall })
      this.event('job/registered', this.#jobs.get(jobId))
    }
    if (child && this.version >= 4) {
      const { id: childId, label } = child
      this.event('subagent/catalog', { version: 0, childId, childCreatedAt: this.time, mode: 'continuable', label })
    }
    if (output === null) return
    const settles = isJob && call.job === undefined
    // Each event takes a millisecond, and a call is to take as long with a job as without.
    this.wait(Math.max(0, ms - Number(isJob) - Number(settles)))
    if (settles) this.settle(jobId, jobEndOf(call))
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
