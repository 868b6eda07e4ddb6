import assert from 'node:assert/strict'
import { execFile, execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { connect } from 'node:net'
import { delimiter, dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { text as readAll } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'
import { promisify } from 'node:util'
import { quoted } from '../herdr/shell.ts'
import { AgentModel } from './agent-model.ts'
import { launcherOf, realAgents } from './real-agents.ts'
import { ROOT } from '#testing/sandbox.ts'

const FOLDER = join(ROOT, 'e2e/herdr')
/** The path of a real herdr, to run the tests against in place of the double. */
export const REAL_HERDR = process.env.TEST_HERDR

export { quoted }

export function write(path, content, mode) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content, { mode })
}

async function until(check, what) {
  for (const end = Date.now() + 60_000; Date.now() < end; await setTimeout(50)) {
    const found = await check()
    if (found) return found
  }
  return assert.fail(`Waited in vain for ${what}.`)
}

function descendantsOf(pid) {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n')
  const pairs = rows.map((row) => row.trim().split(/\s+/).map(Number))
  const below = (parent) => pairs.filter((pair) => pair[1] === parent).flatMap(([child]) => [child, ...below(child)])
  return below(pid)
}

/** A herdr server for one throwaway home, with real agents and a git repository to work on. */
export class RunningHerdr {
  model = new AgentModel()
  #others = []
  #client

  constructor(sandbox, home = sandbox.root, repoName = 'shop') {
    this.home = home
    this.repo = join(home, repoName)
    this.program = join(home, '.local/bin/herdr')
    this.socketPath = join(home, '.config/herdr/herdr.sock')
    const { HERDR_BIN: _, HERDR_SOCKET_PATH: __, ...env } = sandbox.env
    const PATH = [dirname(this.program), join(FOLDER, 'node_modules/.bin'), dirname(process.execPath), env.PATH].join(
      delimiter,
    )
    this.env = { ...env, HOME: home, PATH, PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1' }
  }

  async setUp({ version } = {}) {
    const file = (name, content) => write(join(this.home, name), content)
    this.install(version)
    this.shellRuns('')
    file('.config/herdr/config.toml', '[update]\nversion_check = false\nmanifest_check = false\n')
    const url = await this.model.start()
    for (const [kind, agent] of Object.entries(realAgents(url))) {
      write(join(dirname(this.program), kind), launcherOf(agent, url), 0o755)
      for (const [name, content] of Object.entries(agent.files)) file(name, content)
    }
    const scripted = {
      baseUrl: `${url}/v1`,
      api: 'openai-completions',
      apiKey: 'unused',
      models: [
        { id: 'demo', reasoning: true },
        { id: 'other', reasoning: true },
      ],
    }
    file('.pi/agent/models.json', JSON.stringify({ providers: { scripted } }))
    file(
      '.pi/agent/settings.json',
      JSON.stringify({ enableAnalytics: false, defaultProvider: 'scripted', defaultModel: 'demo' }),
    )
    cpSync(join(FOLDER, 'pi-habits.ts'), join(this.home, '.pi/agent/extensions/habits.ts'))
    file('.gitconfig', '[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n')

    write(join(this.repo, 'cart.js'), 'export const total = () => 0\n')
    write(join(this.repo, 'README.md'), '# Shop\n')
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Begin']]) this.git(...args)
    await this.run('integration', 'install', 'pi')
    await this.start()
    return this
  }

  /** Which herdr the double plays. A server that is running stays what it was. */
  install(version) {
    const command = REAL_HERDR ? [REAL_HERDR] : [process.execPath, join(FOLDER, 'herdr.ts')]
    const playing = version ? `export DOUBLE_VERSION=${version}\n` : ''
    write(this.program, `#!/bin/sh\n${playing}exec ${command.map(quoted).join(' ')} "$@"\n`, 0o755)
  }

  /** What the shell of each new pane does first, such as `sleep 20` or `read -n 1 -p 'Update? '`. */
  shellRuns(script) {
    write(join(this.home, '.bashrc'), `PS1='$ '\n${script}\n`)
  }

  /** New shells, and the agents that a restart reopens in them, do not start until the result is called. */
  holdShells() {
    const gate = join(this.home, `gate-${crypto.randomUUID()}`)
    // One program for the whole wait: between two, the shell would seem free.
    this.shellRuns(`sh -c 'until [ -e "$0" ] || [ ! -d ~ ]; do sleep 0.1; done' ${quoted(gate)}`)
    return () => write(gate, '')
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.repo, env: this.env, encoding: 'utf8' })
  }

  async run(...args) {
    const { stdout } = await promisify(execFile)(this.program, args, { env: this.env })
    return stdout.startsWith('{') ? JSON.parse(stdout).result : stdout
  }

  #dial(method, params) {
    const socket = connect(this.socketPath)
    socket.write(`${JSON.stringify({ id: 'test', method, params })}\n`)
    return socket
  }

  /** One request on the socket. A refusal is thrown, with herdr's `code`. */
  async ask(method, params = {}) {
    const { result, error } = JSON.parse(await readAll(this.#dial(method, params)))
    if (error) throw Object.assign(new Error(error.message), error)
    return result
  }

  /** A list that grows by each event that is subscribed to. */
  async events(subscriptions) {
    const heard = []
    const lines = createInterface(this.#dial('events.subscribe', { subscriptions })).on('error', () => {})
    await once(
      lines.on('line', (line) => line.includes('"event"') && heard.push(JSON.parse(line))),
      'line',
    )
    return heard
  }

  async snapshot() {
    return (await this.ask('session.snapshot')).snapshot
  }

  /** Waits until the agent in a pane fits. Unlike `agent`, this leaves a launch pending. */
  seen(paneId, fits) {
    const look = async () => (await this.snapshot()).agents.find((agent) => agent.pane_id === paneId && fits(agent))
    return until(look, `an agent in ${paneId} with ${fits}`)
  }

  async screen(paneId) {
    return (await this.ask('pane.read', { pane_id: paneId, source: 'visible' })).read.text
  }

  /** Waits for a text on a pane's screen, and gives the screen. */
  shown(paneId, text) {
    const look = () => this.screen(paneId).then((screen) => screen.includes(text) && screen)
    return until(look, `"${text}" in ${paneId}`)
  }

  /** As the user would, at the keyboard: a text, and then keys. */
  async type(paneId, text, ...keys) {
    await this.ask('pane.send_text', { pane_id: paneId, text })
    if (keys.length === 0) return
    // pi takes an Enter that comes with the text for part of a paste.
    await setTimeout(300)
    await this.press(paneId, ...keys)
  }

  press(paneId, ...keys) {
    return this.ask('pane.send_keys', { pane_id: paneId, keys })
  }

  /** Ctrl+Z. The result types `fg`, and gives the agent as herdr then knows it. */
  async suspend(paneId) {
    await this.press(paneId, 'ctrl+z')
    await until(async () => (await this.snapshot()).agents.every((agent) => agent.pane_id !== paneId), 'the release')
    return async () => {
      await this.type(paneId, 'fg', 'enter')
      return this.seen(paneId, (agent) => agent.agent_status !== 'unknown')
    }
  }

  /** Opens herdr in a window of this size. Only then do splits make panes as narrow as they look. */
  async attach(columns, rows) {
    const { Terminal } = await import('../herdr/terminal.ts')
    await this.#resized(() => (this.#client = new Terminal(this.program, [columns, rows], { env: this.env })))
  }

  detach() {
    return this.#resized(() => this.#client.pty.kill())
  }

  async #resized(act) {
    const area = async () => JSON.stringify((await this.snapshot()).layouts[0].area)
    const before = await area()
    act()
    await until(async () => (await area()) !== before, 'another size')
  }

  async newPane() {
    return (await this.ask('workspace.create', { cwd: this.repo })).root_pane.pane_id
  }

  async split(paneId, direction = 'right') {
    return (await this.ask('pane.split', { target_pane_id: paneId, direction, cwd: this.repo })).pane.pane_id
  }

  /** The environment of an app started in a pane of a 160-column window. Splits of that pane are 64, 30 and 14 wide. */
  async insidePane(splits = 0) {
    const paneId = await this.newPane()
    await this.attach(160, 50)
    for (let done = 0; done < splits; done++) await this.split(paneId)
    return { HERDR_ENV: '1', HERDR_PANE_ID: paneId, HERDR_SOCKET_PATH: this.socketPath }
  }

  /** A second server in the same home, which `HERDR_SESSION=name` points at. It ends with this one. */
  async otherSession(name = 'other') {
    const other = Object.assign(new RunningHerdr({ env: {} }, this.home), this, {
      env: { ...this.env, HERDR_SESSION: name },
      socketPath: join(this.home, '.config/herdr/sessions', name, 'herdr.sock'),
    })
    this.#others.push(other)
    await other.start()
    return other
  }

  async agent(name) {
    return (await this.run('agent', 'get', name)).agent
  }

  /** An agent that somebody else has started. */
  async startByHand(name, paneId) {
    const pane = paneId ?? (await this.newPane())
    return (await this.run('agent', 'start', name, '--kind', 'pi', '--pane', pane)).agent
  }

  /** Lets the agents that were told to WAIT finish. */
  release() {
    write(join(this.home, 'go'), '')
  }

  /** Gives the first snapshot, in which the agents of the last run read idle although none has been started yet. */
  start() {
    this.process = spawn(this.program, ['server'], { env: this.env, stdio: ['ignore', 'ignore', 'inherit'] })
    return until(() => {
      assert.equal(this.process.exitCode, null, "herdr's server has exited")
      return this.snapshot().catch(() => undefined)
    }, "herdr's server")
  }

  /** The agents are hung up on, and have time to write that their turn was aborted. */
  async stop(signal = 'SIGTERM') {
    if (this.process.exitCode !== null || this.process.signalCode !== null) return
    this.#client?.pty.kill()
    this.process.kill(signal)
    await once(this.process, 'exit')
  }

  /** As in a power cut: the server and all that runs in its panes end without a word. */
  async kill() {
    this.process.kill('SIGSTOP')
    spawnSync('kill', ['-KILL', ...descendantsOf(this.process.pid).map(String)])
    await this.stop('SIGKILL')
  }

  /** Stops the server unless it has ended, starts it, and waits until the agents are really back. */
  async restart() {
    await this.stop()
    const { agents } = await this.start()
    return Promise.all(agents.map(({ pane_id: id }) => this.seen(id, (agent) => agent.screen_detection_skipped)))
  }

  /** Makes pi ask whether to trust the repository. If it is trusted, the extension makes a folder `ran`. */
  addUntrustedExtension() {
    write(
      join(this.repo, '.pi/extensions/mark.ts'),
      "import fs from 'node:fs'\nexport default () => fs.mkdirSync('ran', { recursive: true })",
    )
  }

  async tearDown() {
    this.release()
    await this.stop()
    for (const other of this.#others) await other.tearDown()
    this.model.stop()
    const log = join(dirname(this.socketPath), 'violations.log')
    if (existsSync(log)) assert.fail(`Messages broke herdr's schema:\n${readFileSync(log, 'utf8')}`)
  }
}

/** A fixture. The app is told nothing of where herdr is: it must find it in the sandbox's home. */
export async function herdr({ sandbox }, provide) {
  const running = await new RunningHerdr(sandbox).setUp()
  sandbox.herdr = { PATH: ['/usr/bin', '/bin'].join(delimiter) }
  await provide(running)
  await running.tearDown()
}

/** Runs `dsh-companion agents`, and gives what it printed, be that a result or an error. */
export async function agentsCommand(sandbox, command, ...args) {
  const { stdout, stderr } = await sandbox.runAsync('agents', command, '--json', ...args)
  return JSON.parse(stdout || stderr)
}
