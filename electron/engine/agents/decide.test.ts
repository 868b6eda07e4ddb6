import { describe, expect, test } from 'vitest'
import { decide } from './decide.ts'
import { verdictOf } from './verdict.ts'

const NOW = 1_000_000
const SESSION = { kind: 'path', value: '/own.jsonl' }
const owner = { pid: 1, run: 'r', since: 1 }
const prompt = { text: 'Go.', stateSeq: 4 }

const QUEUED = { phase: 'queued', owner, isResume: false }
const STARTING = { phase: 'starting', owner, isResume: false }
const RESUMING = { ...STARTING, isResume: true }
const ELSEWHERE = { phase: 'starting-elsewhere' }
const UNSENT = { phase: 'unsent' }
const UNSENT_AT_DIALOG = { phase: 'unsent', obstacle: 'dialog' }
const SENDING = { phase: 'sending', owner, prompt }
const UNCONFIRMED = { phase: 'unconfirmed', prompt }
const RUNNING = { phase: 'working', status: 'running' }
const DIALOG = { phase: 'dialog' }
const QUESTION = { phase: 'question', settledSeq: 4 }
const CLOSED = { phase: 'closed' }
const ended = (outcome, settledSeq) => ({ phase: 'ended', outcome, settledSeq })

function taskIn(state, fields) {
  const round = { transcriptBytes: 70, resultStamp: 'old' }
  return { state, paneId: 'p1', terminalId: 'term1', session: SESSION, round, promptedAt: 1, updatedAt: 1, ...fields }
}

/** An agent with herdr's `status`, whose counter has moved on since any state above was recorded. */
function agent(status, fields, pane) {
  const live = { agent_status: status, state_change_seq: 5, agent_session: SESSION, ...fields }
  return { pane: { pane_id: 'p1', terminal_id: 'term1', claim: 'ours', agent: live, ...pane } }
}

const SHELL = { pane: { pane_id: 'p1', claim: 'ours' } }
const LIKELY = { claim: 'likely' }
const READY = { interactive_ready: true }
const NONE = { action: 'none' }
const records = (change) => ({ action: 'record', change })
const becomes = (state) => records({ state })
const harvests = (otherwise) => ({ action: 'harvest', otherwise })

function table(rows) {
  test.each(rows.map(([name, state, seen, expected, fields]) => [name, taskIn(state, fields), seen, expected]))(
    '%s',
    (_name, task, seen, expected) =>
      expect(decide(task, { now: NOW, startTimeoutMs: 60_000, ...seen })).toMatchObject(expected),
  )
}

describe('a task that is somebody else’s to change', () =>
  table([
    ['a closed one stays closed', CLOSED, agent('working'), NONE],
    ['its live owner is left to it', STARTING, { hasLiveOwner: true }, NONE],
    ['dsh-herdr gets time to start it', ELSEWHERE, {}, NONE, { updatedAt: NOW - 60_000 }],
    ['but not for ever', ELSEWHERE, {}, harvests('gone')],
    ['and to prompt it', RUNNING, agent('idle'), NONE, { round: undefined, promptedAt: NOW - 1000 }],
  ]))

describe('after its owner has died', () =>
  table([
    ['a queued task fails', QUEUED, {}, records({ state: { outcome: 'failed' }, ending: { unseen: true } })],
    [
      'the pane that was being made is kept',
      STARTING,
      { unrecordedPane: { pane_id: 'p9' } },
      records({ paneId: 'p9' }),
    ],
    ['an agent that did start still gets its task', STARTING, agent('idle'), becomes(UNSENT)],
    ['a resumed agent does not get it again', RESUMING, agent('idle', READY), becomes(RUNNING)],
    ['a resume without an agent is gone', RESUMING, SHELL, becomes({ outcome: 'gone' })],
    ['a prompt is in doubt', SENDING, agent('idle', READY), becomes(UNCONFIRMED)],
    ['unless it is proved', SENDING, { ...agent('working'), hasPromptArrived: true }, becomes(RUNNING)],
  ]))

describe('which agent it is', () => {
  const other = { agent_session: { kind: 'id', value: 'abc' } }
  const session = other.agent_session
  table([
    ['without a pane, work is gone', RUNNING, {}, harvests('gone')],
    ['so is a question to a bare shell', QUESTION, SHELL, { ...harvests('gone'), ...SHELL }],
    ['a finished task stays finished', ended('completed', 4), {}, NONE],
    ['an id is kept like a path', RUNNING, agent('working', other), records({ session }), { session: undefined }],
    ['/new ends a round, which is read where it was', RUNNING, agent('working', other), harvests('cut-off')],
    ['and is only noted after that', ended('completed', 5), agent('idle', other), records({ laterSession: 'abc' })],
    [
      'work in that session is not the task’s',
      ended('completed', 4),
      agent('working', other),
      NONE,
      { laterSession: 'abc' },
    ],
    [
      'a match in another session is not it',
      RUNNING,
      agent('idle', other, LIKELY),
      { ...harvests('gone'), pane: undefined },
    ],
    ['a pane that moved is followed', RUNNING, agent('working', {}, { pane_id: 'p2' }), records({ paneId: 'p2' })],
  ])
})

describe('a prompt that has not arrived', () =>
  table([
    ['the task goes to an agent that is ready', UNSENT_AT_DIALOG, agent('idle', READY), { action: 'send-task' }],
    ['also to one whose launch was ended too late', UNSENT, agent('idle'), { action: 'send-task' }],
    ['not to one that is loading', UNSENT, agent('idle', { launch_pending: true }), NONE, { updatedAt: NOW }],
    ['which it may not do for ever', UNSENT, agent('unknown'), becomes({ outcome: 'failed' })],
    ['not before a restart has reopened it', UNSENT, agent('idle', { state_change_seq: 0 }), NONE, { updatedAt: NOW }],
    ['not into a dialog', UNSENT, agent('blocked', READY), becomes(UNSENT_AT_DIALOG)],
    ['not to a pane that only matches', UNSENT, agent('idle', READY, LIKELY), NONE, { updatedAt: NOW }],
    ['an answered dialog no longer blocks', UNSENT_AT_DIALOG, agent('unknown'), becomes(UNSENT)],
    ['one in doubt is neither sent again nor judged', UNCONFIRMED, agent('idle', READY), NONE],
    ['proof ends the doubt', UNCONFIRMED, { ...agent('idle'), hasPromptArrived: true }, becomes(RUNNING)],
  ]))

describe('a round', () =>
  table([
    ['goes on while the agent works', RUNNING, agent('working'), NONE],
    ['or while herdr does not know', RUNNING, agent('unknown'), NONE],
    ['waits at a dialog', RUNNING, agent('blocked'), becomes(DIALOG)],
    ['which is recorded once', DIALOG, agent('blocked'), NONE],
    [
      'is the same after the dialog',
      DIALOG,
      agent('working'),
      records({ state: RUNNING, round: { resultStamp: 'old' } }),
    ],
    ['is judged when the agent is idle', RUNNING, agent('idle'), harvests('stopped')],
    ['but not at once, if its files show no end', RUNNING, agent('idle'), NONE, { updatedAt: NOW }],
    [
      'nor while work goes on in the background',
      RUNNING,
      { ...agent('idle'), files: { progress: 'background' } },
      NONE,
    ],
    ['or done', DIALOG, agent('done'), harvests('stopped')],
    ['is judged once', QUESTION, agent('idle', { state_change_seq: 4 }), NONE],
    ['stays idle if the user said so', ended('idle', 5), agent('working'), NONE],
    ['begins when somebody types', ended('completed', 4), agent('working'), { action: 'begin-round' }],
    ['or answers its question', QUESTION, agent('working'), { action: 'begin-round' }],
    ['may have passed between two looks', ended('failed', 4), agent('idle'), harvests('failed')],
    ['but not by the counter of another pane', ended('failed', 4), agent('idle', {}, LIKELY), NONE],
  ]))

describe('the verdict', () => {
  const live = { state_change_seq: 5 }
  const said = (ending, error) => ({ round: { holdsOurPrompt: true, final: { text: 'Said\nmore', ending, error } } })
  const wrote = (status, isEarlier = false) => ({ result: { meta: { status, summary: 'Wrote' }, body: '', isEarlier } })

  test.each([
    [said('completed'), live, 'gone', { state: ended('completed', 5), summary: 'Said' }],
    [
      { ...said('error', '402'), ...wrote('completed') },
      live,
      'completed',
      { state: ended('failed', 5), error: '402' },
    ],
    [said('aborted'), live, 'completed', { state: ended('interrupted', 5) }],
    [said('aborted'), undefined, 'gone', { state: ended('gone') }],
    [wrote('failed'), live, 'completed', { state: ended('failed', 5), summary: 'Wrote' }],
    [wrote('blocked'), live, 'completed', { state: { phase: 'question', settledSeq: 5 } }],
    [wrote('blocked'), undefined, 'gone', { state: { outcome: 'gone' } }],
    [wrote('completed', true), undefined, 'gone', { state: ended('gone'), summary: undefined }],
  ])('on %j, with the agent %j and otherwise %s', (evidence, found, otherwise, expected) => {
    expect(verdictOf(taskIn(RUNNING), evidence, found, otherwise)).toMatchObject({ ...expected, isNews: true })
  })

  test.each(['completed', 'idle'])('on what a task that is %s has said already, it is no news', (outcome) => {
    const task = taskIn(ended(outcome, 4), { ending: { summary: 'Said' } })
    expect(verdictOf(task, said('completed'), live, outcome)).toMatchObject({ state: ended(outcome, 5), isNews: false })
  })
})
