import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'

/** herdr's wait can miss a turn that is over at once, so only a prompt with QUICK in it gets one. */
const THINKING_MS = 400

const bash = (command) => ['bash', { command }]

/** The calls that pi makes, by a word in its prompt. */
const SCRIPTS = {
  EDIT: (result) => [
    ['write', { path: 'cart.js', content: 'export const total = (items) => sum(items)\n' }],
    bash('echo notes > "new notes.md" && git add cart.js && git commit -qm Sum && ls missing-folder'),
    [
      'write',
      {
        path: result,
        content: '---\nstatus: completed\nsummary: Totals are summed.\ntests: none run\n---\nOnly cart.js needed it.\n',
      },
    ],
  ],
  WAIT: () => [bash('until [ -e ~/go ]; do sleep 0.1; done')],
  LENGTHY: () => [bash(`echo migrate ${'the shop, '.repeat(12)}> migrated.txt && rm cart.js`)],
  TOWERING: () => [bash(`${'echo migrate\n'.repeat(60)}rm README.md`)],
  RISKY: () => [bash('echo migrate > migrated.txt')],
}

const textOf = ({ content }) => (Array.isArray(content) ? content.map((part) => part.text).join('') : (content ?? ''))

/** A model endpoint for a real pi, on loopback. */
export class PiModel {
  /** Every prompt that has reached the model, once for each time that it was sent. */
  prompts = []
  #server = createServer((request, response) => void this.#answer(request, response))
  #calls = 0

  constructor(scripts = SCRIPTS) {
    this.scripts = scripts
  }

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    return `http://127.0.0.1:${this.#server.address().port}/v1`
  }

  stop() {
    this.#server.close()
    this.#server.closeAllConnections()
  }

  async #answer(request, response) {
    const { messages } = await json(request)
    const round = messages.slice(messages.findLastIndex(({ role }) => role === 'user'))
    const prompt = textOf(round[0])
    const [, said = prompt] = /(?:## Objective|<agent-message.*>(?:\n[A-Z]+(?=\n[^<]))?)\n(.*)/.exec(prompt) ?? []
    if (round.length === 1) this.prompts.push(said)
    if (round.length === 1 && !said.includes('QUICK')) await setTimeout(THINKING_MS)
    if (said.includes('BROKE'))
      return response.writeHead(402).end(JSON.stringify({ error: { message: 'Insufficient Balance' } }))

    const script = Object.entries(this.scripts).find(([word]) => said.includes(word))?.[1](
      /COMPLETE (.*)/.exec(prompt)?.[1],
    )
    const [name, args] = script?.[round.filter(({ role }) => role === 'tool').length] ?? []
    const call = {
      index: 0,
      id: `call_${++this.#calls}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    }
    const chunks = [
      { choices: [{ index: 0, delta: name ? { tool_calls: [call] } : { content: `Done with: ${said}` } }] },
      {
        choices: [{ index: 0, delta: {}, finish_reason: name ? 'tool_calls' : 'stop' }],
        usage: { prompt_tokens: 1000, completion_tokens: 10 },
      },
    ]
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    response.end(
      [...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]'].map((data) => `data: ${data}\n\n`).join(''),
    )
  }
}
