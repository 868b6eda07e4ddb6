import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { text as allText } from 'node:stream/consumers'
import { DSH_WHEEL } from '../../scripts/test-programs.js'
import { rawRows } from '#testing/faults.ts'
import { ROOT } from '#testing/sandbox.ts'
import { eventually } from './eventually.ts'
import { ScriptedModel } from './scripted-model.ts'

/** The real `dsh web` 0.2.1 on a sandbox's home, talking to a scripted model. */
export class RealDsh {
  static command = [DSH_WHEEL.program]
  static env = { NODE_OPTIONS: `--require=${JSON.stringify(join(ROOT, 'e2e/dsh/mend-wheel.cjs'))}` }
  /** Without these plugins, DSH dials nothing but the model. */
  static disabled = ['session-telemetry-otel', 'web-search-deepseek', 'office-to-pdf']

  model = new ScriptedModel()
  #port = 0
  #cookie = ''
  /** A killed DSH leaves its temporary folders behind, so they go into the sandbox. */
  #temp

  constructor(sandbox) {
    this.sandbox = sandbox
    this.home = sandbox.places.home
    this.project = join(sandbox.root, 'project')
    this.#temp = join(sandbox.root, 'temp')
    for (const folder of [this.project, this.#temp]) mkdirSync(folder, { recursive: true })
    this.setUpHome()
  }

  setUpHome() {
    mkdirSync(this.home, { recursive: true })
    const patch = this.constructor.disabled.map((id) => `- id: ${id}\n  disabled: true\n`).join('')
    writeFileSync(join(this.home, 'cordis.patch.yml'), patch)
  }

  run(args, stderr = 'inherit') {
    const { DSH_WEB_URL: _, ...inherited } = this.sandbox.env
    const endpoints = { DEEPSEEK_BASE_URL: this.modelUrl, DEEPSEEK_SEARCH_BASE_URL: this.modelUrl }
    const env = {
      ...inherited,
      ...endpoints,
      ...this.constructor.env,
      DEEPSEEK_API_KEY: 'dummy',
      DSH_TELEMETRY_DISABLED: '1',
      TMPDIR: this.#temp,
    }
    const [program, ...first] = this.constructor.command
    return spawn(program, [...first, ...args], { env, cwd: this.project, stdio: ['ignore', 'pipe', stderr] })
  }

  async runWeb(stderr) {
    this.modelUrl ??= await this.model.start()
    this.process = this.run(['web', '--no-open', '--host', '127.0.0.1', '--port', String(this.#port)], stderr)
  }

  /** Waits only for its address and a sign-in. On some homes it then answers no call. */
  async listen() {
    await this.runWeb()
    const [line] = await once(createInterface(this.process.stdout), 'line')
    /** As it prints it, with a token that is new at each start. */
    this.url = /http:\S+/.exec(line)[0]
    ;({ origin: this.origin, port: this.#port } = new URL(this.url))
    await eventually(async () => {
      const { headers } = await fetch(this.url, { redirect: 'manual', headers: { connection: 'close' } })
      this.#cookie = headers.getSetCookie()[0]?.split(';')[0] ?? ''
    })
  }

  /** Started again, it takes the same port. */
  async start() {
    await this.listen()
    await eventually(() => this.list())
  }

  async kill() {
    if (!this.process || this.process.exitCode !== null || this.process.signalCode !== null) return
    this.process.kill('SIGKILL')
    await once(this.process, 'exit')
  }

  /** Lets every `SLOW` command end. */
  go() {
    writeFileSync(join(this.project, 'go'), '')
  }

  async stop() {
    this.go()
    await this.kill()
    this.model.stop()
  }

  /** Any request, signed in. */
  fetch(path, body) {
    const headers = { 'content-type': 'application/json', connection: 'close', cookie: this.#cookie }
    return fetch(this.origin + path, { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) })
  }

  /** `{ ok, value, error }` for a payload that is given whole. */
  async post(method, payload) {
    const response = await this.fetch(`/api/${method}`, {
      type: 'client-request',
      rpcId: randomUUID(),
      method,
      payload,
    })
    return (await response.json()).result
  }

  /** `{ ok, value, error }` for the usual kind of call, whose one argument is a request. */
  result(method, request) {
    return this.post(method, { args: { [method === 'session/list' ? '_request' : 'request']: request } })
  }

  async call(method, request) {
    const { ok, value, error } = await this.result(method, request)
    if (!ok) throw new Error(`${method}: ${error.code}: ${error.message}`)
    return value
  }

  async list() {
    return (await this.call('session/list', {})).items
  }

  async isLoaded(sessionId) {
    return (await this.list()).find((row) => row.sessionId === sessionId).agentAvailable
  }

  /** Runs a slash command, such as `/permission read-only`. */
  async command(agentId, line, attachments = { submittedAttachments: [] }) {
    const outcome = await this.post('commands/execute', { args: { agentId, line, ...attachments } })
    assert.partialDeepStrictEqual(outcome, { value: { result: { kind: 'success' } } })
  }

  prompt(sessionId, text) {
    const content = [{ type: 'text', text }]
    return this.call('session/prompt', { requestId: randomUUID(), sessionId, mode: 'queue', content })
  }

  /** Has a session's model make a call, and gives the result as the model gets it. */
  async tool(sessionId, name, args = {}) {
    const prompt = `${randomUUID()}\nCALL ${JSON.stringify([name, args])}`
    await this.prompt(sessionId, prompt)
    await eventually(() => assert.ok(this.model.results.has(prompt), `${name} gave no result`))
    return this.model.results.get(prompt)
  }

  logOf(sessionId) {
    return globSync(join(this.home, 'sessions/*', sessionId, '*.zstd')).toSorted()[0]
  }

  /** Waits until a session's log has so many events of a type, and gives them. */
  async logged(sessionId, type, count = 1) {
    let events
    await eventually(() => {
      events = rawRows(readFileSync(this.logOf(sessionId))).filter((row) => row.type === type)
      assert.ok(events.length >= count, `${events.length} of ${count} ${type} events are logged`)
    })
    return events
  }

  /** A session with a title and no prompt. */
  async blank(title) {
    const { sessionId } = await this.call('session/create', { cwd: this.project })
    await this.call('session/rename', { sessionId, title })
    return sessionId
  }

  /** A session with one finished turn, on the disk. */
  async session(title, firstPrompt = 'Hello.') {
    const sessionId = await this.blank(title)
    await this.prompt(sessionId, firstPrompt)
    await this.logged(sessionId, 'turn/end')
    return sessionId
  }
}

/** The real DSH 0.1.0-rc.8, for the few tests of what its users are promised. It takes the same calls here. */
export class OldDsh extends RealDsh {
  static command = [process.execPath, join(ROOT, 'e2e/dsh/node_modules/@deepseek-ai/dsh/lib/bin.js')]
  static env = {}
  static disabled = ['session-telemetry-otel', 'web-search-deepseek']

  /** What it prints on a home that stops it starting. */
  async failureToStart() {
    await this.runWeb('pipe')
    return allText(this.process.stderr)
  }

  result(method, request) {
    return this.post(method.replace('/', '.'), { ...request, requestId: undefined })
  }

  command(agentId, line) {
    return super.command(agentId, line, { images: [] })
  }
}
