import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { background, bash, edit, LogBuilder, subagent } from '#testing/log-builder.ts'
import { holds } from '#testing/properties.ts'
import { read } from '#testing/reading.ts'
import { ordinary } from '#testing/sessions.ts'
import { learnOfChild } from '../log/model/stopped-children.ts'
import { framed } from '../messaging/policy.ts'
import { boundaryNote } from '../messaging/side-threads.ts'
import { AgendaReader } from './agenda.ts'
import { Conversation } from './conversation.ts'

const FOLDED = { inherited: false, unfolded: [] }
const QUOTA = { message: 'Insufficient Balance', code: 'QUOTA' }
const itemsOf = (log, view = FOLDED) => new Conversation(log).page(view, 0, 1000, new Map()).items
const told = (items) => items.map(({ kind, row }) => (kind === 'said' ? (row.body ?? row.kind) : kind))
const readFile = (path) => ({ tool: 'read', args: { file_path: path }, output: 'x' })
const todos = (...states) => ({
  tool: 'todo_write',
  args: { todos: states.map((status) => ({ content: 'a', status })) },
})
const agendaOf = async (builder) => new AgendaReader(await read(builder.text())).read(new Map())

test.each([0, 3, 4])('in format %i, a turn is its prompt, one line of steps and its whole answer', async (version) => {
  const answer = `${'Words. '.repeat(3000)}Shall I go on?`
  const builder = new LogBuilder({ version })
    .turn('Hello.', 'Hi.')
    .turn(
      'Fix it.',
      { text: 'I will look.', calls: [readFile('a.js'), readFile('b.js'), readFile('a.js')] },
      { text: 'Now the fix.', calls: [edit('a.js', 'x', 'y')] },
      bash('npm test', 'failed\n[exit code: 1]'),
      answer,
    )
  const items = itemsOf(await read(builder.text()))
  expect(told(items)).toEqual(['Hello.', 'Hi.', 'end', 'Fix it.', 'I will look.', 'steps', answer, 'end'])
  expect(items[5]).toMatchObject({
    calls: 5,
    done: [
      { deed: 'read', count: 2, only: undefined, failed: 0 },
      { deed: 'edit', only: 'a.js' },
      { deed: 'run', count: 1, failed: 1, passed: 0 },
    ],
  })
})

test('a long text between steps stays, and so does the latest remark of a turn that fails', async () => {
  const long = 'Mind this. '.repeat(30)
  const builder = new LogBuilder()
    .start('Go.')
    .step(bash('ls'))
    .step({ text: long, calls: [bash('ls')] })
    .step({ text: 'One more.', calls: [bash('ls')] })
    .refusal(QUOTA)
    .end({ kind: 'error', error: QUOTA })
  const items = itemsOf(await read(builder.text()))
  expect(told(items)).toEqual(['Go.', 'steps', long, 'One more.', 'end'])
  expect(items.at(-1).error.tellingLine).toBe('Insufficient Balance')
})

test('a steered prompt stands between the steps before and after it, and its turn ends once', async () => {
  const builder = new LogBuilder()
    .start('Go.')
    .step(bash('ls'))
    .message('Not that.')
    .step(bash('pwd'))
    .step('Done.')
    .end()
  expect(told(itemsOf(await read(builder.text())))).toEqual(['Go.', 'steps', 'Not that.', 'steps', 'Done.', 'end'])
})

test('a turn that nobody asked for begins with what the model was told, and a compaction is told of once', async () => {
  const builder = new LogBuilder().turn('Serve.', background('serve', 'bash-1'), 'Started.')
  builder.start().message('The job has ended.', { kind: 'plugin', plugin: 'tool-jobs' }).step('It is down.').end()
  const { seq } = builder.rows.find(({ type }) => type === 'user/message')
  const log = await read(builder.compact('So far.', seq, seq).text())
  const items = itemsOf(log)
  expect(told(items)).toEqual(['Serve.', 'steps', 'Started.', 'end', 'context', 'It is down.', 'end', 'note'])
  expect(items[4].row.preview).toBe('The job has ended.')
  expect(log.session.rows.some(({ replaced }) => replaced)).toBe(true)
  expect(items.filter(({ row }) => row?.replaced)).toEqual([])
})

test.each([
  [undefined, 'unapproved'],
  ['cancelled', 'refused'],
  ['allowed-once', 'run'],
])('a command whose approval is %s reads as %s', async (outcome, deed) => {
  const builder = new LogBuilder().start('Go.').step(bash('rm x', null))
  const { callId } = builder.rows.find(({ type }) => type === 'tool/call').data
  builder.event('approval/asked', { id: 'a', toolName: 'bash', callId })
  if (outcome) builder.event('approval/decided', { id: 'a', outcome })
  expect(itemsOf(await read(builder.text()))[1].done).toMatchObject([{ deed }])
})

test('inherited history is its cut until it is unfolded', async () => {
  const log = await read(
    new LogBuilder({ id: 'fork' }).inherit(new LogBuilder().turn('A.', 'B.')).turn('C.', 'D.').text(),
  )
  expect(told(itemsOf(log))).toEqual(['cut', 'C.', 'D.', 'end'])
  expect(told(itemsOf(log, { ...FOLDED, inherited: true }))).toEqual(['A.', 'B.', 'end', 'cut', 'C.', 'D.', 'end'])
})

test('whatever is unfolded, pages join up, and every row can be brought into view', async () => {
  const parent = ordinary().turn('Again.', bash('ls'), 'Done.')
  const log = await read(
    new LogBuilder({ id: 'fork' })
      .inherit(parent)
      .turn('More.', { text: 'So.', calls: [bash('ls')] }, 'Yes.')
      .text(),
  )
  const rowId = fc.nat(log.session.rows.length - 1)
  const conversation = new Conversation(log)
  const property = fc.property(fc.array(rowId), rowId, fc.nat(30), (unfolded, wanted, start) => {
    const view = { inherited: true, unfolded: [...unfolded] }
    const { unfold } = conversation.placeOf(view, wanted)
    if (unfold !== undefined) view.unfolded.push(unfold)
    const { items, total } = conversation.page(view, 0, 1000, new Map())
    expect(items).toHaveLength(total)
    expect(conversation.page(view, start, 5, new Map()).items).toEqual(items.slice(start, start + 5))
    const { row, error } = items[conversation.placeOf(view, wanted).index]
    if (log.session.rows[wanted].kind !== 'turn') expect((row ?? error).id).toBe(wanted)
  })
  await holds(property, 100)
})

test('a relayed message and a side question are their own words, with their source', async () => {
  const text = 'One.\n\nTwo.'
  const relayed = framed({ text, mode: 'queue', fromId: 'session-a' }, 'The "shop"')
  const aside = `${boundaryNote(['First.\n\nSecond.'])}\n\n${text}`
  const quoting = `Why does it say this?\n${relayed}`
  const log = await read(new LogBuilder().turn(relayed).turn(aside).turn(quoting).text())
  expect(itemsOf(log).flatMap(({ row }) => (row ? [[row.body, row.frame]] : []))).toEqual([
    [text, { kind: 'relay', sessionId: 'session-a', title: 'The "shop"' }],
    [text, { kind: 'side' }],
    [quoting, undefined],
  ])
})

test('a to-do list outlasts its turn only while something is left to do', async () => {
  const after = async (call) => (await agendaOf(new LogBuilder().turn('Go.', call).turn('Thanks.', 'Yes.'))).todos
  expect(await after(todos('completed', 'in_progress'))).toMatchObject({ isCurrent: false, items: { length: 2 } })
  expect(await after(todos('completed'))).toBeUndefined()
})

test('a goal stays until it is cleared, and an approved plan until the next turn is done', async () => {
  const builder = new LogBuilder()
    .event('goal/change', { operation: 'create', goal: { objective: 'Ship it', phase: 'active' } })
    .event('plan/mode', { active: true })
  expect(await agendaOf(builder)).toMatchObject({ goal: { objective: 'Ship it' }, isPlanning: true, plan: undefined })
  builder.turn('Plan.', { tool: 'exit_plan_mode', args: { plan: '# Steps' } }).event('plan/mode', { active: false })
  expect(await agendaOf(builder)).toMatchObject({ isPlanning: false, plan: '# Steps' })
  builder.turn('Thanks.', 'Yes.').event('goal/change', { operation: 'clear' })
  expect(await agendaOf(builder)).toMatchObject({ goal: undefined, plan: undefined })
})

test('a subagent whose own log shows it stopped is not at work, until it goes on', async () => {
  const log = await read(new LogBuilder().turn('Go.', background('serve', 'bash-1'), subagent('kid', 'Audit')).text())
  const agenda = new AgendaReader(log)
  const atWorkAfter = (ending, lastAt = Infinity) => {
    learnOfChild(log.session, { id: 'kid', ending, lastAt, inBackground: 0 })
    return agenda.read(new Map()).work.map(({ workId }) => workId)
  }
  expect(atWorkAfter('aborted', 1)).toEqual(['bash-1', 'kid'])
  expect(atWorkAfter('aborted')).toEqual(['bash-1'])
  expect(log.session.totals.outcomes).toMatchObject({ background: 1, stopped: 1 })
  expect(atWorkAfter('open')).toEqual(['bash-1', 'kid'])
})
