import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { describe, expect, test, vi } from 'vitest'
import { REAL_HERDR, RunningHerdr, write } from './support/running-herdr.ts'
import { HAS_SSHD, startSshd } from './support/sshd.ts'
import { DATA, HAS_DATA, Sandbox } from '#testing/sandbox.ts'

/** Holds the double to what a real herdr 0.8.2 was seen to do, and to what is documented of 0.9. */

vi.setConfig({ maxConcurrency: 3 })

const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 100 })
const has = (status) => (agent) => agent.agent_status === status
const refusal = ({ code, message }) => ({ code, message })
const observed = (name) => readFileSync(join(DATA, 'herdr/observed', name), 'utf8')
const jsonLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

async function withHerdr(version, play) {
  const sandbox = new Sandbox()
  const herdr = await new RunningHerdr(sandbox).setUp({ version })
  try {
    return await play(herdr, sandbox)
  } finally {
    await herdr.tearDown()
    sandbox.remove()
  }
}

function recording(name) {
  const lines = jsonLines(observed(`${name}.ndjson`))
  return {
    all: (key) => lines.flatMap((line) => line[key] ?? []),
    agents: (note) => lines.find((line) => line.note === note)['snapshot.agents'],
  }
}

/** A scene is played once. Its outcome must have the `facts`, and equal all that `recorded` reads from the recordings. */
function scene(title, { play, facts, recorded }) {
  let playing
  const outcome = () => (playing ??= withHerdr('0.8.2', play))
  describe.concurrent(title, () => {
    test('in the double', async () => expect(await outcome()).toMatchObject(facts))
    test.skipIf(!HAS_DATA)('as in the recordings', async () => {
      const [wanted, found] = [recorded(), await outcome()]
      expect(Object.fromEntries(Object.keys(wanted).map((key) => [key, found[key]]))).toEqual(wanted)
    })
  })
}

/** A record, less what differs from one run to the next. */
function shape(agent) {
  const { terminal_id: _, pane_id: _p, tab_id: _t, workspace_id: _w, cwd: _c, foreground_cwd: _f, ...rest } = agent
  return { ...rest, agent_session: agent.agent_session && { ...agent.agent_session, value: 'a path' } }
}

const statusesIn = (events) =>
  events.flatMap(({ data }) => data.agent_status ?? (data.released ? `released ${data.final_status}` : []))
const listen = (herdr, pane) =>
  herdr.events([{ type: 'pane.agent_detected' }, { type: 'pane.agent_status_changed', pane_id: pane }])
const lastStop = ({ agent_session: { value } }) =>
  jsonLines(readFileSync(value, 'utf8')).findLast(({ message }) => message?.role === 'assistant').message.stopReason

async function prompted(herdr, name, text, status, pane) {
  const { pane_id: id } = await herdr.startByHand(name, pane)
  await herdr.seen(id, (agent) => agent.screen_detection_skipped)
  return (await herdr.ask('agent.prompt', { target: name, text, wait: { until: [status] } })).agent
}

async function working(herdr, name) {
  const agent = await prompted(herdr, name, 'WAIT', 'working')
  await herdr.shown(agent.pane_id, 'until [ -e')
  return agent
}

scene('a restart reopens each agent on its conversation, and it reads idle whatever it was doing', {
  async play(herdr) {
    const before = [await prompted(herdr, 'finished', 'Hello', 'idle'), await working(herdr, 'worker')]
    before.push(await prompted(herdr, 'asker', 'RISKY', 'blocked'))
    await herdr.stop()
    const letGo = herdr.holdShells()
    const { agents: atOnce } = await herdr.start()
    await herdr.seen(before[2].pane_id, has('unknown'))
    letGo()
    const later = await Promise.all(
      before.map(({ pane_id: id }) => herdr.seen(id, (one) => one.screen_detection_skipped)),
    )
    const keys = ['pane_id', 'tab_id', 'workspace_id', 'cwd', 'agent_session', 'terminal_id']
    return {
      before: before.map(shape),
      atOnce: atOnce.map(shape),
      statuses: later.map((agent) => agent.agent_status),
      counters: later.map((agent) => agent.state_change_seq).toSorted((a, b) => a - b),
      changed: keys.filter((key) => JSON.stringify(before[1][key]) !== JSON.stringify(later[1][key])),
      ends: later.slice(1).map(lastStop),
      hasRun: existsSync(join(herdr.repo, 'migrated.txt')),
    }
  },
  facts: {
    atOnce: ['finished', 'worker', 'asker'].map((name) => ({
      name,
      agent_status: 'idle',
      interactive_ready: true,
      state_change_seq: 0,
    })),
    statuses: ['idle', 'idle', 'idle'],
    changed: ['terminal_id'],
    ends: ['aborted', 'toolUse'],
    hasRun: false,
  },
  recorded() {
    const { agents, all } = recording('restart')
    return {
      before: agents('before the restart').map(shape),
      atOnce: agents('at once').map(shape),
      statuses: agents('20 s later').map((agent) => agent.agent_status),
      counters: agents('20 s later').map((agent) => agent.state_change_seq),
      ends: [2, 5].map((index) => all('transcriptEnd')[index].stopReason),
    }
  },
})

scene('after a kill the turn has no end, and for a while the pane has a name and a session but no agent', {
  async play(herdr) {
    const { pane_id: pane } = await working(herdr, 'gap')
    await herdr.kill()
    const letGo = herdr.holdShells()
    await herdr.start()
    const gap = await herdr.seen(pane, has('unknown'))
    letGo()
    const back = await herdr.seen(pane, (agent) => agent.screen_detection_skipped && agent.terminal_title)
    return { gap: shape(gap), kinds: [gap.agent, back.agent], back: shape(back), end: lastStop(back) }
  },
  facts: {
    gap: { name: 'gap', agent_session: { kind: 'path' } },
    kinds: [undefined, 'pi'],
    back: { agent_status: 'idle' },
    end: 'toolUse',
  },
  recorded() {
    const { agents } = recording('restart-after-kill')
    return { gap: shape(agents('gap')[0]), back: { ...shape(agents('later')[0]), name: 'gap' } }
  },
})

async function sizesIn(herdr) {
  const { layouts, panes } = await herdr.snapshot()
  const sizeOf = async ({ pane_id: id, rect }) => {
    // A file, because the narrowest panes cannot show the answer.
    const file = join(herdr.home, crypto.randomUUID())
    await herdr.type(id, `stty size > ${file}\r`)
    const [, rows, columns] = await eventually(() => [.../(\d+) (\d+)\n/.exec(readFileSync(file, 'utf8'))])
    const { viewport_rows: viewport } = panes.find((pane) => pane.pane_id === id).scroll
    return `${columns}x${rows} in ${rect.width}x${rect.height}, ${viewport} rows`
  }
  return Promise.all(layouts.flatMap((layout) => layout.panes).map(sizeOf))
}

async function firstFrame(herdr, pane, columns) {
  const args = ['terminal', 'session', 'observe', pane, '--cols', String(columns), '--rows', '39']
  const observer = spawn(herdr.program, args, { env: herdr.env })
  const [line] = await once(createInterface(observer.stdout), 'line')
  observer.kill()
  const { width, bytes } = JSON.parse(line)
  return { width, rule: atob(bytes).split('=').length - 1 }
}

scene('panes follow the client and halve on a split, and an observer gets the size that it asks for', {
  async play(herdr) {
    const sizes = []
    const note = async () => sizes.push(await sizesIn(herdr))
    const pane = await herdr.newPane()
    await note()
    await herdr.type(pane, `clear; echo ${'='.repeat(93)}\r`)
    await herdr.shown(pane, '='.repeat(93))
    const frames = [await firstFrame(herdr, pane, 60), await firstFrame(herdr, pane, 300)]
    await herdr.ask('tab.create', { workspace_id: 'w1', cwd: herdr.repo, label: '2' })
    await note()
    const half = await herdr.split(pane)
    await note()
    await herdr.ask('pane.close', { pane_id: half })
    const [attach, split] = [() => herdr.attach(200, 50), () => herdr.split(pane)]
    for (const step of [attach, () => herdr.detach(), attach, split, split, split, split]) await step().then(note)
    return {
      sizes,
      frames,
      alone: sizes[0],
      left: sizes[4][0],
      widths: sizes.at(-1).map((size) => Number.parseInt(size)),
    }
  },
  facts: {
    alone: ['93x39 in 94x39, 39 rows'],
    left: '173x49 in 94x39, 49 rows',
    widths: [8, 8, 19, 40, 84, 173],
    frames: [
      { width: 60, rule: 60 },
      { width: 300, rule: 93 },
    ],
  },
  recorded() {
    const { all } = recording('pane-sizes')
    return {
      sizes: all('sizes').map(({ panes }) =>
        panes.map((one) => `${one.pty} in ${one.rect}, ${one.viewport_rows} rows`),
      ),
      frames: all('frame').map(({ width, rule }) => ({ width, rule })),
    }
  },
})

const questionIn = (screen) => screen.slice(screen.indexOf('─'), screen.indexOf('folder?')).replaceAll(/ +$/gm, '')

scene("in the third split pi's question about a folder wraps, reads idle and ready, and a prompt answers it", {
  async play(herdr) {
    write(
      join(herdr.repo, '.pi/extensions/mark.ts'),
      "import fs from 'node:fs'\nexport default () => fs.mkdirSync('ran')",
    )
    const pane = await herdr.split((await herdr.insidePane(2)).HERDR_PANE_ID)
    const agent = await herdr.startByHand('third', pane)
    const question = questionIn(await herdr.shown(pane, 'cancel'))
    await herdr.ask('agent.prompt', { target: pane, text: 'Hello' })
    await eventually(() => expect(existsSync(join(herdr.repo, 'ran'))).toBe(true))
    return { agent: shape(agent), question }
  },
  facts: {
    agent: { agent_status: 'idle', interactive_ready: true, agent_session: undefined },
    question: expect.stringMatching(/^─{14}\s+Trust\n project\n/),
  },
  recorded: () => ({ question: questionIn(observed('trust-14-columns.txt')) }),
})

scene('/new keeps the name, passes through unknown to a file that is not there, and a prompt joins a draft', {
  async play(herdr) {
    const { pane_id: pane } = await prompted(herdr, 'one', 'Hello', 'idle')
    const events = await listen(herdr, pane)
    await herdr.type(pane, '/new', 'enter')
    const after = await herdr.seen(pane, (agent) => agent.state_change_seq === 5)
    const exists = existsSync(after.agent_session.value)
    await herdr.type(pane, 'half a thought ')
    await herdr.ask('agent.prompt', { target: pane, text: 'And the tax?', wait: {} })
    return { after: shape(after), exists, statuses: statusesIn(events), prompts: herdr.model.prompts }
  },
  facts: {
    after: { name: 'one', agent_status: 'idle' },
    exists: false,
    statuses: ['unknown', 'idle', 'working', 'idle'],
    prompts: ['Hello', 'half a thought And the tax?'],
  },
  recorded() {
    const { agents, all } = recording('new-session')
    return {
      after: shape(agents('after /new')[0]),
      exists: all('exists')[0],
      statuses: statusesIn(all('event')).slice(0, 4),
    }
  },
})

async function launch(herdr, name, pane, more) {
  await herdr.shown(pane, '$')
  return (await herdr.ask('agent.start', { name, kind: 'pi', pane_id: pane, ...more })).agent
}

scene('only agent.get ends a launch, and after the deadline it drops the name', {
  async play(herdr) {
    const pane = await herdr.newPane()
    const started = await launch(herdr, 'one', pane, { timeout_ms: 3001 })
    const deadline = Date.now() + 3001
    const pending = await herdr.seen(
      pane,
      (agent) => has('idle')(agent) && agent.terminal_title && Date.now() > deadline,
    )
    const late = await herdr.agent(pane)
    const { interactive_ready: isReady } = await herdr.startByHand('early')
    return {
      records: [started, pending, late].map(shape),
      late: [late.name, late.launch_pending, late.interactive_ready],
      isReady,
    }
  },
  facts: {
    records: [{ agent_status: 'unknown' }, { agent_status: 'idle', launch_pending: true }, { agent_status: 'idle' }],
    late: [undefined, undefined, undefined],
    isReady: true,
  },
  recorded() {
    const { agents, all } = recording('start-unpolled')
    const [started, late, , early] = all('herdr').map(({ result }) => result.agent)
    return { records: [started, agents('before agent.get')[0], late].map(shape), isReady: early.interactive_ready }
  },
})

scene('Ctrl+Z releases an agent, and after fg it has no name or session, and reads idle while it works', {
  async play(herdr) {
    const { pane_id: pane } = await working(herdr, 'one')
    const events = await listen(herdr, pane)
    const fg = await herdr.suspend(pane)
    const back = await fg()
    herdr.release()
    await herdr.shown(pane, 'Done with: WAIT')
    const finished = await herdr.agent(pane)
    const unknown = [finished.name, finished.agent_session]
    return { back: shape(back), finished: shape(finished), unknown, statuses: statusesIn(events) }
  },
  facts: { unknown: [undefined, undefined], statuses: ['released idle', 'idle', 'unknown', 'idle'] },
  recorded() {
    const { agents, all } = recording('suspend')
    const [back, finished] = ['after fg', 'after the first pi finished'].map((note) => shape(agents(note)[0]))
    return { back, finished, statuses: statusesIn(all('event')) }
  },
})

scene('nothing says which session answers, and each has the same ids', {
  async play(herdr) {
    const other = await herdr.otherSession()
    const pane = await herdr.newPane()
    const pongs = [await herdr.ask('ping'), await other.ask('ping')]
    const { snapshot: empty } = await herdr.run('api', 'snapshot', '--session', 'other')
    const { root_pane: theirs } = await other.run('workspace', 'create', '--cwd', herdr.repo)
    return { pongs, empty, isSameId: theirs.pane_id === pane }
  },
  facts: { empty: { panes: [] }, isSameId: true },
  recorded() {
    const [ours, theirs, { snapshot }] = recording('other-server')
      .all('herdr')
      .map(({ result }) => result)
    return { pongs: [ours, theirs], empty: snapshot }
  },
})

const wordsOf = (screen) => screen.trim().split(/\s+/).join(' ')

scene('a shell that runs a program is busy, and one that asks a question eats what is typed', {
  async play(herdr) {
    herdr.shellRuns(`sh -c 'echo Loading; exec sleep 600'`)
    const slow = await herdr.newPane()
    await herdr.shown(slow, 'Loading')
    const { code, message } = await herdr.ask('agent.start', { name: 'slow', kind: 'pi', pane_id: slow }).catch(refusal)
    herdr.shellRuns('read -r -n 1 -p "Update now? [Y/n] " answer')
    const asking = await herdr.newPane()
    await herdr.shown(asking, 'Update now?')
    await herdr.ask('agent.start', { name: 'asks', kind: 'pi', pane_id: asking })
    const screen = wordsOf(await herdr.shown(asking, 'not found'))
    return {
      busy: { code, message: message.replace(slow, 'w1:p1') },
      complaint: /\w+: command not found/.exec(screen)[0],
    }
  },
  facts: { busy: { code: 'agent_pane_busy' }, complaint: 'i: command not found' },
  recorded() {
    const { all } = recording('slow-shell')
    return { busy: all('herdr')[0].error, complaint: all('screen')[2].replace('bash: ', '') }
  },
})

/** Another program's name for `cat`, so that the test says when its turns begin and end. */
async function puppet(herdr, kind, program = kind) {
  const path = join(dirname(herdr.program), program)
  rmSync(path, { force: true })
  symlinkSync('/bin/cat', path)
  const pane = await herdr.newPane()
  const { agent } = await herdr.run('agent', 'start', 'puppet', '--kind', kind, '--pane', pane)
  const report = (state) => herdr.ask('pane.report_agent', { pane_id: pane, source: 'test', agent: agent.agent, state })
  return { agent, pane, report }
}

scene('a wait misses a very short turn, although both of its events come', {
  async play(herdr) {
    const { pane, report } = await puppet(herdr, 'codex')
    await report('idle')
    const events = await listen(herdr, pane)
    const wait = { until: ['working', 'blocked'], timeout_ms: 3000 }
    const asked = herdr.ask('agent.prompt', { target: pane, text: 'Hello', wait }).catch(refusal)
    await herdr.shown(pane, 'Hello')
    await Promise.all([report('working'), report('idle')])
    return { error: await asked, statuses: statusesIn(events) }
  },
  facts: { error: { code: 'timeout' }, statuses: ['working', 'idle'] },
  recorded() {
    const { all } = recording('short-turn')
    return { error: all('herdr').at(-1).error, statuses: statusesIn(all('event')).slice(-2) }
  },
})

describe.concurrent.skipIf(REAL_HERDR)('by version', () => {
  test.for([
    ['0.8.2', [undefined, undefined, undefined]],
    ['0.9.5', [undefined, 3, undefined]],
  ])('%s takes an alias for its kind, calls an end out of sight done, and has completion_seq %j', ([version, marks]) =>
    withHerdr(version, async (herdr) => {
      await herdr.newPane()
      const { agent, pane, report } = await puppet(herdr, 'claude-code', 'claude')
      await report('working').then(() => report('idle'))
      const ended = await herdr.agent(pane)
      await report('working')
      expect([agent.agent, ended.agent_status, ended.state_change_seq]).toEqual(['claude', 'done', 3])
      expect([agent, ended, await herdr.agent(pane)].map((one) => one.completion_seq)).toEqual(marks)
    }),
  )

  test.skipIf(!HAS_SSHD)('from 0.9 a saved machine has a session, which a command over plain SSH must name', () =>
    withHerdr('0.9.5', async (herdr, sandbox) => {
      const pane = await (await herdr.otherSession('agents')).newPane()
      const sshd = await startSshd(sandbox, herdr, { PATH: '/usr/bin:/bin' })
      const panesOverSsh = (command) =>
        JSON.parse(execFileSync(sshd.ssh, ['build-box', `${command} api snapshot`], { stdio: 'pipe' })).result.snapshot
          .panes
      try {
        await herdr.run('machine', 'add', 'build-box', '--label', 'Build', '--remote-session', 'agents')
        expect(JSON.parse(await herdr.run('machine', 'list', '--json'))).toMatchObject([
          { label: 'Build', target: 'build-box', session: 'agents', enabled: true },
        ])
        expect((await herdr.run('--machine', 'Build', 'api', 'snapshot')).snapshot.panes).toMatchObject([
          { pane_id: pane },
        ])
        expect(() => panesOverSsh('herdr')).toThrow('not found')
        expect(panesOverSsh('~/.local/bin/herdr')).toEqual([])
        expect(panesOverSsh('~/.local/bin/herdr --session agents')).toHaveLength(1)
        herdr.install('0.8.2')
        await expect(herdr.run('machine', 'list')).rejects.toThrow('unknown command')
      } finally {
        sshd.stop()
      }
    }),
  )
})
