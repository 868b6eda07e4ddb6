import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'
import { DIALECTS } from './model-dialects.ts'

/** herdr's wait can miss a turn that is over at once, so only a prompt with QUICK in it gets one. */
const THINKING_MS = 400

const bash = (command) => ['bash', { command }]

/** The calls that an agent makes, by a word in its prompt. Each is given the path of its result, and its model. */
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

/** A command, as the shell tool that an agent has takes it. Codex asks leave only where the model tells it to. */
function inToolsOf(tools, [name, args]) {
  if (tools.includes(name)) return { name, args }
  if (tools.includes('Bash')) return { name: 'Bash', args }
  const leave = args.command.startsWith('rm ') && { sandbox_permissions: 'require_escalated', justification: 'May I?' }
  const call = { cmd: args.command, login: false, yield_time_ms: 30_000, ...leave }
  return {
    name: 'exec',
    args: `// @exec: {"yield_time_ms": 60000}\ntext(await tools.exec_command(${JSON.stringify(call)}))`,
  }
}

const OURS = /(?:## Objective|<agent-message.*>(?:\n[A-Z]+(?=\n[^<]))?)\n(.*)/
/** What agents add in the user's name. */
const ADDED = /^\s*(?:<(?!agent-message|pasted)|\[Request interrupted|$)/
const isPrompt = ({ role, text }) => OURS.test(role === 'tool' ? '' : text) || (role === 'user' && !ADDED.test(text))

const ERRORS = { BROKE: [402, 'Insufficient Balance'], UNAUTHORISED: [401, 'Invalid API key'] }

/** A model endpoint for the real agents, on loopback. */
export class AgentModel {
  /** The first line of every prompt that has reached the model, once for each time that it was sent. */
  prompts = []
  /** The latest request of an agent at work, and the whole prompt in it. */
  latest
  #server = createServer((request, response) => void this.#serve(request, response))
  #calls = 0

  constructor(scripts = SCRIPTS) {
    this.scripts = scripts
  }

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    return `http://127.0.0.1:${this.#server.address().port}`
  }

  stop() {
    this.#server.close()
    this.#server.closeAllConnections()
  }

  async #serve(request, response) {
    const dialect = DIALECTS[request.url.split('?')[0]]
    const body = dialect && (await json(request).catch(() => undefined))
    if (!body) return void response.writeHead(404).end()
    const tools = dialect.toolNames(body)
    // Without tools, it asks for a title.
    const { status, message, ...answer } = tools?.length
      ? await this.#answer(body, dialect.entries(body), tools)
      : { texts: ['{"title":"Untitled work"}'] }
    if (status) return void response.writeHead(status).end(JSON.stringify({ error: { message } }))
    await dialect.write(response.writeHead(200, { 'content-type': 'text/event-stream' }), answer)
    response.end()
  }

  async #answer(body, entries, tools) {
    const [{ text: prompt }, ...round] = entries.slice(entries.findLastIndex(isPrompt))
    const [, said = prompt] = OURS.exec(prompt) ?? []
    const step = round.filter(({ role }) => role === 'tool').length
    const byWord = (table) => Object.entries(table).find(([word]) => said.includes(word))?.[1]
    this.latest = { body, prompt }
    if (step === 0) this.prompts.push(said)
    if (step === 0 && !said.includes('QUICK')) await setTimeout(THINKING_MS)
    if (said.includes('SILENT')) await once(this.#server, 'close')
    const [status, message] = byWord(ERRORS) ?? []
    if (status) return { status, message }
    const call = byWord(this.scripts)?.(/COMPLETE (.*)/.exec(prompt)?.[1], body.model)[step]
    return call
      ? { call: { id: `call_${++this.#calls}`, ...inToolsOf(tools, call) } }
      : { texts: [`Done with: ${said}`] }
  }
}
