/** A stand-in for the `herdr` program, written from its manual, its schema and recordings, with its sharp edges. */
import { once } from 'node:events'
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { connect } from 'node:net'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { text as readAll } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { KINDS } from './kinds.ts'
import { Machines, runOn } from './machines.ts'
import { quoted } from './shell.ts'
import { isAtLeast, VERSION } from './version.ts'

const argv = process.argv.slice(2)
const config = join(process.env.XDG_CONFIG_HOME ?? join(homedir(), '.config'), 'herdr')
const machines = new Machines(join(config, 'machines.json'))
const session = takeSession()
const socketPath = session ? socketOf(session) : (process.env.HERDR_SOCKET_PATH ?? socketOf(process.env.HERDR_SESSION))
const terminalsPath = join(dirname(socketPath), 'herdr-client.sock')
const id = `cli:${argv[0]}:${argv[1]}`

/** `--session` counts anywhere before `--`, even where a prompt was meant. */
function takeSession() {
  const at = argv.findIndex((word) => /^--(session(=|$)|$)/.test(word))
  if (at === -1 || argv[at] === '--') return undefined
  const name = argv[at] === '--session' ? argv.splice(at, 2)[1] : argv.splice(at, 1)[0].slice('--session='.length)
  return /^[\w.-]{1,64}$/.test(name ?? '') ? name : exit(2, 'invalid session name')
}

function socketOf(name = 'default') {
  return join(config, ...(name === 'default' ? [] : ['sessions', name]), 'herdr.sock')
}

function exit(status, message) {
  console.error(message)
  process.exit(status)
}

function fail(code, message = code.replaceAll('_', ' ')) {
  exit(1, JSON.stringify({ error: { code, message }, id }))
}

async function attempt(method, params) {
  const socket = connect(socketPath)
  socket.write(`${JSON.stringify({ id, method, params })}\n`)
  const reply = await readAll(socket).catch(() => fail('server_not_running'))
  return reply ? JSON.parse(reply) : exit(1, 'the server closed the connection')
}

async function ask(method, params) {
  const { result, error } = await attempt(method, params)
  return result ?? fail(error.code, error.message)
}

const print = async (result) => console.log(JSON.stringify({ id, result: await result }))

/** Targets and texts come first, and options after them. */
function options(from, ...names) {
  const known = Object.fromEntries(
    names.map((name) => [
      name,
      { type: /^(wait|no-focus|json)$/.test(name) ? 'boolean' : 'string', multiple: name === 'until' },
    ]),
  )
  const end = argv.includes('--', from) ? argv.indexOf('--', from) : argv.length
  try {
    return { ...parseArgs({ args: argv.slice(from, end), options: known }).values, rest: argv.slice(end + 1) }
  } catch (error) {
    return exit(2, error.message)
  }
}

async function startAgent(name) {
  const { kind, pane, timeout = '30000', rest } = options(3, 'kind', 'pane', 'timeout')
  const since = Date.now()
  let reply
  do reply = await attempt('agent.start', { name, kind, pane_id: pane, args: rest, timeout_ms: Number(timeout) })
  while (reply.error?.code === 'agent_pane_busy' && Date.now() - since < 2000 && (await setTimeout(100, true)))
  if (reply.error) fail(reply.error.code, reply.error.message)
  for (; Date.now() - since < Number(timeout); await setTimeout(100)) {
    const agent = (await attempt('agent.get', { target: name })).result?.agent
    if (!agent) fail(Date.now() - since < Number(timeout) ? 'agent_start_failed' : 'timeout')
    if (agent.agent_status === 'blocked') fail('agent_not_ready')
    if (agent.interactive_ready) return { ...reply.result, agent }
  }
  return fail('timeout')
}

async function attach(mode, target) {
  const { cols = 120, rows = 40 } = options(4, 'cols', 'rows')
  const socket = connect(terminalsPath)
  await once(socket, 'connect').catch(() => exit(1, 'no herdr server is running'))
  socket.write(
    `${JSON.stringify({ target, control: mode === 'control', width: Number(cols), height: Number(rows) })}\n`,
  )
  if (mode === 'control') process.stdin.pipe(socket)
  process.stdout.on('error', () => process.exit())
  socket.on('close', () => process.stdin.destroy()).pipe(process.stdout)
}

/** Plain `herdr`, in a terminal. It draws nothing, but its size is the size of the panes. */
function openClient() {
  const { columns: width, rows: height } = process.stdout
  connect(terminalsPath)
    .resume()
    .write(`${JSON.stringify({ width, height })}\n`)
}

function forward(name, args) {
  if (session) exit(2, '--machine cannot be combined with --session')
  if (args[0] === 'terminal') exit(2, 'terminal commands are not forwarded')
  process.exit(runOn(machines.find(name) ?? exit(1, `no saved machine ${name}`), args) ? 0 : 1)
}

const MACHINE_COMMANDS = {
  'machine add'(target) {
    const { label, 'remote-session': name } = options(3, 'label', 'remote-session')
    machines.add(target, label ?? exit(2, '--label is required'), name)
  },
  'machine list'() {
    const all = machines.list()
    if (options(2, 'json').json) return console.log(JSON.stringify(all, undefined, 2))
    for (const one of all) console.log([one.id, one.label, one.target, one.session, 'enabled'].join('\t'))
  },
}

const INTEGRATIONS = {
  pi: () =>
    cpSync(join(import.meta.dirname, 'pi-hook.ts'), join(homedir(), '.pi/agent/extensions/herdr-agent-state.ts')),
  claude() {
    const path = join(homedir(), '.claude/settings.json')
    const command = [process.execPath, join(import.meta.dirname, 'claude-hook.ts')].map(quoted).join(' ')
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command }] }] }
    writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), hooks }))
  },
}

const COMMANDS = {
  '': openClient,
  '--version': () => console.log(`herdr ${VERSION}`),
  agent: () => exit(2, `usage: herdr agent COMMAND\n  kinds: ${KINDS.join('|')}`),
  server: async () => (await import('./server.ts')).serve({ socketPath, terminalsPath }),
  ...(isAtLeast('0.9.0') && MACHINE_COMMANDS),
  'integration install': (kind) => INTEGRATIONS[kind](),
  'api snapshot': () => print(ask('session.snapshot', {})),
  'workspace create'() {
    const { cwd, label } = options(2, 'cwd', 'label', 'no-focus')
    return print(ask('workspace.create', { cwd, label }))
  },
  'tab create'() {
    const { workspace, cwd, label } = options(2, 'workspace', 'cwd', 'label', 'no-focus')
    return print(ask('tab.create', { workspace_id: workspace, cwd, label }))
  },
  'tab close': (tab) => print(ask('tab.close', { tab_id: tab })),
  'pane split'() {
    const { pane, direction, cwd } = options(2, 'pane', 'direction', 'cwd', 'no-focus')
    return print(ask('pane.split', { target_pane_id: pane, direction, cwd }))
  },
  'pane close': (pane) => print(ask('pane.close', { pane_id: pane })),
  async 'pane read'(pane) {
    const { source = 'recent', format } = options(3, 'source', 'format')
    console.log((await ask('pane.read', { pane_id: pane, source, format })).read.text)
  },
  'pane process-info': () => print(ask('pane.process_info', { pane_id: options(2, 'pane').pane })),
  'pane send-keys': (pane, ...keys) => ask('pane.send_keys', { pane_id: pane, keys }),
  'pane send-text': (pane, text) => ask('pane.send_text', { pane_id: pane, text }),
  'pane run': (pane, text) => ask('pane.send_input', { pane_id: pane, text, keys: ['enter'] }),
  'agent start': (name) => print(startAgent(name)),
  'agent list': () => print(ask('agent.list', {})),
  'agent get': (target) => print(ask('agent.get', { target })),
  'agent prompt'(target, text) {
    const { wait, until, timeout } = options(4, 'wait', 'until', 'timeout')
    return print(ask('agent.prompt', { target, text, wait: wait && { until, timeout_ms: timeout && Number(timeout) } }))
  },
  'terminal session': attach,
}

if (argv[0] === '--machine' && isAtLeast('0.9.1')) forward(argv[1], argv.slice(2))
await (COMMANDS[argv.slice(0, 2).join(' ')] ?? exit(2, `unknown command: ${argv.join(' ')}`))(...argv.slice(2))
