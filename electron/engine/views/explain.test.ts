import { describe, expect, test } from 'vitest'
import { bash, edit, LogBuilder } from '#testing/log-builder.ts'
import { read, readPath, rowsOf } from '#testing/reading.ts'
import { HAS_DATA, recordedCases } from '#testing/sandbox.ts'
import { ordinary } from '#testing/sessions.ts'
import { compactionAt, contextAt, estimateTokens } from './context-size.ts'
import { sectionsOf } from './detail.ts'
import { editsOf } from './edits.ts'
import { summaryOf } from './summary.ts'

const sum = (split) => Object.values(split).reduce((a, b) => a + b)
/** The builder's clock also moves by one at each event. */
const about = (ms) => expect.toSatisfy((value) => value >= ms && value < ms + 30)

describe.each([0, 4])('in format %i', (version) => {
  test('each moment goes to one part, with parallel calls and an approval inside a call counted once', async () => {
    const built = new LogBuilder({ version })
    built.turn('One.', { calls: [bash('a', 'ok', { ms: 1000 }), bash('b', 'ok', { ms: 2000 })] }).wait(60_000)
    built.start('Two.').step(bash('c', 'ok', { ms: 500, during: (id) => built.approval(id, 'allowed-once') }))
    built.step({ tool: 'subagent', args: { prompt: 'Go.' }, ms: 7000 })
    built
      .step({ tool: 'ask_user_question', args: {}, ms: 4000 })
      .step('x'.repeat(8 * 41))
      .end()
    const { time, turns } = summaryOf((await read(built)).session)

    expect(time).toMatchObject({
      tools: about(3500),
      user: about(6500),
      subagents: about(7000),
      streaming: about(1000),
      idle: about(60_000),
    })
    expect(time.firstToken + time.model).toBeGreaterThan(5 * 350)
    expect(sum(time)).toBe(built.time - built.rows[0].time)
    expect(turns.byTime.map(({ prompt }) => prompt)).toEqual(['Two.', 'One.'])
  })

  test('a failed request and the pause after it are retries', async () => {
    const failure = { message: 'Busy', code: 'SERVER' }
    const built = new LogBuilder({ version }).start('Go.').refusal(failure)
    const at = { retryId: 'r', turn: 1, step: 1, retry: 1 }
    built
      .event('llm/retry', { ...at, delayMs: 5000, failure })
      .wait(5000)
      .event('llm/retry-started', at)
    expect(summaryOf((await read(built.step('Done.').end())).session).time.retries).toEqual(about(5300))
  })

  test('a row shows the request that led to it, and a compaction what it replaced', async () => {
    const built = new LogBuilder({ version }).turn('One.', bash('cat', 'x'.repeat(4000)), 'First.')
    const [from, to] = built.rows.filter(({ surfaceOp }) => surfaceOp).filter((_, index) => index % 3 === 0)
    const log = await read(built.compact('Short.', from.seq, to.seq).turn('Two.', 'Second.'))
    const [first, second] = await Promise.all(rowsOf(log, 'answer').map(({ id }) => contextAt(log, id, 100)))
    expect(first).toMatchObject({ request: { turn: 1, number: 2 }, tokens: { tool: 1000 }, messageCount: 3 })
    expect(second.messages.map(({ preview }) => preview)).toEqual(['Short.', 'Two.'])

    const { id } = rowsOf(log, 'note').find(({ topic }) => topic === 'compaction')
    const { estimated, replaced, replacedTokens } = await compactionAt(log, id, 100)
    expect(replaced.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'assistant'])
    expect(estimated).toEqual({ before: replacedTokens, after: estimateTokens('Short.') })
  })
})

test("a fork's time and files are its own", async () => {
  const built = new LogBuilder({ id: 'fork' }).inherit(ordinary()).wait(1e6)
  const start = built.time + 1
  const log = await read(built.turn('Again.', edit('b.js', 'a', 'b')))
  expect(sum(summaryOf(log.session).time)).toBe(built.time - start)
  expect(await editsOf(log)).toMatchObject([{ path: '/work/shop/b.js', added: 1, removed: 1 }])
})

test('a queued message says when it was sent, and whether it ever ran', async () => {
  const built = new LogBuilder().start('Go.')
  const message = (text) => ({ id: text, role: 'user', content: [{ type: 'text', text }], source: { kind: 'user' } })
  const splice = (data) => built.event('agent/inbox/spliced', { target: 'next-turn', start: 0, inserted: [], ...data })
  const sentAt = splice({ inserted: ['read', 'removed', 'taken', 'waiting'].map(message) }).time
  const nextTurn = () =>
    built
      .end()
      .wait(1000)
      .event('turn/start', { turn: ++built.turnNumber })
  nextTurn()
  splice({ removedCount: 1 }).event('user/message', message('read'))
  splice({ removedCount: 1, outcome: 'canceled' })
  nextTurn()
  splice({ removedCount: 1 }).end({ kind: 'blocked' })
  expect(summaryOf((await read(built)).session).queued).toMatchObject(
    ['read', 'removed', 'taken', 'waiting'].map((state) => ({ state, preview: state, sentAt })),
  )
})

test("a new file comes from its call's arguments, a failed edit is no change, and Windows paths meet", async () => {
  const write = { tool: 'write', args: { file_path: 'src/a.js', content: '1\n2\n' }, output: 'Created file' }
  const failed = { ...edit('src/a.js', '9', '8'), error: true }
  const built = new LogBuilder({ cwd: 'C:\\shop' }).turn('Go.', write, failed, edit('C:\\shop\\src\\a.js', '1', '3'))
  expect(await editsOf(await read(built))).toMatchObject([
    { path: 'C:\\shop\\src\\a.js', kind: 'created', added: 2, removed: 0 },
    { path: 'C:\\shop\\src\\a.js', kind: 'edited', added: 1, removed: 1 },
  ])
})

test("an empty last line counts as a change, and arguments that an editor's command ignores do not", async () => {
  const editor = (args) => ({
    tool: 'str_replace_editor',
    args: { path: '/a', old_str: '', new_str: '', file_text: '', ...args },
  })
  const built = new LogBuilder().turn(
    'Go.',
    // As DSH reports an empty line that is added at the end of a file.
    edit('/a', 'a\nb', 'a\nb\n'),
    editor({ command: 'view' }),
    editor({ command: 'create', file_text: '1\n2\n' }),
    editor({ command: 'insert', old_str: '1', new_str: '3' }),
  )
  const counts = (await editsOf(await read(built))).map(({ added, removed }) => `+${added} -${removed}`)
  expect(counts).toEqual(['+1 -0', '+2 -0', '+1 -0'])
})

test('a path is taken from the directory that the session moved to before its first turn', async () => {
  const built = new LogBuilder({ version: 4 }).event('working-directory/change', { cwd: '/work/tree' })
  const log = await read(built.turn('Go.', edit('a.js', '1', '2')))
  expect(await editsOf(log)).toMatchObject([{ path: '/work/tree/a.js' }])
})

test.runIf(HAS_DATA)('the recorded sessions spend their time on what their scripts did', async () => {
  const parts = { 'model-retry': 'retries', approval: 'user', question: 'user', 'subagent-parent': 'subagents' }
  for (const { case: name, path } of recordedCases().filter((row) => row.case in parts)) {
    const { time } = summaryOf((await readPath(path)).session)
    expect(['retries', 'user', 'subagents'].filter((part) => time[part] > 0)).toEqual([parts[name]])
  }
})

test('plain arguments show by name, and nested ones as JSON', async () => {
  const plain = { pattern: 'a "b"', limit: 5 }
  const calls = [plain, { paths: ['a'] }].map((args) => ({ tool: 'grep', args, output: 'ok' }))
  const log = await read(new LogBuilder().turn('Go.', ...calls))
  expect(rowsOf(log, 'call').map((row) => sectionsOf(log, row)[0].content)).toMatchObject([
    {
      kind: 'fields',
      fields: [
        ['pattern', 'a "b"'],
        ['limit', '5'],
      ],
      text: JSON.stringify(plain, null, 2),
    },
    { kind: 'code', language: 'json' },
  ])
})
