import { once } from 'node:events'
import { createServer } from 'node:http'
import { PassThrough } from 'node:stream'
import { json } from 'node:stream/consumers'
import { DIALECTS } from './model-dialects.ts'

const bash = (command, rest) => ['bash', { command, description: 'Run it', ...rest }]

/** The tool that a prompt calls for, by a word in its last line. Any other prompt is only echoed. */
const SCRIPTS = {
  SLOW: bash('until [ -e go ]; do sleep 0.05; done'),
  ESCALATE: bash('echo granted > granted.txt', {
    sandbox_permissions: 'danger-full-access',
    justification: 'It writes a report.',
  }),
  ASK: [
    'ask_user_question',
    { questions: [{ id: 'currency', question: 'Which currency?', options: [{ label: 'EUR' }, { label: 'JPY' }] }] },
  ],
  DELEGATE: ['subagent', { description: 'Helper', prompt: 'Say hello.' }],
  WRITE: ['write', { file_path: 'written.txt', content: 'x' }],
}

/** `CIRCLE` makes the same call this often, and then leaves its turn open as `DICTATE` does. */
const LAPS = 6

/** `CALL ["tool", {…}]` makes any call. A framed message that begins with `SAY` is answered with its rest, and one with `ECHO` with itself. */
function scriptFor(prompt) {
  const [, sender, reply] = /from-session: (\S+)[^]*begins ---\n(?:SAY |(?=ECHO))(.*)/.exec(prompt) ?? []
  if (sender) return ['sessions_send', { session_id: sender, message: reply }]
  const last = prompt.split('\n').at(-1)
  if (last.startsWith('CALL ')) return JSON.parse(last.slice('CALL '.length))
  return last.startsWith('[herdr]') ? undefined : Object.entries(SCRIPTS).find(([word]) => last.includes(word))?.[1]
}

const ADDED_BY_DSH =
  /^(Current runtime context|The working directory changed|Time sampled|The approval policy changed|\[model changed|Image (?:".*" \()?sha256:|Your parent agent id|You are repeating|Repeated tool call|<system-reminder>)/
const isPrompt = ({ role, text }) => role === 'user' && !ADDED_BY_DSH.test(text)

/** Where the prompt to answer is. An agent's news can be steered into any turn, and does not displace that turn's prompt. */
function promptIndex(entries) {
  const answered = entries.findLastIndex(({ role, calls }) => role === 'assistant' && !calls)
  const asked = entries.findLastIndex((entry) => isPrompt(entry) && !entry.text.startsWith('[herdr]'))
  return asked > answered ? asked : entries.findLastIndex(isPrompt)
}

/** A model endpoint for a real DSH, on loopback. */
export class ScriptedModel {
  /** For each session, the prompts in its latest request: what the model has really been given. */
  prompts = new Map()
  /** For each session, its latest request for an answer, as it came. */
  requests = new Map()
  /** The names of the tools in the latest request, and for each prompt the result of its call. */
  tools = []
  results = new Map()
  /** The answer to the latest prompt that begins with `DICTATE`. The test writes it piece by piece, and ends it. */
  dictation
  #server = createServer((request, response) => void this.#serve(request, response))
  #calls = 0

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    return `http://127.0.0.1:${this.#server.address().port}`
  }

  stop() {
    this.#server.close()
    this.#server.closeAllConnections()
  }

  forget() {
    this.dictation?.end()
    Object.assign(this, {
      prompts: new Map(),
      requests: new Map(),
      tools: [],
      results: new Map(),
      dictation: undefined,
    })
  }

  async #serve(request, response) {
    const dialect = DIALECTS[request.url]
    // A DSH that is killed leaves its request half sent.
    const body = dialect && (await json(request).catch(() => undefined))
    if (!body) return void response.writeHead(404).end()
    const sessionId = request.headers['x-deepseek-harness-session-id']
    if (body.tools) this.requests.set(sessionId, body)
    const answer = this.#answer(sessionId, dialect.entries(body), dialect.toolNames(body))
    if (answer.error) return void response.writeHead(402).end(JSON.stringify(answer))
    await dialect.write(response.writeHead(200, { 'content-type': 'text/event-stream' }), answer)
    response.end()
  }

  #answer(sessionId, entries, tools) {
    if (!tools) return { texts: ['Untitled work'] }
    const round = entries.slice(promptIndex(entries))
    const prompt = round[0].text
    const last = prompt.split('\n').at(-1)
    this.prompts.set(
      sessionId,
      entries.filter(isPrompt).map(({ text }) => text),
    )
    this.tools = tools
    if (last.includes('BROKE')) return { error: { message: 'Insufficient Balance' } }
    const isCircling = last.includes('CIRCLE')
    if (isCircling && round.filter(({ role }) => role === 'tool').length < LAPS) return this.#call(bash('cat lock'))
    if (isCircling || last.startsWith('DICTATE'))
      return { texts: (this.dictation = new PassThrough({ objectMode: true })) }
    const result = round.findLast(({ role }) => role === 'tool')
    if (result) {
      this.results.set(prompt, result.text)
      return { texts: [`The tool said: ${result.text}`] }
    }
    const script = scriptFor(prompt)
    return script ? this.#call(script) : { texts: [`You said: ${last}`] }
  }

  #call([name, args]) {
    return { call: { id: `call_${++this.#calls}`, name, args } }
  }
}
