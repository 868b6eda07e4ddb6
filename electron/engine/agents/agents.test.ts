import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { defaultSettings } from '#shared/settings.ts'
import { PiBuilder } from '#testing/pi-builder.ts'
import { problemOf, sandbox } from '#testing/reading.ts'
import { age } from '#testing/sandbox.ts'
import { parseResult } from './agent-files.ts'
import { typable } from './envelope.ts'
import { gather, markRound } from './evidence.ts'
import { HERE } from './machine.ts'
import { kindOf } from './kinds/kinds.ts'
import { chooseModel, readAliases } from './models.ts'
import { Fleet } from './fleet.ts'
import { decodeTask } from './stored-task.ts'
import { panesOf } from './task-pane.ts'
import { verdictOf } from './verdict.ts'

const RECORD = {
  taskId: 't1',
  name: 'one',
  kind: 'pi',
  cwd: '/work',
  artifactDir: '/tasks/t1',
  role: 'worker',
  status: 'working',
  createdAt: 1,
  updatedAt: 1,
}
const TASK = decodeTask(RECORD)

describe('the record shared with dsh-herdr', () => {
  function recordWith(content) {
    const box = sandbox()
    const path = content === undefined ? join(box.root, 'state.json') : box.file('state.json', content)
    const open = () => new Fleet(() => ({ ...defaultSettings(), homeDir: box.root })).state
    return { box, path, open, state: open(), put: (state, task = TASK) => state.edit((edit) => edit.put(task)) }
  }

  test('a damaged file is kept aside, and that is reported', async () => {
    const { box, state } = recordWith('{"tasks": {')
    expect(await state.tasks()).toEqual([])
    expect(readFileSync(state.notice.name, 'utf8')).toBe('{"tasks": {')
    expect(readdirSync(box.root)).toEqual([expect.stringMatching(/^state\.json\.corrupt-/)])
  })

  test('a newer schema is read, and never written', async () => {
    const content = JSON.stringify({ schemaVersion: 2, tasks: { t1: RECORD } })
    const { path, state, put } = recordWith(content)
    expect(await state.tasks()).toEqual([TASK])
    expect(await problemOf(put(state))).toMatchObject({ code: 'DATA_TOO_NEW' })
    expect(readFileSync(path, 'utf8')).toBe(content)
  })

  test('a file that cannot be read is not taken for an empty one', async () => {
    const { box, path, state, put } = recordWith()
    mkdirSync(path)
    expect(await problemOf(put(state))).toMatchObject({ code: 'STORE_UNAVAILABLE' })
    expect(readdirSync(box.root)).toEqual(['state.json'])
  })

  test('records and fields that are not understood survive a change, also after a byte-order mark', async () => {
    const tasks = { t1: { ...RECORD, novel: 1 }, t2: { status: 'dreaming' } }
    const { path, state } = recordWith(`\uFEFF${JSON.stringify({ schemaVersion: 1, tasks })}`)
    await state.patch(TASK, { state: { phase: 'ended', outcome: 'completed' } })
    expect(JSON.parse(readFileSync(path, 'utf8')).tasks).toMatchObject({
      t1: { novel: 1, status: 'completed' },
      t2: tasks.t2,
    })
  })

  test("another writer's lock is respected until it is stale", async () => {
    const { path, state, put } = recordWith()
    writeFileSync(`${path}.lock`, '{}')
    expect(await problemOf(put(state))).toMatchObject({ code: 'STORE_UNAVAILABLE' })
    age(`${path}.lock`)
    expect(await put(state)).toMatchObject({ taskId: 't1' })
  })
})

describe('which pane is a task’s', () => {
  const agent = { pane_id: 'w1:p1', terminal_id: 'new', name: 'one', agent: 'pi', cwd: '/work' }
  const claims = (tasks, live = agent) =>
    [...panesOf(tasks, { panes: [live], agents: [live] })].map(([taskId, { claim }]) => `${taskId} ${claim}`)
  const placed = { ...TASK, paneId: 'w1:p1' }

  test('its terminal proves it, a match makes it likely, and a reused pane id means nothing', () => {
    expect(claims([{ ...placed, terminalId: 'new' }])).toEqual(['t1 ours'])
    expect(claims([placed])).toEqual(['t1 likely'])
    expect(claims([{ ...placed, terminalId: 'old' }], { ...agent, cwd: '/elsewhere' })).toEqual([])
    expect(claims([placed, { ...placed, taskId: 't2', terminalId: 'new' }])).toEqual(['t2 ours'])
  })

  test("a renamed agent is the task's own, unless it is in another session", () => {
    const renamed = { ...agent, name: 'two', agent_session: { kind: 'id', value: 'a' } }
    const claimsWith = (session) => claims([{ ...placed, terminalId: 'new', promptedAt: 1, session }], renamed)
    expect(claimsWith(renamed.agent_session)).toEqual(['t1 ours'])
    expect(claimsWith(undefined)).toEqual(['t1 ours'])
    expect(claimsWith({ kind: 'id', value: 'b' })).toEqual([])
  })
})

test('what an earlier round left is never taken for this round’s answer', async () => {
  const box = sandbox()
  const transcript = new PiBuilder().turn(`[DSH-HERDR TASK ${TASK.taskId}]`, 'Old answer')
  const sessionPath = box.file('pi.jsonl', transcript.text())
  box.file('result.md', '---\nstatus: completed\nsummary: Old result\n---\n')
  const first = {
    ...TASK,
    session: { kind: 'path', value: sessionPath },
    artifactDir: box.root,
    round: { transcriptBytes: 0 },
  }
  const second = { ...first, round: await markRound(HERE, first) }
  const verdict = async (task, otherwise = 'gone') => verdictOf(task, await gather(HERE, task), undefined, otherwise)

  expect(await verdict(first)).toMatchObject({ state: { outcome: 'completed' }, summary: 'Old result' })
  expect(await verdict(second)).toMatchObject({ state: { outcome: 'gone' }, summary: undefined })
  box.file('pi.jsonl', transcript.prompt('More').answer('Half', { stopReason: 'aborted' }).text())
  expect(await verdict(second, 'completed')).toMatchObject({ state: { outcome: 'interrupted' }, summary: 'Half' })
  expect(await verdict(second)).toMatchObject({ state: { outcome: 'gone' }, summary: 'Half' })
})

test('result.md reads the same with Windows line ends, and is all body without its header', () => {
  expect(parseResult('---\r\nStatus: Blocked\r\nsummary: "Which: a or b?"\r\n---\r\nBody')).toEqual({
    meta: { status: 'blocked', summary: 'Which: a or b?' },
    body: 'Body',
  })
  expect(parseResult('Notes\n---\nstatus: failed\n---').body).toContain('status: failed')
})

test('a model is an exact alias or a full name, and by default the agent’s own', async () => {
  const aliasesFile = sandbox().file('aliases.md', '| `fast` | `a/old` |\r\n| `fast` | `a/new` | cheap | low |\r\n')
  const settings = { ...defaultSettings(), aliasesFile }
  const aliases = await readAliases(settings)
  const choose = (request) => chooseModel(kindOf('pi'), request, settings, aliases)
  expect(choose({})).toEqual({})
  expect(choose({ model: 'fast[low]' })).toEqual({ alias: 'fast', model: 'a/new', thinking: 'low' })
  expect(choose({ model: 'b/c[low]', thinking: 'max' })).toEqual({ model: 'b/c', thinking: 'max' })
  for (const model of ['Fast', '--flag/x']) expect(() => choose({ model })).toThrow('neither an alias')
})

test("each kind takes only its own models and efforts, and never pi's usual model", () => {
  const settings = { ...defaultSettings(), defaultModel: 'fast[low]' }
  const choose = (kind, request) => chooseModel(kindOf(kind), request, settings, new Map([['fast', 'a/new']]))
  expect(['codex', 'claude', 'opencode', 'kimi'].map((kind) => choose(kind, {}))).toEqual([{}, {}, {}, {}])
  expect(choose('claude', { model: 'opus[1m]', thinking: 'max' })).toEqual({ model: 'opus[1m]', thinking: 'max' })
  expect(choose('codex', { model: 'fast[high]' })).toEqual({ model: 'fast', thinking: 'high' })
  expect(() => choose('claude', { thinking: 'off' })).toThrow('no such thinking level')
  expect(() => choose('codex', { model: '--oss' })).toThrow('model')
  expect(() => choose('opencode', { model: 'fast' })).toThrow('provider/model')
  expect(() => choose('opencode', { thinking: 'low' })).toThrow('cannot be chosen')
  expect(() => choose('kimi', { model: 'a/b' })).toThrow('cannot be chosen')
})

test('a prompt cannot end its paste and go on as keys', () => {
  expect(typable('one\x1b[201~\r!rm x\x03\n')).toBe('one[201~\n!rm x')
})
