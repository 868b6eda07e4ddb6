/**
 * The APIs that DSH and the agents call a model with. Each reads a request into `{ role, text, calls }` entries, where a tool's
 * result has the role `tool`, and writes an answer as server-sent events.
 */

const USAGE = { input: 1000, output: 10 }
const blocksOf = (content) => (Array.isArray(content) ? content : [{ type: 'text', text: content ?? '' }])
const textOf = (content) =>
  blocksOf(content)
    .map((block) => block.text ?? '')
    .join('')

const sender = (response) => (type, rest) =>
  response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...rest })}\n\n`)

/** DSH 0.2 and Claude Code. They join neighbouring user messages into one, with a block for each. */
const messages = {
  entries: (body) =>
    body.messages.flatMap(({ role, content }) => {
      const blocks = blocksOf(content)
      if (role !== 'user') return { role, text: textOf(content), calls: blocks.some(({ type }) => type === 'tool_use') }
      return blocks.map((block) =>
        block.type === 'tool_result' ? { role: 'tool', text: textOf(block.content) } : { role, text: block.text ?? '' },
      )
    }),
  toolNames: (body) => body.tools?.map(({ name }) => name),
  async write(response, { texts, call }) {
    const send = sender(response)
    const message = {
      id: `msg_${crypto.randomUUID()}`,
      type: 'message',
      role: 'assistant',
      model: 'scripted',
      content: [],
    }
    send('message_start', { message: { ...message, usage: { input_tokens: 0, output_tokens: 0 } } })
    const block = call ? { type: 'tool_use', id: call.id, name: call.name, input: {} } : { type: 'text', text: '' }
    send('content_block_start', { index: 0, content_block: block })
    const add = (delta) => send('content_block_delta', { index: 0, delta })
    if (call) add({ type: 'input_json_delta', partial_json: JSON.stringify(call.args) })
    else for await (const text of texts) add({ type: 'text_delta', text })
    send('content_block_stop', { index: 0 })
    send('message_delta', {
      delta: { stop_reason: call ? 'tool_use' : 'end_turn' },
      usage: { input_tokens: USAGE.input, cache_read_input_tokens: 0, output_tokens: USAGE.output },
    })
    send('message_stop')
  },
}

/** DSH 0.1.0, pi and opencode. */
const chatCompletions = {
  entries: (body) =>
    body.messages.map(({ role, content, tool_calls: calls }) => ({
      role,
      text: textOf(content),
      calls: calls?.length > 0,
    })),
  toolNames: (body) => body.tools?.map((tool) => tool.function.name),
  async write(response, { texts, call }) {
    const send = (delta, reason = null, usage) =>
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: reason }], usage })}\n\n`)
    if (call) {
      const made = { name: call.name, arguments: JSON.stringify(call.args) }
      send({ tool_calls: [{ index: 0, id: call.id, type: 'function', function: made }] })
    } else for await (const content of texts) send({ content })
    const usage = { prompt_tokens: USAGE.input, completion_tokens: USAGE.output, prompt_cache_hit_tokens: 0 }
    send({}, call ? 'tool_calls' : 'stop', usage)
    response.write('data: [DONE]\n\n')
  },
}

/** Codex. Its one tool takes JavaScript. */
const responses = {
  entries: (body) =>
    body.input.map(({ type, role, content, output }) =>
      type?.endsWith('_output') ? { role: 'tool', text: textOf(output) } : { role, text: textOf(content) },
    ),
  toolNames: (body) => (body.text?.format ? undefined : ['exec']),
  async write(response, { texts, call }) {
    const send = sender(response)
    const id = crypto.randomUUID()
    send('response.created', { response: { id } })
    const content = [{ type: 'output_text', text: texts?.join('') }]
    const item = call
      ? { type: 'custom_tool_call', call_id: call.id, name: call.name, input: call.args }
      : { type: 'message', role: 'assistant', id: `msg_${id}`, phase: 'final_answer', content }
    send('response.output_item.done', { item })
    const usage = { input_tokens: USAGE.input, output_tokens: USAGE.output, total_tokens: USAGE.input + USAGE.output }
    send('response.completed', { response: { id, usage } })
  },
}

export const DIALECTS = {
  '/v1/messages': messages,
  '/chat/completions': chatCompletions,
  '/v1/chat/completions': chatCompletions,
  '/v1/responses': responses,
}
