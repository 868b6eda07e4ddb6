import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { sandbox } from '#testing/reading.ts'
import { StateFile } from './state-file.ts'
import { decodeTask, encodeTask } from './stored-task.ts'
import { statusOf } from './task.ts'

/** A record of each shape that release 0.1.0 wrote in the life of a task, named for its status and its marks. */
const RELEASED = readFileSync(join(import.meta.dirname, 'state-0.1.0.fixture.json'), 'utf8')
const RECORDS = JSON.parse(RELEASED).tasks
const asJson = (value) => JSON.parse(JSON.stringify(value))

describe('a state file of release 0.1.0', () => {
  test.each([
    ['queued-owner-unsent', { phase: 'queued', isResume: false }],
    ['queued-owner-settledSeq', { phase: 'queued', isResume: true }],
    ['starting-owner-placing-unsent', { phase: 'starting', isResume: false, placing: { label: 'DSH · shop' } }],
    ['starting-owner-settledSeq', { phase: 'starting', isResume: true }],
    ['blocked-unsent', { phase: 'unsent', obstacle: 'dialog' }],
    ['starting-unsent', { phase: 'unsent' }],
    ['working-owner-unconfirmed', { phase: 'sending' }],
    ['blocked-unconfirmed', { phase: 'unconfirmed', prompt: { text: expect.stringContaining('Lost') } }],
    ['running', { phase: 'working' }],
    ['blocked', { phase: 'dialog' }],
    ['blocked-settledSeq', { phase: 'question' }],
    ['failed-settledSeq', { phase: 'ended', outcome: 'failed', settledSeq: expect.any(Number) }],
    ['closed-settledSeq', { phase: 'closed', closedAt: expect.any(Number) }],
  ])('%s is %j', (name, state) => {
    expect(decodeTask(RECORDS[name]).state).toMatchObject(state)
  })

  test('it opens whole, and a change to every task changes nothing else in the file', async () => {
    const box = sandbox()
    const stateFile = box.file('state.json', RELEASED)
    const state = new StateFile(
      () => ({ stateFile }),
      () => {},
    )
    const tasks = await state.tasks()
    const expected = JSON.parse(RELEASED)
    expect(tasks).toHaveLength(21)
    for (const task of tasks) {
      expect(statusOf(task)).toBe(RECORDS[task.taskId].status)
      await state.patch(task, { inboxOffset: 9 })
      Object.assign(expected.tasks[task.taskId], { inboxOffset: 9, updatedAt: expect.any(Number) })
    }
    expect(JSON.parse(readFileSync(stateFile, 'utf8'))).toEqual(expected)
  })

  test.each(Object.keys(RECORDS))('%s, written afresh or over any other state, is as that release wrote it', (name) => {
    const task = decodeTask(RECORDS[name])
    // That release left the counter behind where it meant nothing.
    const { settledSeq, ...rest } = RECORDS[name]
    const expected = 'settledSeq' in task.state ? { ...rest, settledSeq } : rest
    const stop = { outcome: 'interrupted', settledSeq }
    expect(asJson(encodeTask(task))).toEqual(rest.status === 'interrupted' ? asJson({ ...rest, stop }) : expected)
    for (const other of Object.values(RECORDS)) {
      const written = encodeTask({ ...decodeTask(other), state: task.state }, other)
      expect(asJson(decodeTask(asJson(written)).state)).toEqual(asJson(task.state))
    }
  })
})

describe("dsh-herdr's records", () => {
  const theirs = {
    schemaVersion: 1,
    taskId: 't1',
    name: 'one',
    kind: 'claude',
    cwd: '/work',
    artifactDir: '/tasks/t1',
    role: 'worker',
    status: 'running',
    createdAt: 1,
    updatedAt: 2,
  }

  test('one of them is written back with only its own fields, and those that nobody knows', () => {
    const record = { ...theirs, error: 'No.', settledAt: 3, novel: [1], baseline: { dirty: [], novel: 2 } }
    const closed = { ...decodeTask(record), state: { phase: 'closed', closedAt: 4 } }
    expect(asJson(encodeTask(closed, record))).toEqual({ ...record, status: 'closed', closedAt: 4 })
  })

  test.each([
    ['/home/dev/a.jsonl', 'path'],
    ['C:\\Users\\dev\\a.jsonl', 'path'],
    ['0199a2f4-7c1e', 'id'],
  ])('the session %s is a %s, and is kept where dsh-herdr keeps it', (value, kind) => {
    const task = decodeTask({ ...theirs, sessionPath: value })
    expect(task.session).toEqual({ kind, value })
    expect(asJson(encodeTask(task))).toEqual({ ...theirs, sessionPath: value })
  })

  test.each(['interrupted', 'cut-off', 'stopped'])(
    'a task that is %s is interrupted to it, and it cannot complete one',
    (outcome) => {
      const state = { phase: 'ended', outcome, settledSeq: 7 }
      const written = asJson(encodeTask({ ...decodeTask(theirs), state }))
      expect(written).toEqual({ ...theirs, status: 'interrupted', stop: { outcome, settledSeq: 7 } })
      expect(decodeTask({ ...written, status: 'completed' }).state).toEqual(state)
      // Release 0.1.0 has judged a later round.
      expect(decodeTask({ ...written, status: 'completed', settledSeq: 9 }).state.outcome).toBe('completed')
    },
  )

  test.each([
    [{ status: 'starting' }, 'starting-elsewhere'],
    [{ status: 'completed', unsent: true }, 'unsent'],
    [{ status: 'completed', unconfirmed: { text: 'Go.', stateSeq: 1 } }, 'unconfirmed'],
    [{ status: 'interrupted', unsent: true }, 'ended'],
    [{ status: 'closed', unsent: true, owner: { pid: 1, run: 'r', since: 1 } }, 'closed'],
  ])('where it has left %j, the task is %s', (fields, phase) => {
    expect(decodeTask({ ...theirs, ...fields }).state.phase).toBe(phase)
  })
})
