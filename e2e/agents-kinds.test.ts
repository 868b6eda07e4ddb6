import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { dirname, extname, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { vi } from 'vitest'
import { expect, test as base } from './support/no-window.ts'
import { agentsCommand, RunningHerdr, write } from './support/running-herdr.ts'
import { HAS_SSHD, startSshd } from './support/sshd.ts'

/** Each real agent, from its first dialog to its resume. pi and Claude Code have herdr's hook, and the others do without. */
const test = base.concurrent

vi.setConfig({ maxConcurrency: 2, testTimeout: 400_000 })

/** Each look is a command or two, and these agents are heavy. */
const eventually = (check) => vi.waitFor(check, { timeout: 120_000, interval: 200 })

/** `start` has what each asks in a new folder, and the user's keys. `asked` is what the choice of model comes to. */
const KINDS = [
  {
    kind: 'pi',
    choice: ['--model', 'scripted/other', '--thinking', 'high'],
    asked: { model: 'other', reasoning_effort: 'high' },
    start: [['Trust', 'enter']],
  },
  {
    kind: 'codex',
    choice: ['--model', 'gpt-6.3-astra', '--thinking', 'high'],
    asked: { model: 'gpt-6.3-astra', reasoning: { effort: 'high' } },
    start: [['Trust this folder?', 'enter']],
  },
  {
    kind: 'claude',
    choice: ['--model', 'sonnet', '--thinking', 'low'],
    asked: { model: expect.stringContaining('sonnet'), output_config: { effort: 'low' } },
    start: [
      ['Trust this folder?', 'down', 'enter'],
      ['Make auto mode your default', 'esc'],
    ],
  },
  { kind: 'opencode', choice: ['--model', 'scripted/other'], asked: { model: 'other' }, start: [] },
]

const commands = (...all) => all.map((command) => ['bash', { command }])
const SCRIPTS = {
  FAILING: () => commands('sh check.sh'),
  REMOVE: () => commands('rm migrate.sql'),
  TICK: () => commands('sh tick.sh'),
}
/** Were any line of it taken for a flag, a command or a file to attach, it would not arrive whole. */
const TASK = `--help FAILING\n/quit\n!touch ran\n\t税 $HOME 'a' "b" \`c\`\n${'and so on, '.repeat(2000)}\nThe end.`

for (const { kind, choice, asked, start } of KINDS) {
  test(`${kind} is trusted with nothing, and told nothing, but by the user; and each round gets its true verdict`, async ({
    sandbox,
    herdr,
  }) => {
    const { repo, model } = herdr
    const agents = (...args) => agentsCommand(sandbox, ...args)
    const has = (name) => existsSync(join(repo, name))
    model.scripts = SCRIPTS
    if (kind === 'claude') await herdr.run('integration', 'install', kind)
    herdr.addUntrustedExtension()
    write(join(repo, 'check.sh'), 'echo checked > checked; echo The total is wrong; exit 7\n')
    write(join(repo, 'tick.sh'), 'while echo >> ticks; do sleep 0.05; done\n')
    write(join(repo, 'migrate.sql'), '')

    // An untrusted folder.
    const spawned = await agents('spawn', '--kind', kind, ...choice, '--cwd', repo, '--', TASK)
    const { taskId } = spawned
    const { paneId } = spawned.agent
    const result = () => agents('result', taskId)
    const say = (...args) => agents('message', taskId, ...args)
    // A key is refused if the screen has been drawn again since it was read.
    const press = (key) =>
      eventually(async () => {
        await result()
        expect(await agents('keys', taskId, key)).toMatchObject({ sent: [key] })
      })
    for (const [question, ...keys] of start) {
      await herdr.shown(paneId, question)
      expect(await result()).toMatchObject({ status: 'blocked', blocked: { tail: expect.stringContaining(question) } })
      expect(await agents('send', taskId)).toMatchObject({ code: 'AGENT_BLOCKED' })
      expect([model.prompts, has('ran')]).toEqual([[], false])
      for (const key of keys) await press(key)
    }

    // A task with a failing command.
    const done = await eventually(async () => {
      const found = await result()
      expect(found).toMatchObject({ status: 'completed', finalMessage: 'Done with: --help FAILING' })
      return found
    })
    expect(done.files).toContain('checked')
    expect(model.latest.body).toMatchObject(asked)
    expect(model.latest.prompt.replace(/\s/g, '')).toContain(TASK.replace(/\s/g, ''))
    expect(model.latest.prompt.includes('result.md')).toBe(kind === 'pi')
    expect((await sandbox.runAsync('session', done.sessionPath)).stdout).toContain('The total is wrong')
    expect((await sandbox.runAsync('failures', '--json')).stdout).toContain('sh check.sh')

    // An approval, and a follow-up that meets it.
    expect(await say('REMOVE it', '--wait')).toMatchObject({ delivered: true, status: 'blocked' })
    expect(await say('yes', '--go-ahead')).toMatchObject({ code: 'AGENT_BLOCKED' })
    await eventually(async () => {
      const { question } = (await result()).blocked
      expect(question).toContain('rm migrate.sql')
      expect(question).toMatch(/(?:[→›❯] (?:1\. )?Yes|Marked: Allow once)/)
      expect(question).not.toContain('Not wholly')
    })
    expect(has('migrate.sql')).toBe(true)
    await eventually(async () => {
      // For a moment after a dialog appears, an agent ignores keys.
      if ((await result()).status === 'blocked') await agents('keys', taskId, 'enter')
      expect(await result()).toMatchObject({ status: 'completed', finalMessage: 'Done with: REMOVE it' })
    })
    expect(has('migrate.sql')).toBe(false)

    // Interrupts: of a command, and before the model has said anything, with a follow-up in the queue.
    async function startTicking() {
      rmSync(join(repo, 'ticks'), { force: true })
      expect(await say('TICK on')).toMatchObject({ delivered: true })
      await eventually(() => expect(has('ticks')).toBe(true))
    }
    async function expectStillness() {
      const before = readFileSync(join(repo, 'ticks'), 'utf8')
      await setTimeout(500)
      expect(readFileSync(join(repo, 'ticks'), 'utf8')).toBe(before)
    }
    await startTicking()
    expect(await agents('interrupt', taskId)).toMatchObject({ interrupted: true })
    await expectStillness()
    expect(await result()).toMatchObject({ status: 'interrupted' })
    expect(await say('SILENT now')).toMatchObject({ delivered: true })
    await eventually(() => expect(model.prompts).toContain('SILENT now'))
    expect((await say('SILENT too')).receipt).toMatch(/queued|delivered/)
    expect(await agents('interrupt', taskId)).toMatchObject({ interrupted: true })
    expect(await result()).toMatchObject({ status: 'interrupted' })

    // A 401, and a follow-up.
    expect(await say('UNAUTHORISED now', '--wait')).toMatchObject({ delivered: true, status: 'failed' })
    expect(await result()).toMatchObject({ error: { message: expect.stringContaining('Invalid API key') } })
    expect(await sandbox.runAsync('agents', 'message', taskId, '/help with tax', '--wait')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^Delivered\.\n.*: completed\n[^]*Done with: \/help with tax\n$/),
    })

    // A close in the middle of a command.
    await startTicking()
    expect(await agents('close', taskId, '--force')).toMatchObject({ closed: true })
    await expectStillness()

    // A resume.
    expect(await agents('resume', taskId)).toMatchObject({ status: 'idle' })
    expect(await say('And again', '--wait')).toMatchObject({ delivered: true, status: 'completed' })
    expect(model.latest.body).toMatchObject(asked)
    expect(JSON.stringify(model.latest.body)).toContain('The total is wrong')
    // Some kinds send their queue when they are interrupted.
    expect(model.prompts.filter((prompt) => prompt !== 'SILENT too')).toEqual([
      '--help FAILING',
      'REMOVE it',
      'TICK on',
      'SILENT now',
      'UNAUTHORISED now',
      '/help with tax',
      'TICK on',
      'And again',
    ])
  })
}

test('doctor gives the version of each, and says which is not signed in', async ({ sandbox, herdr }) => {
  sandbox.herdr.PATH = `${dirname(herdr.program)}:${sandbox.herdr.PATH}`
  // Codex has a provider of its own, and so no sign-in. A cold program is slow to start, so it is asked until it answers.
  await eventually(async () => {
    const { stdout } = await sandbox.runAsync('doctor', '--json')
    for (const said of ['claude 2.1.358', 'opencode 1.19.5', '0.177.4), and says that it is not signed in'])
      expect(stdout).toContain(said)
  })
})

test('on another machine, a transcript is found in files and in a database, which stays there', async ({
  sandbox,
  herdr,
  skip,
}) => {
  skip(!HAS_SSHD, 'This needs the OpenSSH that `npm test` gets with micromamba.')
  const far = await new RunningHerdr(sandbox, join(sandbox.root, "Jo's box")).setUp()
  const sshd = await startSshd(sandbox, far)
  try {
    sandbox.herdr.PATH = `${dirname(sshd.ssh)}:${sandbox.herdr.PATH}`
    await herdr.run('machine', 'add', 'build-box', '--label', 'build-box')
    sandbox.file(
      'data/settings.json',
      JSON.stringify({ machines: ['build-box'], machineTargets: ['build-box=build-box'] }),
    )
    appendFileSync(join(far.home, '.codex/config.toml'), `projects."${far.repo}".trust_level = "trusted"\n`)
    for (const kind of ['codex', 'opencode']) {
      const where = ['--machine', 'build-box', '--cwd', far.repo]
      const { taskId } = await agentsCommand(sandbox, 'spawn', 'Hello', '--kind', kind, ...where)
      await eventually(async () =>
        expect(await agentsCommand(sandbox, 'result', taskId)).toMatchObject({
          status: 'completed',
          finalMessage: 'Done with: Hello',
          usage: { outputTokens: 10 },
        }),
      )
    }
    expect(readdirSync(join(sandbox.root, '.dsh/herdr/transcripts')).map(extname)).toEqual(['.jsonl', '.jsonl'])
  } finally {
    sshd.stop()
    await far.tearDown()
  }
})
