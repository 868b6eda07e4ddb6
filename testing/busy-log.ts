import { appendFileSync } from 'node:fs'
import { edit, LogBuilder } from './log-builder.ts'

const NAMES = `cart total price tax order stock invoice refund coupon ledger queue retry parse build deploy schema index
  cache token session`.split(/\s+/)
const ENGLISH = [...NAMES, ...'the a of to and in is it for on with that first then check run fix missing'.split(' ')]
const CHINESE = '库存 订单 价格 核对 运行 脚本 输出 测试 失败 已经 修改 然后 the'.split(' ')

/** DSH sends its system prompt and the schemas of all tools again when a setting changes, about this often. */
const TURNS_PER_HEADER = 20

/**
 * A long working session in the proportions of one recorded from DSH: its lines of each type, their sizes, their keys
 * in DSH's order, and its frames. `LogBuilder` leaves out most of that, since no test of behaviour needs it.
 */
export class BusyLog extends LogBuilder {
  frameCount = 0
  #state
  #vocabulary = ENGLISH

  constructor({ seed = 1, ...header } = {}) {
    super(header)
    this.#state = seed
  }

  /** Works on until the log has so many events, or turns. With a path, the frames go to that file as they come. */
  work({ events = Infinity, turns = Infinity }, path) {
    while (this.seq < events && this.turnNumber < turns) {
      this.#task()
      if (path && this.rows.length > 10_000) this.appendTo(path)
    }
    if (path) this.appendTo(path)
    return this
  }

  appendTo(path) {
    const frames = this.drainFrames()
    this.frameCount += frames.length
    appendFileSync(path, Buffer.concat(frames))
  }

  start(prompt) {
    const source = { kind: 'user', rpcId: this.#uuid() }
    const message = { content: [{ type: 'text', text: prompt }], source, role: 'user', id: this.#uuid() }
    const queue = { target: 'next-turn', start: 0 }
    this.stepNumber = 0
    this.event('agent/inbox/spliced', { ...queue, inserted: [message] })
    this.event('turn/start', { turn: ++this.turnNumber })
    this.event('agent/inbox/spliced', { ...queue, removedCount: 1, inserted: [] })
    this.event('user/message', message, { surfaceOp: 'append' })
    return this.turnNumber % TURNS_PER_HEADER === 1 ? this.#requestHeader() : this
  }

  result(...args) {
    const row = super.result(...args).rows.at(-1)
    row.data.message.id = this.#uuid()
    return this
  }

  answer(content) {
    const at = { turn: this.turnNumber, step: this.stepNumber }
    const firstSeq = this.seq
    const stream = []
    const chunk = (body) => {
      if (this.version < 2) this.event('assistant/chunk', { ...at, chunk: body })
      else stream.push({ type: 'chunk', time: ++this.time, chunk: body })
    }
    this.wait(200 + this.#random(600))
    for (const [index, { type, text, id, name, arguments: raw }] of content.entries()) {
      chunk({ type: 'block-start', index, blockType: type })
      if (type === 'tool-call') {
        const halves = [raw.slice(0, raw.length >> 1), raw.slice(raw.length >> 1)]
        for (const argumentsDelta of halves) chunk({ type: 'tool-call-delta', index, id, name, argumentsDelta })
        continue
      }
      const words = text.match(/\S+\s*/g)
      for (let texts; (texts = words.splice(0, 16)).length > 0;) {
        if (texts.length >= 3) this.#packed(`${type}-chunks`, index, texts, stream)
        else for (const piece of texts) chunk({ type: `${type}-delta`, index, text: piece })
      }
    }
    for (const [index, block] of content.entries()) chunk({ type: 'block-end', index, block })
    const usage = { inputTokens: 1000 + this.#random(900), outputTokens: 20 + this.#random(60) }
    usage.cacheReadTokens = 7000 + 100 * (this.turnNumber % 400)
    chunk({ type: 'usage', usage })
    chunk({ type: 'finish', reason: { kind: content.at(-1).type === 'tool-call' ? 'tool-calls' : 'stop' } })

    const source = { kind: 'model', provider: 'deepseek-official', model: 'deepseek-v4-flash' }
    const data = { ...at, message: { role: 'assistant', content, source, id: this.#uuid() }, usage }
    if (this.version >= 2) return this.event('assistant/message', { ...data, stream }, { surfaceOp: 'append' })
    const sourceEventSeqs = Array.from({ length: this.seq - firstSeq }, (_, index) => firstSeq + index)
    this.event('assistant/message', data, { sourceEventSeqs, surfaceOp: 'append' })
  }

  /** DSH makes its log durable before each request to the model and each tool call. */
  flushesAfter({ type }) {
    return ['step/start', 'step/end', 'tool/call'].includes(type)
  }

  #task() {
    this.#vocabulary = this.#random(5) === 0 ? CHINESE : ENGLISH
    const path = `src/${this.#pick(NAMES)}${this.#random(400)}.js`
    const args = { command: `node --test ${path}`, description: this.#words(4) }
    const run = (output) => ({ tool: 'bash', args, output, ms: 150 + this.#random(2000) })
    const read = { tool: 'read', args: { file_path: path }, output: this.#code(26) }
    const failure = `${this.#code(2)}\nAssertionError: ${this.#random(9000)} == ${this.#random(9000)}\n[exit code: 1]`
    const steps = [
      { thinking: this.#random(3) === 0 ? this.#words(12) : undefined, calls: [read] },
      this.#random(2) === 0 && run(failure),
      this.#random(3) === 0 && { text: this.#words(8), calls: [edit(path, this.#code(1), this.#code(2))] },
      this.#random(4) === 0 && run(this.#code(2)),
      this.#words(4 + this.#random(16)),
    ]
    this.wait(this.#random(20_000)).turn(this.#words(14), ...steps.filter(Boolean))
  }

  #requestHeader() {
    const text = (lines) =>
      Array.from({ length: lines }, () => `${this.#words(12, ENGLISH)} ${this.#hex(8)}.`).join(' ')
    const tools = Array.from({ length: 25 }, (_, index) => ({
      name: `tool${index}`,
      description: text(9),
      parameters: { type: 'object', properties: { path: { type: 'string', description: text(3) } } },
    }))
    const config = { provider: 'deepseek-official', model: 'deepseek-v4-flash' }
    const system = this.version < 3 ? 'You are an agent. '.repeat(400) : undefined
    return this.event('request/header', { header: { config, system, tools }, reason: 'change' })
  }

  #packed(type, index, texts, stream) {
    const run = { index, dt: texts.slice(1).map(() => 10 + this.#random(5)), texts }
    const time0 = ++this.time
    if (this.version >= 2) stream.push({ type, time0, ...run })
    else {
      this.rows.push({ type, seq0: this.seq, time0, data: { turn: this.turnNumber, step: this.stepNumber, ...run } })
      this.seq += texts.length
    }
    this.wait(run.dt.reduce((sum, gap) => sum + gap, 12))
  }

  #random(below) {
    return (this.#state = (this.#state * 48_271) % 2_147_483_647) % below
  }

  #pick(choices) {
    return choices[this.#random(choices.length)]
  }

  #words(count, vocabulary = this.#vocabulary) {
    return Array.from({ length: count }, () => this.#pick(vocabulary)).join(' ')
  }

  #code(lines) {
    const line = () => `const ${this.#pick(NAMES)}${this.#random(5000)} = '${this.#words(2, ENGLISH)} ${this.#hex(10)}'`
    return Array.from({ length: lines }, line).join('\n')
  }

  #hex(digits) {
    return Array.from({ length: digits }, () => this.#random(16).toString(16)).join('')
  }

  #uuid() {
    return [8, 4, 4, 4, 12].map((digits) => this.#hex(digits)).join('-')
  }
}
