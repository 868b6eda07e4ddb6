import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { text as allText } from 'node:stream/consumers'
import { expect } from '@playwright/test'
import { ROOT } from './sandbox.ts'
import { ScriptedModel } from './scripted-model.ts'

const PROGRAM = join(ROOT, 'e2e/dsh/node_modules/@deepseek-ai/dsh/lib/bin.js')
/** Without these two plugins, DSH dials nothing but the model. */
const PATCH = ['session-telemetry-otel', 'web-search-deepseek'].map((id) => `- id: ${id}\n  disabled: true\n`).join('')

/** A real `dsh web` on a sandbox's home, talking to a scripted model. */
export class RealDsh {
  model = new ScriptedModel()
  #port = 0
  /** A killed DSH leaves its temporary folders behind, so they go into the sandbox. */
  #temp

  constructor(sandbox) {
    this.sandbox = sandbox
    this.project = join(sandbox.root, 'project')
    this.#temp = join(sandbox.root, 'temp')
    for (const folder of [this.project, this.#temp]) mkdirSync(folder, { recursive: true })
    sandbox.file('dsh/cordis.patch.yml', PATCH)
  }

  run(args, stderr = 'inherit') {
    const { DSH_WEB_URL: _, ...inherited } = this.sandbox.env
    const endpoints = { DEEPSEEK_BASE_URL: this.modelUrl, DEEPSEEK_SEARCH_BASE_URL: this.modelUrl }
    const env = {
      ...inherited,
      ...endpoints,
      DEEPSEEK_API_KEY: 'dummy',
      DSH_TELEMETRY_DISABLED: '1',
      TMPDIR: this.#temp,
    }
    return spawn(process.execPath, [PROGRAM, ...args], { env, cwd: this.project, stdio: ['ignore', 'pipe', stderr] })
  }

  async #runWeb(stderr) {
    this.modelUrl ??= await this.model.start()
    this.process = this.run(['web', '--no-open', '--host', '127.0.0.1', '--port', String(this.#port)], stderr)
  }

  /** What it prints on a home that stops it starting. */
  async failureToStart() {
    await this.#runWeb('pipe')
    return allText(this.process.stderr)
  }

  /** Started again, it takes the same port. */
  async start() {
    await this.#runWeb()
    const [line] = await once(createInterface(this.process.stdout), 'line')
    this.origin = /http:\S+/.exec(line)[0]
    this.#port = new URL(this.origin).port
    await expect(() => this.call('session.list', {})).toPass()
  }

  async kill() {
    if (this.process.exitCode !== null || this.process.signalCode !== null) return
    this.process.kill('SIGKILL')
    await once(this.process, 'exit')
  }

  async stop() {
    // Lets a command that is still waiting end by itself.
    this.sandbox.file('project/go', '')
    await this.kill()
    this.model.stop()
  }

  async post(path, body) {
    const response = await fetch(this.origin + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', connection: 'close' },
      body: JSON.stringify(body),
    })
    return response.json()
  }

  async result(method, payload, rpcId = randomUUID()) {
    return (await this.post(`/api/${method}`, { type: 'client-request', rpcId, method, payload })).result
  }

  async call(method, payload) {
    const { ok, value, error } = await this.result(method, payload)
    if (!ok) throw new Error(`${method}: ${error.code}: ${error.message}`)
    return value
  }

  prompt(sessionId, text) {
    return this.call('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] })
  }

  /** Has a session's model make a call, and gives the result as the model gets it. */
  async tool(sessionId, name, args = {}) {
    const prompt = `${randomUUID()}\nCALL ${JSON.stringify([name, args])}`
    await this.prompt(sessionId, prompt)
    await expect.poll(() => this.model.results.has(prompt), { timeout: 60_000, intervals: [50] }).toBe(true)
    return this.model.results.get(prompt)
  }

  /** A session with one finished turn, on the disk. */
  async session(title, firstPrompt = 'Hello.') {
    const { sessionId } = await this.call('session.create', { cwd: this.project })
    await this.call('session.rename', { sessionId, title })
    await this.prompt(sessionId, firstPrompt)
    const outcome = async () =>
      JSON.parse((await this.sandbox.runAsync('list', '--json')).stdout).sessions.find(({ id }) => id === sessionId)
        ?.outcome
    await expect.poll(outcome).toBe('completed')
    return sessionId
  }
}
