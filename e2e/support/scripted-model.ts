import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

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
  DELEGATE: ['subagent', { description: 'Helper', prompt: 'Say hello.', run_in_background: false }],
  WRITE: ['write', { file_path: 'written.txt', content: 'x' }],
}

/** `CALL ["tool", {…}]` makes any call. A framed message that begins with `SAY` is answered with its rest, and one with `ECHO` with itself. */
function scriptFor(prompt) {
  const [, sender, reply] = /from-session: (\S+)[^]*begins ---\n(?:SAY |(?=ECHO))(.*)/.exec(prompt) ?? []
  if (sender) return ['sessions_send', { session_id: sender, message: reply }]
  const last = prompt.split('\n').at(-1)
  if (last.startsWith('CALL ')) return JSON.parse(last.slice('CALL '.length))
  return last.startsWith('[herdr]') ? undefined : Object.entries(SCRIPTS).find(([word]) => last.includes(word))?.[1]
}

const textOf = ({ content }) => (Array.isArray(content) ? content.map((part) => part.text).join('') : (content ?? ''))
const isPrompt = (message) =>
  message.role === 'user' && !/^(Current runtime context|<system-reminder>)/.test(textOf(message))

/** Where the prompt to answer is. An agent's news can be steered into any turn, and does not displace that turn's prompt. */
function promptIndex(messages) {
  const answered = messages.findLastIndex(({ role, tool_calls: calls }) => role === 'assistant' && !calls?.length)
  const asked = messages.findLastIndex((message) => isPrompt(message) && !textOf(message).startsWith('[herdr]'))
  return asked > answered ? asked : messages.findLastIndex(isPrompt)
}

/** A model endpoint for a real DSH, on loopback. */
export class ScriptedModel {
  /** For each session, the prompts in its latest request: what the model has really been given. */
  prompts = new Map()
  /** The names of the tools in the latest request, and for each prompt the result of its call. */
  tools = []
  results = new Map()
  #server = createServer((request, response) => void this.#answer(request, response))
  #calls = 0

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    return `http://127.0.0.1:${this.#server.address().port}`
  }

  stop() {
    this.#server.close()
    this.#server.closeAllConnections()
  }

  async #answer(request, response) {
    const { messages, tools } = await json(request)
    const round = messages.slice(promptIndex(messages))
    const prompt = textOf(round[0])
    const last = prompt.split('\n').at(-1)
    const send = (delta, finish) => {
      const usage = { prompt_tokens: 1000, completion_tokens: 10, prompt_cache_hit_tokens: 0 }
      const chunks = [
        { choices: [{ index: 0, delta, finish_reason: null }] },
        { choices: [{ index: 0, delta: {}, finish_reason: finish }], usage },
      ]
      response.writeHead(200, { 'content-type': 'text/event-stream' })
      response.end(
        [...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]'].map((data) => `data: ${data}\n\n`).join(''),
      )
    }
    if (!tools) return send({ content: 'Untitled work' }, 'stop')

    this.prompts.set(request.headers['x-deepseek-harness-session-id'], messages.filter(isPrompt).map(textOf))
    if (last.includes('BROKE'))
      return response.writeHead(402).end(JSON.stringify({ error: { message: 'Insufficient Balance' } }))
    const result = round.findLast(({ role }) => role === 'tool')
    this.tools = tools.map((tool) => tool.function.name)
    if (result) this.results.set(prompt, textOf(result))
    const script = scriptFor(prompt)
    if (result || !script)
      return send({ content: result ? `The tool said: ${textOf(result)}` : `You said: ${last}` }, 'stop')
    const call = { name: script[0], arguments: JSON.stringify(script[1]) }
    return send(
      { tool_calls: [{ index: 0, id: `call_${++this.#calls}`, type: 'function', function: call }] },
      'tool_calls',
    )
  }
}
