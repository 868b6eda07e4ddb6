import { describe, expect, test } from 'vitest'
import { nameOfGroup } from '#shared/failure-groups.ts'
import { openLibrary } from '#testing/library.ts'
import { background, bash, jobOutput, LogBuilder } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { ordinary } from '#testing/sessions.ts'
import { failuresCsv } from './csv.ts'
import { failureGroups, occurrencesOf } from './failures.ts'
import { search } from './search.ts'

async function libraryOf(...logs) {
  const box = sandbox()
  for (const log of logs) box.session(log)
  const library = await openLibrary(box)
  return {
    box,
    library,
    find: (text, options) => search(library.index, library.catalog, text, { limit: 50, ...options }),
  }
}

describe('search', () => {
  const PROMPTS = [
    '脚本损坏，重跑gen-itgc后再核对',
    'say "hello there" twice',
    'use --force or SELECT * FROM t',
    'cats OR dogs',
    'only cats',
    '损失，坏了',
    'a => b',
    'NullPointerException in OrderService.java: ECONNREFUSED',
    'ทดสอบระบบ 🧪tests',
    'un caf\u00e9',
    'le cafe\u0301',
  ]

  test.each([
    ['损坏', [0]],
    ['itgc', [0]],
    ['重跑gen-itgc', [0]],
    ['"hello', [1]],
    ['--force', [2]],
    ['*', [2]],
    ['cat*', []],
    ['cats OR dogs', [3]],
    ['CATS', [3, 4]],
    ['-cats', []],
    ['NEAR(cats', []],
    ['body:cats', []],
    ['=>', [6]],
    ['  ', []],
    ['PointerException Service.java refused', [7]],
    ['สอบ', [8]],
    ['🧪tests', [8]],
    ['caf\u00e9', [9, 10]],
    ['CAFE\u0301', [9, 10]],
    ['"hello there"', [1]],
    ['"there hello"', []],
    ['there hello', [1]],
    ['失', [5]],
  ])('%j finds the prompts %j', async (query, expected) => {
    const built = new LogBuilder().title('Prompts')
    for (const prompt of PROMPTS) built.turn(prompt)
    const { find } = await libraryOf(built)
    expect(find(query).hits.map(({ snippet }) => PROMPTS.indexOf(snippet))).toEqual(expected)
  })

  test('in the palette, a session whose title matches comes before newer ones that only mention it', async () => {
    const titled = new LogBuilder({ id: 'titled' }).title('Stock check').turn('Go.')
    const newer = new LogBuilder({ id: 'newer' }).title('Other').wait(60_000).turn('Is it in stock?')
    const { find } = await libraryOf(titled, newer)
    const order = (options) => find('stock', options).hits.map(({ sessionId }) => sessionId)
    expect([order({ shared: true }), order()]).toEqual([
      ['titled', 'newer'],
      ['newer', 'titled'],
    ])
  })

  test('it covers titles, prompts, answers, commands and output, each at its own event', async () => {
    const built = ordinary()
    const { find } = await libraryOf(built)
    const typeOf = (text) => built.rows[find(text).hits[0].position - 1].type
    expect(['Fix the', 'wrong', 'subtracted', 'npm test', 'AssertionError'].map(typeOf)).toEqual([
      'session/title',
      'user/message',
      'assistant/message',
      'tool/call',
      'tool/result',
    ])
  })

  test("an error's code and a session's id are found", async () => {
    const id = 'session-0f3a9c1e-77aa'
    const built = new LogBuilder({ id }).turn('Go.', {
      tool: 'read',
      args: { path: 'a' },
      output: 'No such file.',
      error: 'FS_NOT_FOUND',
    })
    const { find } = await libraryOf(built, ordinary())
    expect(find('fs_not_found').hits).toMatchObject([{ label: 'read', snippet: 'No such file. FS_NOT_FOUND' }])
    for (const query of [id, '0f3a9c1e']) expect(find(query).hits).toMatchObject([{ sessionId: id, label: 'id' }])
  })

  test('it is narrowed by project, time, tool, role and failure', async () => {
    const old = new LogBuilder({ id: 'old', cwd: '/work/api', createdAt: 1_000_000 }).title('A').turn('A plum.')
    const built = new LogBuilder()
      .title('B')
      .turn('Plum?', bash('eat plum', 'x\n[exit code: 1]'), bash('ls', 'plum.txt'))
    const { find } = await libraryOf(old, built)
    const found = (filter) => find('plum', filter).hits.map(({ snippet }) => snippet)
    expect(
      [{ project: '/work/api' }, { to: 5_000_000 }, { tool: 'bash' }, { role: 'output' }, { failed: true }].map(found),
    ).toEqual([['A plum.'], ['A plum.'], ['eat plum', 'plum.txt'], ['plum.txt'], ['eat plum']])
  })

  test('inherited text is found once: in the parent, or in one fork if the parent is gone', async () => {
    const forks = ['one', 'two'].map((id) => new LogBuilder({ id }).inherit(ordinary()))
    expect((await libraryOf(ordinary(), ...forks)).find('subtracted').hits).toMatchObject([
      { sessionId: 'session-test' },
    ])
    const shortened = new LogBuilder().turn('All that is left.')
    expect((await libraryOf(shortened, ...forks)).find('subtracted').hits).toHaveLength(1)
    expect((await libraryOf(...forks)).find('subtracted').hits).toHaveLength(1)
  })

  test('newer sessions come first, and hits that are left out are owned up to', async () => {
    const talkative = new LogBuilder({ id: 'new', createdAt: 1_800_000_000_000 }).title('New')
    for (let turn = 0; turn < 20; turn++) talkative.turn('Thanks.')
    const { hits, more } = (await libraryOf(ordinary(), talkative)).find('thanks', { limit: 10, shared: true })
    expect([hits.map(({ sessionId }) => sessionId), more]).toEqual([[...Array(9).fill('new'), 'session-test'], true])
  })
})

describe('failures', () => {
  const failing = (id, cwd, createdAt, n) =>
    new LogBuilder({ id, cwd, createdAt }).turn(
      'Go.',
      bash(`pytest tests/t${n}.py`, '[exit code: 1]'),
      bash('grep x y', '[exit code: 1]'),
    )

  test('one cause is counted over all sessions, and can be filtered', async () => {
    const first = failing('a', '/work/shop', 1_000_000, 1).turn('Again.', bash('pytest tests/t1.py'))
    const { library } = await libraryOf(
      first,
      failing('b', '/work/api', 9_000_000, 2),
      new LogBuilder({ id: 'fork' }).inherit(first),
    )
    const groups = (filter) => failureGroups(library.index, library.catalog, { imports: false, ...filter })
    expect(groups()).toMatchObject([
      { tool: 'bash', kind: 'exit', count: 2, sessions: 2, passedLater: 1, example: 'pytest tests/t2.py' },
    ])
    for (const filter of [{ project: '/work/api' }, { from: 5_000_000 }, { text: 'T2.py' }])
      expect(groups(filter)).toMatchObject([{ count: 1 }])
    for (const filter of [{ tool: 'read' }, { kind: 'timeout' }, { text: '%' }]) expect(groups(filter)).toEqual([])
    expect(occurrencesOf(library.index, library.catalog, { imports: false }, groups()[0]).items).toMatchObject([
      { passedLater: false },
      { passedLater: true },
    ])
  })

  test('a group is named by its pattern where its members differ, and lists them', async () => {
    const commands = ['node test/rate1.js', 'node test/rate2.js', 'make -j4', 'make -j4']
    const calls = commands.map((command) => bash(command, 'no\n[exit code: 1]'))
    const { library } = await libraryOf(new LogBuilder().turn('Go.', ...calls))
    const groups = failureGroups(library.index, library.catalog, { imports: false })
    expect(groups.map((group) => [nameOfGroup(group), group.subjects])).toEqual([
      ['make -j4', ['make -j4']],
      ['node test/rate#.js', commands.slice(0, 2)],
    ])
  })

  test('imports stay out unless asked for', async () => {
    const { box, library } = await libraryOf()
    await library.importPaths([box.file('log', ordinary().text())], new AbortController().signal)
    await library.update()
    expect([false, true].map((imports) => failureGroups(library.index, library.catalog, { imports }).length)).toEqual([
      0, 1,
    ])
  })

  test('the CSV holds no credential', async () => {
    const { library } = await libraryOf(
      new LogBuilder()
        .turn(
          'Go.',
          bash('deploy sk-a1bc2de3fg4hi5jk6lm7no8pq', '[exit code: 1]'),
          bash('load <<END\nuser,password\nann,tulip\nEND', 'login,pw\nbo,crocus\n[exit code: 1]'),
          background('export', 'j'),
          jobOutput('j', 'login,pw\ncy,dahlia'),
          bash('migrate', 'Error: no route to mysql://app:aster@db/shop\n[exit code: 1]'),
        )
        .settle('j', 1),
    )
    const csv = failuresCsv(library.index, failureGroups(library.index, library.catalog, { imports: false }))
    expect(csv).not.toMatch(/sk-|tulip|crocus|aster|dahlia/)
    expect(csv).toContain('cy,[redacted]')
    expect(csv).toContain('Error: no route to mysql://app:[redacted]@db/shop')
  })

  test("the CSV's cause is a pattern only where the members differ, and loses no more than its secret", async () => {
    const commands = ['node rate35.js', 'DBPASS=tulip make v1', 'DBPASS=tulip make v2']
    const { library } = await libraryOf(
      new LogBuilder().turn('Go.', ...commands.map((command) => bash(command, 'bad DBPASS=aster\n[exit code: 1]'))),
    )
    const csv = failuresCsv(library.index, failureGroups(library.index, library.catalog, { imports: false }))
    expect(csv.match(/(?<=^bash,exit,)[^,]+/gm)).toEqual(['DBPASS=[redacted] make v#', 'node rate35.js'])
  })

  test('a spreadsheet finds no formula in the CSV', async () => {
    const { library } = await libraryOf()
    const group = {
      tool: '@tool',
      kind: 'exit',
      cause: '=1+1',
      count: 1,
      sessions: 1,
      passedLater: 0,
      example: 'echo "a,b"',
      tellingLine: '\t-2\n+3',
    }
    expect(failuresCsv(library.index, [group]).split('\r\n')[1]).toBe(
      `'@tool,exit,' -2 +3,1,1,0,,"echo ""a,b""",' -2 +3`,
    )
  })
})
