import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { DatabaseSync } from 'node:sqlite'

/**
 * Transcripts as Codex, Claude Code and opencode write them, behind the same methods. Every request takes 100 new
 * tokens, of which 30 are written to the cache, reads 1000 from it, and gives 15, of which 5 are reasoning.
 */

const CWD = '/home/dev/shop'
export const SESSION_ID = '01a2cf6c-242d-7f93-9fb3-e470dc642ba6'
export const CHILD_ID = '01a2cf6d-cae2-75f0-a649-2f574bc25195'

class Builder {
  time = Date.UTC(2027, 0, 1, 4)
  records = []
  #count = 0

  next(prefix) {
    return `${prefix}${String(++this.#count).padStart(8, '0')}`
  }

  tick() {
    return (this.time += 100)
  }

  turn(prompt, answer) {
    return this.prompt(prompt).answer(answer)
  }

  text() {
    return this.records.map((record) => `${JSON.stringify(record)}\n`).join('')
  }
}

const CODEX_USAGE = {
  input_tokens: 1100,
  cached_input_tokens: 1000,
  cache_write_input_tokens: 30,
  output_tokens: 15,
  reasoning_output_tokens: 5,
}

export class CodexBuilder extends Builder {
  #total = 0

  /** An `older` one has neither items nor usage records, and calls its tools directly. */
  constructor({ id = SESSION_ID, older = false, time, ...meta } = {}) {
    super()
    Object.assign(this, { id, older, time: time ?? this.time })
    this.add('session_meta', { id, cwd: CWD, model_provider: 'scripted', ...meta })
  }

  add(type, payload) {
    this.records.push({ timestamp: new Date(this.tick()).toISOString(), type, payload })
    return this
  }

  event(type, payload) {
    return this.add('event_msg', { type, ...payload })
  }

  response(type, payload) {
    return this.add('response_item', { type, ...payload })
  }

  item(type, item) {
    if (this.older) return this
    return this.event('item_completed', { item: { type, id: this.next('exec-'), ...item }, started_at_ms: this.time })
  }

  message(role, text) {
    return this.response('message', { role, content: [{ type: 'input_text', text }] })
  }

  start(startedAt = this.time) {
    return this.event('task_started', { started_at: Math.floor(startedAt / 1000) })
      .message('user', `<environment_context>${CWD}</environment_context>`)
      .add('turn_context', { cwd: CWD, model: 'demo', approval_policy: 'on-request' })
  }

  prompt(text, startedAt) {
    this.start(startedAt).message('user', text)
    if (this.older) return this.event('user_message', { message: text })
    return this.item('UserMessage', { content: [{ type: 'text', text }] })
  }

  /** A response, and what happens between it and the next request. */
  step(respond, then = () => {}) {
    respond()
    if (!this.older) this.add('token_usage_record', { model: 'demo', usage: CODEX_USAGE })
    then()
    const info = { total_token_usage: { total_tokens: (this.#total += 1115) }, last_token_usage: CODEX_USAGE }
    return this.event('token_count', { info }).event('token_count', { info }).event('token_count', { info: null })
  }

  call(name, args, output, during = () => {}) {
    const call_id = this.next('call_')
    const [type, asked] =
      typeof args === 'string'
        ? ['custom_tool_call', { input: args }]
        : ['function_call', { arguments: JSON.stringify(args) }]
    return this.step(
      () => this.response(type, { name, call_id, ...asked }),
      () => {
        during(call_id)
        this.response(`${type}_output`, { call_id, output })
      },
    )
  }

  command(cmd, item) {
    return this.item('CommandExecution', { command: ['/bin/bash', '-lc', cmd], cwd: `file://${CWD}`, ...item })
  }

  exec(cmd, output, item) {
    if (this.older) return this.call('exec_command', { cmd }, output)
    const code = `text(await tools.exec_command({cmd: ${JSON.stringify(cmd)}}))`
    return this.call('exec', code, output, () => item && this.command(cmd, item))
  }

  bash(cmd, output = '', code = 0) {
    const heading = this.older ? `Chunk ID: 1\nProcess exited with code ${code}` : 'Script completed'
    const item = { status: code ? 'failed' : 'completed', exit_code: code, aggregated_output: output }
    return this.exec(cmd, `${heading}\nWall time 0.1 seconds\nOutput:\n${output}`, item)
  }

  edit(path, before, after) {
    const patch = `*** Begin Patch\n*** Update File: ${path}\n@@\n-${before}\n+${after}\n*** End Patch`
    if (this.older) return this.call('apply_patch', patch, 'Exit code: 0\nWall time: 0.1 seconds\nOutput:\nSuccess.')
    const change = { type: 'update', unified_diff: `@@ -1 +1 @@\n-${before}\n+${after}\n`, move_path: null }
    return this.call('exec', `await tools.apply_patch(${JSON.stringify(patch)})`, 'Script completed', () =>
      this.item('FileChange', { changes: { [`${CWD}/${path}`]: change }, status: 'completed' }),
    )
  }

  answer(text, reasoning = '') {
    return this.step(() =>
      this.item('Reasoning', { summary_text: [reasoning] })
        .response('reasoning', { summary: [{ type: 'summary_text', text: reasoning }], content: null })
        .item('AgentMessage', { content: [{ type: 'Text', text }] })
        .message('assistant', text),
    ).event('task_complete', { last_agent_message: text })
  }

  error(status) {
    const codex_error_info = { http_connection_failed: { http_status_code: status } }
    return this.event('task_complete', { last_agent_message: null, error: { message: 'Bad key', codex_error_info } })
  }

  interrupt(cmd) {
    return this.exec(cmd, 'aborted by user after 1s').event('turn_aborted', { reason: 'interrupted' })
  }

  deny(cmd) {
    const output = this.older ? 'exec command rejected by user' : 'aborted by user after 1s'
    return this.exec(cmd, output, { status: 'declined' }).event('turn_aborted', { reason: 'interrupted' })
  }

  /** Starts a subagent, and returns the builder of its transcript. */
  delegate(task) {
    const agent = { agent_thread_id: CHILD_ID, agent_path: '/root/counter' }
    this.activity = (kind, id) =>
      this.older
        ? this.event('sub_agent_activity', { ...agent, kind, event_id: id })
        : this.item('SubAgentActivity', { ...agent, kind, id })
    const args = { task_name: 'counter', message: task }
    this.call('spawn_agent', args, '{"task_name":"/root/counter"}', (id) => this.activity('started', id))
    return new CodexBuilder({ id: CHILD_ID, parent_thread_id: this.id, agent_path: '/root/counter', time: this.time })
      .start()
      .relay('/root', '/root/counter', task)
  }

  relay(author, recipient, text) {
    const content = [{ type: 'input_text', text: `Message Type: NOTE\nSender: ${author}\nPayload:\n${text}` }]
    return this.response('agent_message', { author, recipient, content })
  }

  report(text) {
    return this.activity('completed').relay('/root/counter', '/root', text)
  }

  /** Where the agent would keep it, under a home. */
  get path() {
    return `.codex/sessions/2027/01/01/rollout-2027-01-01T04-00-00-${this.id}.jsonl`
  }
}

const CLAUDE_USAGE = {
  input_tokens: 70,
  cache_creation_input_tokens: 30,
  cache_read_input_tokens: 1000,
  output_tokens: 15,
}
const REFUSAL = "The user doesn't want to proceed with this tool use."
const AGENT_ID = 'a9f017884b64e171f'

export class ClaudeBuilder extends Builder {
  leaf = null

  constructor({ id = SESSION_ID, agentId, time } = {}) {
    super()
    Object.assign(this, { sessionId: id, id: agentId ? `agent-${agentId}` : id, agentId, time: time ?? this.time })
    if (!agentId) this.note('mode', { mode: 'normal' }).note('api-request-route', { provider: 'scripted' })
  }

  /** A record that is no part of the conversation. */
  note(type, fields) {
    this.records.push({ type, ...fields, sessionId: this.sessionId })
    return this
  }

  add(type, fields) {
    const { leaf: parentUuid, agentId } = this
    const timestamp = new Date(this.tick()).toISOString()
    this.leaf = this.next('uuid-')
    return this.note(type, {
      parentUuid,
      uuid: this.leaf,
      isSidechain: !!agentId,
      agentId,
      timestamp,
      cwd: CWD,
      ...fields,
    })
  }

  user(content, fields) {
    return this.add('user', { message: { role: 'user', content }, ...fields })
  }

  prompt(text) {
    return this.user(text, { origin: { kind: 'human' } })
      .add('attachment', { attachment: { type: 'date' } })
      .note('last-prompt', { lastPrompt: text })
  }

  /** Each block is a line of its own. */
  assistant(blocks, stop_reason, usageOf = () => CLAUDE_USAGE) {
    const id = this.next('msg_')
    for (const [index, block] of blocks.entries()) {
      this.add('assistant', { message: { id, model: 'demo', content: [block], stop_reason, usage: usageOf(index) } })
    }
    return this
  }

  call(name, input, content, { is_error, ...fields } = {}) {
    const id = this.next('toolu_')
    return this.assistant([{ type: 'tool_use', id, name, input }], 'tool_use').user(
      [{ type: 'tool_result', tool_use_id: id, content, is_error }],
      fields,
    )
  }

  bash(command, output = '', code = 0) {
    return this.call('Bash', { command }, code ? `Exit code ${code}\n${output}` : output, { is_error: code !== 0 })
  }

  edit(path, old_string, new_string) {
    const toolUseResult = { structuredPatch: [{ lines: [`-${old_string}`, `+${new_string}`] }] }
    return this.call('Edit', { file_path: `${CWD}/${path}`, old_string, new_string }, 'Updated.', { toolUseResult })
  }

  answer(text, thinking = '') {
    const blocks = [
      { type: 'thinking', thinking },
      { type: 'text', text },
    ]
    const fields = { subtype: 'turn_duration', pendingBackgroundAgentCount: this.agents }
    return this.assistant(blocks, 'end_turn').add('system', fields)
  }

  error(apiErrorStatus) {
    const message = { model: '<synthetic>', stop_reason: 'stop_sequence', content: [{ type: 'text', text: 'Bad key' }] }
    return this.add('assistant', { message, isApiErrorMessage: true, apiErrorStatus })
  }

  #stop(command, fields) {
    return this.call('Bash', { command }, REFUSAL, { is_error: true, toolDenialKind: 'user-rejected', ...fields }).user(
      [{ type: 'text', text: '[Request interrupted by user for tool use]' }],
    )
  }

  interrupt(command) {
    return this.#stop(command, { toolCallEnded: 'stopped_during_run' })
  }

  deny(command) {
    return this.#stop(command, { toolDenialBeforeRun: true })
  }

  delegate(prompt) {
    const toolUseResult = { status: 'async_launched', agentId: AGENT_ID }
    this.agents = 1
    this.call('Agent', { description: 'counter', prompt }, 'Async agent launched.', { toolUseResult })
    return new ClaudeBuilder({ id: this.id, agentId: AGENT_ID, time: this.time }).user(prompt)
  }

  notify(taskId, rest) {
    const text = `<task-notification>\n<task-id>${taskId}</task-id>\n${rest}\n</task-notification>`
    return this.note('queue-operation', { content: text }).user(text, { origin: { kind: 'task-notification' } })
  }

  report(text) {
    this.agents = undefined
    return this.notify(AGENT_ID, `<status>completed</status>\n<result>${text}</result>`)
  }

  get path() {
    return `.claude/projects/-home-dev-shop/${this.agentId ? `${this.sessionId}/subagents/` : ''}${this.id}.jsonl`
  }
}

const OPENCODE_TOKENS = { input: 70, output: 10, reasoning: 5, cache: { read: 1000, write: 30 } }
export const OPENCODE_DB = '.local/share/opencode/opencode.db'
export const CREDENTIAL = 'refresh-quokka-7Hq2Lw9Zp'

const OPENCODE_TABLES = `PRAGMA journal_mode = WAL;
  CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, parent_id, directory, title, version, time_created, time_updated);
  CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, time_updated, data);
  CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, time_created, time_updated, data);
  CREATE INDEX IF NOT EXISTS messages ON message (session_id, time_created, id);
  CREATE INDEX IF NOT EXISTS parts ON part (message_id, id);
  CREATE INDEX IF NOT EXISTS all_parts ON part (session_id);
  CREATE TABLE IF NOT EXISTS account (id PRIMARY KEY, refresh_token);
  INSERT OR REPLACE INTO account VALUES ('me', '${CREDENTIAL}')`

/** Opens it as opencode does, with a credential in it. What is written stays in its log until it is closed. */
export function opencodeDatabase(path) {
  mkdirSync(dirname(path), { recursive: true })
  const db = new DatabaseSync(path)
  db.exec(OPENCODE_TABLES)
  return db
}

export class OpencodeBuilder extends Builder {
  messages = []

  constructor({ id = 'ses_main', title = 'New session - 2027-01-01T04:00:00.000Z', parentID, time } = {}) {
    super()
    Object.assign(this, { id, time: time ?? this.time })
    this.info = { id, parentID, title, directory: CWD, version: '1.19.5', time: { created: this.time } }
  }

  add(info, parts) {
    const withId = parts.map((part) => ({ ...part, id: this.next(`prt_${this.id}`) }))
    this.messages.push({ info: { ...info, id: this.next(`msg_${this.id}`) }, parts: withId })
    return this
  }

  prompt(text) {
    return this.add({ role: 'user', time: { created: this.tick() } }, [
      { type: 'text', text },
      { type: 'text', text: 'Called the Read tool', synthetic: true },
    ])
  }

  /** `partsOf` is given a function that makes a part's times. */
  step(partsOf, info) {
    const created = this.tick()
    const parts = partsOf(() => ({ start: this.tick(), end: this.tick() }))
    const time = { created, completed: this.tick() }
    const tokens = OPENCODE_TOKENS
    return this.add({ role: 'assistant', modelID: 'demo', providerID: 'scripted', tokens, time, ...info }, [
      { type: 'step-start' },
      ...parts,
      { type: 'step-finish', tokens },
    ])
  }

  call(tool, input, state, info = { finish: 'tool-calls' }) {
    const callID = this.next('call_')
    return this.step(
      (time) => [{ type: 'tool', tool, callID, state: { status: 'completed', input, time: time(), ...state } }],
      info,
    )
  }

  bash(command, output = '', exit = 0) {
    return this.call('bash', { command }, { output: output || '(no output)', metadata: { exit } })
  }

  edit(path, oldString, newString) {
    const diff = `Index: ${path}\n===\n--- ${path}\n+++ ${path}\n@@ -1,1 +1,1 @@\n-${oldString}\n+${newString}\n`
    return this.call(
      'edit',
      { filePath: `${CWD}/${path}`, oldString, newString },
      { output: 'Done', metadata: { diff } },
    )
  }

  answer(text, reasoning = '') {
    const partsOf = (time) => [
      { type: 'reasoning', text: reasoning, time: time() },
      { type: 'text', text, time: time() },
    ]
    return this.step(partsOf, { finish: 'stop' })
  }

  error(statusCode) {
    return this.step(() => [], { tokens: {}, error: { name: 'APIError', data: { message: 'Bad key', statusCode } } })
  }

  interrupt(command) {
    const state = { output: '<shell_metadata>\nUser aborted the command\n</shell_metadata>', metadata: { exit: null } }
    return this.call('bash', { command }, state, { error: { name: 'MessageAbortedError' } })
  }

  deny(command) {
    const error = 'The user rejected permission to use this specific tool call.'
    return this.call('bash', { command }, { status: 'error', error })
  }

  delegate(prompt) {
    const state = { output: '<task id="ses_child" state="running">', metadata: { sessionId: 'ses_child' } }
    this.call('task', { description: 'counter', prompt }, state)
    return new OpencodeBuilder({ id: 'ses_child', title: 'counter', parentID: this.id, time: this.time }).prompt(prompt)
  }

  report(result) {
    const text = `<task id="ses_child" state="completed">\n<task_result>\n${result}\n</task_result>\n</task>`
    return this.add({ role: 'user', time: { created: this.tick() } }, [{ type: 'text', text, synthetic: true }])
  }

  /** Its export. */
  text() {
    return JSON.stringify({ info: this.info, messages: this.messages }, null, 2)
  }

  saveIn(db) {
    const { id, parentID = null, directory, title, version, time } = this.info
    const put = (table, ...values) =>
      db.prepare(`INSERT OR REPLACE INTO ${table} VALUES (${values.map(() => '?').join()})`).run(...values)
    db.exec('BEGIN')
    put('session', id, parentID, directory, title, version, time.created, time.created)
    for (const { info, parts } of this.messages) {
      const times = [info.time.created, this.time]
      put('message', info.id, id, ...times, JSON.stringify({ ...info, id: undefined }))
      for (const part of parts) put('part', part.id, info.id, id, ...times, JSON.stringify({ ...part, id: undefined }))
    }
    db.exec('COMMIT')
    return this
  }
}
