import assert from 'node:assert/strict'
import { execFile, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { promisify } from 'node:util'
import { PiModel } from './pi-model.ts'
import { ROOT } from '#testing/sandbox.ts'

const FOLDER = join(ROOT, 'e2e/herdr')
/** The path of a real herdr, to run the tests against in place of the double. */
export const REAL_HERDR = process.env.TEST_HERDR

export const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`

export function write(path, content, mode) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content, { mode })
}

/** A herdr server for one throwaway home, with a real pi and a git repository to work on. */
export class RunningHerdr {
  model = new PiModel()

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

  async setUp() {
    const command = REAL_HERDR ? [REAL_HERDR] : [process.execPath, join(FOLDER, 'herdr.ts')]
    const file = (name, content) => write(join(this.home, name), content)
    write(this.program, `#!/bin/sh\nexec ${command.map(quoted).join(' ')} "$@"\n`, 0o755)
    file('.config/herdr/config.toml', '[update]\nversion_check = false\nmanifest_check = false\n')
    const scripted = {
      baseUrl: await this.model.start(),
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

  git(...args) {
    return execFileSync('git', args, { cwd: this.repo, env: this.env, encoding: 'utf8' })
  }

  async run(...args) {
    const { stdout } = await promisify(execFile)(this.program, args, { env: this.env })
    return stdout.startsWith('{') ? JSON.parse(stdout).result : stdout
  }

  async snapshot() {
    return (await this.run('api', 'snapshot')).snapshot
  }

  async agent(name) {
    return (await this.run('agent', 'get', name)).agent
  }

  /** An agent that somebody else has started. */
  async startByHand(name, paneId) {
    const pane = paneId ?? (await this.run('workspace', 'create', '--cwd', this.repo)).root_pane.pane_id
    return (await this.run('agent', 'start', name, '--kind', 'pi', '--pane', pane)).agent
  }

  /** Lets the agents that were told to WAIT finish. */
  release() {
    write(join(this.home, 'go'), '')
  }

  async start(env) {
    this.process = spawn(this.program, ['server'], {
      env: { ...this.env, ...env },
      stdio: ['ignore', 'ignore', 'inherit'],
    })
    while (!(await this.snapshot().catch(() => undefined))) {
      assert.equal(this.process.exitCode, null, "herdr's server has exited")
      await setTimeout(100)
    }
  }

  async stop() {
    if (this.process.exitCode !== null || this.process.signalCode !== null) return
    this.process.kill()
    await once(this.process, 'exit')
  }

  async tearDown() {
    this.release()
    await this.stop()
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
export async function agentsCommand(sandbox, ...args) {
  const { stdout, stderr } = await sandbox.runAsync('agents', ...args, '--json')
  return JSON.parse(stdout || stderr)
}
