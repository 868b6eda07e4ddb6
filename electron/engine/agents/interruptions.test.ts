/** Every interruption at every stage, as herdr was seen to report it, through the pure steps of a look. */
import { describe, expect, test } from 'vitest'
import { PiBuilder } from '#testing/pi-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { decide } from './decide.ts'
import { gather } from './evidence.ts'
import { HERE } from './machine.ts'
import { decodeTask, encodeTask } from './stored-task.ts'
import { panesOf } from './task-pane.ts'
import { shownStatus } from './task.ts'
import { problemOf, progressOf, verdictOf } from './verdict.ts'
import { isQuestion } from './herdr/shell.ts'

const NOW = 1e12
const PROMPT = '[DSH-HERDR TASK t1]\nGo.'
const RUNNING = { phase: 'working', status: 'running' }
const SUCCESS = '---\nstatus: completed\nsummary: All done.\n---\n'
const PLACE = { pane_id: 'p1', terminal_id: 'old', cwd: '/shop' }

const asked = () => new PiBuilder().prompt(PROMPT)
const calling = (log = asked()) =>
  log.answer([{ type: 'toolCall', id: 'c', name: 'bash', arguments: {} }], { stopReason: 'toolUse' })

const STAGES = {
  queued: { state: { phase: 'unstarted' } },
  starting: { state: { phase: 'unsent' }, herdr: 'unknown' },
  working: { state: RUNNING, herdr: 'working', log: calling },
  blocked: { state: { phase: 'dialog' }, herdr: 'blocked', log: calling },
  finishing: { state: RUNNING, herdr: 'working', log: calling, result: SUCCESS },
  // Its turn ended well just before, and nothing has looked since.
  done: { state: RUNNING, herdr: 'idle', log: () => asked().answer('Did it'), result: SUCCESS },
}

const shell = (seen) => ({ panes: [PLACE], agents: [], ...seen })
const shows = (agent) => ({ panes: [agent], agents: [agent] })
const reopened = (agent, fields) => shows({ ...agent, terminal_id: 'new', agent_status: 'idle', ...fields })
const STOPPED = { panes: [], agents: [], isHerdrStopped: true }
const restart = (agent) => [
  reopened(agent, { state_change_seq: 0, interactive_ready: true }),
  reopened(agent, { agent: undefined, agent_status: 'unknown', state_change_seq: 1 }),
  reopened(agent, {}),
]
const unheard = (agent) => shows({ ...agent, name: undefined, agent_session: undefined, agent_status: 'idle' })
const inNewSession = (agent, status, seq) =>
  shows({ ...agent, agent_session: { kind: 'path', value: '/new.jsonl' }, agent_status: status, state_change_seq: seq })

/** What successive looks see, whether pi has the time to abort its turn, and what each stage then reads. */
const INTERRUPTIONS = [
  ['herdr is killed', () => [STOPPED], false, 'failed', 'cut-off'],
  ['herdr is stopped', () => [STOPPED], true, 'failed', 'cut-off'],
  ['herdr is restarted unseen', (agent) => restart(agent).slice(2), true, 'sent', 'cut-off'],
  ['herdr is restarted, and seen at each step', (agent) => [STOPPED, ...restart(agent)], false, 'failed', 'cut-off'],
  ['it is first seen while it reloads', (agent) => restart(agent).slice(1), false, 'sent', 'cut-off'],
  ['it ends just before herdr, and comes back', (agent) => [shell(), ...restart(agent)], true, 'failed', 'cut-off'],
  ['its pane is closed', () => [{ panes: [], agents: [] }], true, 'failed', 'gone'],
  ['it is killed', () => [shell()], false, 'failed', 'gone'],
  ['it is suspended', () => [shell({ isSuspended: true })], false, 'failed', 'blocked'],
  [
    'it is suspended and comes back',
    (agent) => [shell({ isSuspended: true }), unheard(agent)],
    false,
    'failed',
    'running',
  ],
  ['that happens unseen', (agent) => [unheard(agent)], false, 'sent', 'running'],
  ['Escape is pressed', (agent) => [shows({ ...agent, agent_status: 'idle' })], true, 'sent', 'interrupted'],
  [
    'herdr calls it done',
    (agent) => [shows({ ...agent, agent_status: 'done', completion_seq: 5 })],
    false,
    'sent',
    'cut-off',
  ],
  [
    '/new is typed',
    (agent) => [inNewSession(agent, 'idle', 7), inNewSession(agent, 'working', 8), inNewSession(agent, 'done', 9)],
    true,
    'sent',
    'cut-off',
  ],
]

function taskAt({ state, log, result }, isAborted) {
  const box = sandbox()
  const transcript = log?.()
  if (isAborted && log === calling) transcript.answer([], { stopReason: 'aborted' })
  if (result) box.file('result.md', result)
  return {
    taskId: 't1',
    name: 'one',
    kind: 'pi',
    cwd: PLACE.cwd,
    artifactDir: box.root,
    createdAt: 1,
    updatedAt: 1,
    state,
    ...(state.phase !== 'unstarted' && { paneId: 'p1', terminalId: 'old' }),
    ...(state.phase !== 'unstarted' && {
      session: { kind: 'path', value: box.file('pi.jsonl', transcript?.text() ?? '') },
    }),
    ...(log && { promptedAt: 1, round: { transcriptBytes: 0 } }),
  }
}

/** The task once a look has nothing more to do, or `sent` if it would be given its prompt. */
async function afterLook(task, { panes, agents, ...seen }, steps = 8) {
  expect(steps, 'a look comes to an end').toBeGreaterThan(0)
  const evidence = await gather(HERE, task)
  const files = { progress: progressOf(evidence), transcriptBytes: evidence.transcriptBytes }
  const pane = panesOf([task], { panes, agents }).get(task.taskId)
  const decision = decide(task, { now: NOW, startTimeoutMs: Infinity, pane, files, ...seen })
  if (decision.action === 'none') return task
  if (decision.action === 'send-task') return 'sent'
  expect(decision.action).not.toBe('begin-round')
  const verdict = decision.action === 'harvest' && verdictOf(task, evidence, decision.pane?.agent, decision.otherwise)
  const change = verdict ? { state: verdict.state, ending: verdict } : decision.change
  const next = decodeTask(JSON.parse(JSON.stringify(encodeTask({ ...task, ...change }))))
  return afterLook(next, { panes, agents, ...seen }, steps - 1)
}

const agentOf = ({ session }, status) => ({
  ...PLACE,
  name: 'one',
  agent: 'pi',
  agent_status: status,
  state_change_seq: 5,
  agent_session: session,
})

describe.each(INTERRUPTIONS)('when %s', (_name, looks, isAborted, starting, atWork) => {
  const done = atWork === 'blocked' ? atWork : 'completed'
  const expected = { queued: 'queued', starting, working: atWork, blocked: atWork, finishing: atWork, done }
  test.each(Object.entries(expected))('a task that was %s reads %s', async (name, status) => {
    let task = taskAt(STAGES[name], isAborted)
    const { session } = task
    const read = []
    for (const seen of looks(agentOf(task, STAGES[name].herdr))) {
      task = await afterLook(task, seen)
      if (task === 'sent') break
      read.push(shownStatus(task), encodeTask(task).status)
    }
    expect(task === 'sent' ? task : shownStatus(task)).toBe(status)
    if (name === 'done') expect(task.session).toEqual(session)
    else expect(read).not.toContain('completed')
  })
})

test.each([
  ['its prompt and a good end', () => asked().answer('Did it'), undefined, 'completed', undefined],
  [
    'an error that was tried again',
    () => asked().error('429', { retried: true }).answer('Did it'),
    undefined,
    'completed',
    undefined,
  ],
  ['an error', () => asked().error('402'), SUCCESS, 'failed', 'agent-failed'],
  [
    'an answer at the limit',
    () => asked().answer('Di', { stopReason: 'length' }),
    SUCCESS,
    'cut-off',
    'answer-cut-off',
  ],
  ['a deferred answer', () => asked().answer([], { stopReason: 'deferred' }), undefined, 'cut-off', 'turn-cut-off'],
  ['no answer', asked, undefined, 'cut-off', 'turn-cut-off'],
  ['an unanswered follow-up', () => asked().answer('Did it').prompt('More'), undefined, 'cut-off', 'turn-cut-off'],
  ["only somebody else's prompt", () => new PiBuilder().turn('Weather?', 'Rain'), SUCCESS, 'stopped', 'result-unknown'],
  ['nothing', () => new PiBuilder(), SUCCESS, 'stopped', 'result-unknown'],
])('an idle agent whose transcript has %s', async (_name, log, result, status, reason) => {
  const before = taskAt({ state: RUNNING, log, result })
  const task = await afterLook(before, shows(agentOf(before, 'idle')))
  expect([shownStatus(task), problemOf(task)?.reason]).toEqual([status, reason])
})

test.each([
  [SUCCESS, 'completed'],
  ['---\nstatus: failed\n---\n', 'failed'],
  ['Some notes', 'stopped'],
  [undefined, 'stopped'],
])('without a transcript, the result %j makes an idle agent %s', async (result, status) => {
  const before = { ...taskAt({ state: RUNNING, log: asked, result }), session: { kind: 'id', value: 'abc' } }
  expect(shownStatus(await afterLook(before, shows(agentOf(before, 'done'))))).toBe(status)
})

test.each([
  [SUCCESS, 'completed'],
  [undefined, 'running'],
])('where herdr does not know the status, the result %j makes a task %s', async (result, status) => {
  const before = { ...taskAt({ state: RUNNING, log: asked, result }), session: { kind: 'id', value: 'abc' } }
  expect(shownStatus(await afterLook(before, shows(agentOf(before, 'unknown'))))).toBe(status)
})

test('a task of another program is tied to the herdr that it is found in', async () => {
  const before = taskAt(STAGES.working)
  const task = await afterLook(before, { ...shows(agentOf(before, 'working')), server: '/herdr.sock' })
  expect(task.server).toBe('/herdr.sock')
})

test.each([
  ['got in a last word', () => calling().answer('I was refused'), 'interrupted'],
  ['has since been told to go on', () => calling().answer('I was refused').turn('Go on', 'Did it'), 'completed'],
])('after a restart of herdr, an interrupted task that %s', async (_name, log, status) => {
  const state = { phase: 'ended', outcome: 'interrupted', settledSeq: 5 }
  let task = { ...taskAt({ state, log }), ending: { summary: 'I was refused' } }
  for (const seen of restart(agentOf(task, 'idle'))) task = await afterLook(task, seen)
  expect(shownStatus(task)).toBe(status)
})

test("dsh-herdr's word that our task is completed is checked against the transcript", async () => {
  const before = taskAt({ ...STAGES.working, state: { phase: 'ended', outcome: 'completed' } })
  expect(shownStatus(await afterLook(before, shows(agentOf(before, 'idle'))))).toBe('cut-off')
})

test.each([
  ['[oh-my-zsh] Would you like to update? [Y/n]', true],
  ["Enter passphrase for key '/home/dev/.ssh/id_ed25519':", true],
  ['Ignore insecure directories and continue [y] or abort compinit [n]?', true],
  ['Update?', true],
  ['Press any key to continue...', true],
  ['dev@box:~/shop$', false],
  ['➜  shop git:(main) ✗', false],
  ['~/shop ❯         main?', false],
  ['shop on main [?]', false],
  ['PS C:\\shop>', false],
])("whether a shell's line %j asks something: %s", (line, asks) => expect(isQuestion(line)).toBe(asks))
