/** Builds a transcript as pi 1.11 writes one. Each entry follows the last, or the one that `goTo` names. */
export class PiBuilder {
  entries = []
  /** The id of the entry that the next one follows. */
  leaf = null

  constructor({ id = 'pi-session', cwd = '/home/dev/shop', createdAt = Date.UTC(2026, 0, 5, 9), ...more } = {}) {
    this.time = createdAt
    this.header = { type: 'session', version: 3, id, timestamp: new Date(createdAt).toISOString(), cwd, ...more }
  }

  entry(type, fields = {}) {
    const id = (this.entries.length + 1).toString(16).padStart(8, '0')
    const timestamp = new Date((this.time += 1000)).toISOString()
    this.entries.push({ type, id, parentId: this.leaf, timestamp, ...fields })
    this.leaf = id
    return this
  }

  /** As `/tree` does. pi writes nothing until the next entry. */
  goTo(leaf) {
    this.leaf = leaf
    return this
  }

  message(role, fields) {
    return this.entry('message', { message: { role, ...fields, timestamp: this.time } })
  }

  prompt(text) {
    return this.message('user', { content: [{ type: 'text', text }] })
  }

  /** `content` is a text, or a list of blocks. */
  answer(content, { stopReason = 'stop', usage = piUsage(100, 20), ...more } = {}) {
    const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content
    return this.message('assistant', {
      content: blocks,
      provider: 'scripted',
      model: 'demo',
      usage,
      stopReason,
      ...more,
    })
  }

  /** An answer that calls one tool, and its result. */
  call(name, args, output = '', { isError = false, ...more } = {}) {
    const id = `call_${this.entries.length}`
    this.answer([{ type: 'toolCall', id, name, arguments: args }], { stopReason: 'toolUse' })
    const content = [{ type: 'text', text: output }]
    return this.message('toolResult', { toolCallId: id, toolName: name, content, isError, ...more })
  }

  bash(command, output = '', exitCode = 0) {
    if (exitCode === 0) return this.call('bash', { command }, output || '(no output)')
    const text = `${output || '(no output)'}\n\nCommand exited with code ${exitCode}`
    return this.call('bash', { command }, text, { isError: true })
  }

  /** A request that failed. Before it tries again, pi takes the failure out of the model's context. */
  error(errorMessage, { retried = false } = {}) {
    this.answer([], { stopReason: 'error', usage: piUsage(0, 0), errorMessage })
    return retried ? this.entry('context_edit', { targetId: this.leaf, replacement: null }) : this
  }

  turn(prompt, answer) {
    return this.prompt(prompt).answer(answer)
  }

  text() {
    return [this.header, ...this.entries].map((entry) => `${JSON.stringify(entry)}\n`).join('')
  }
}

export function piUsage(input, output, cacheRead = 0, cacheWrite = 0) {
  return { input, output, cacheRead, cacheWrite, totalTokens: input + output + cacheRead + cacheWrite }
}
