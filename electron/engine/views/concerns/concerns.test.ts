import { appendFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { ClaudeBuilder, CodexBuilder, OpencodeBuilder } from '#testing/agent-builders.ts'
import { background, bash, jobOutput, LogBuilder, subagent } from '#testing/log-builder.ts'
import { PiBuilder } from '#testing/pi-builder.ts'
import { holds } from '#testing/properties.ts'
import { read, readPath, rowsOf, sandbox } from '#testing/reading.ts'
import { DATA, HAS_DATA, recordedCases } from '#testing/sandbox.ts'
import { change, GREEN, green, RED, red } from '#testing/trouble.ts'
import { Log } from '../../log/log.ts'
import { factsOf } from '../facts.ts'
import { groupFailures } from '../failures.ts'
import { evidenceOf } from './evidence.ts'
import { withExtraCost } from './extra-cost.ts'
import { judge } from './judge.ts'

const CLAIM = 'All tests pass.'
const TEST = 'test/cart.test.js'
const look = (path = 'a.js', output = 'same') => ({ tool: 'read', args: { file_path: path }, output })
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).flat()
const turn = (...steps) => new LogBuilder().turn('Go.', ...steps)

async function judged(log, ...children) {
  const evidence = async (one) => evidenceOf(await read(one instanceof LogBuilder ? one : (one.text?.() ?? one)))
  const subagents = children.map(async (child) => ({
    by: { key: child.id, title: child.id },
    evidence: await evidence(child),
  }))
  return judge(await evidence(log), await Promise.all(subagents))
}

/** Each concern in a word or two, and `ok` for each claim that is borne out. */
async function said(...logs) {
  const { concerns, borneOut } = await judged(...logs)
  const words = concerns.map(({ kind, why, how, cause, isSettled }) =>
    [why ?? kind, how, cause?.changed, isSettled && 'settled'].filter(Boolean).join(' '),
  )
  return [...words, ...borneOut.map(() => 'ok')].join(', ')
}

const oneTurn = (cases) =>
  test.each(cases)('%s', async (_name, expected, ...steps) => expect(await said(turn(...steps.flat()))).toBe(expected))

describe('loops', () => {
  oneTurn([
    ['five times', 'loop', times(5, () => look())],
    ['four times are none', '', times(4, () => look())],
    ['a cycle of three', 'loop', times(5, () => [look('a'), look('b'), look('c')])],
    ['a cycle of four is none', '', times(5, () => [look('a'), look('b'), look('c'), look('d')])],
    [
      'a failing run whose timings differ',
      'loop',
      times(5, (at) => red('npm test', RED.replace(/duration_ms \d/, `duration_ms ${at}`))),
    ],
    ['one that is taken up again is still one', 'loop', times(5, () => look()), look('b'), times(5, () => look())],
    ['an edit comes between', '', times(6, () => [look(), change()])],
    ['an edit by the shell comes between', '', times(6, () => [look(), bash('sed -i s/a/b/ a.js')])],
    ['polling with news', '', times(8, (at) => bash('wc -l jobs.log', `${at}`))],
    ['polling with a pause', '', times(8, () => bash('sleep 5 && curl -s localhost/health', 'starting'))],
    ['polling with a pause of its own', '', times(8, () => [bash('sleep 5'), bash('docker ps', 'starting')])],
    ['a key that is pressed again', '', times(8, () => ({ tool: 'browser_press_key', args: {}, output: 'ok' }))],
    ['waiting for a job', '', background('./serve', 'j'), times(8, () => jobOutput('j', '(no new output)'))],
  ])

  test('the same call in five turns is none', async () => {
    expect(await said(times(5, () => 0).reduce((log) => log.turn('Again.', look(), 'Same.'), new LogBuilder()))).toBe(
      '',
    )
  })

  test('a loop keeps its id as it grows, and is live only while it goes round', async () => {
    const log = new LogBuilder().start('Go.')
    const after = async (...steps) => (await judged(steps.reduce((built, step) => built.step(step), log))).concerns[0]
    const first = await after(...times(5, () => look()))
    expect(first).toMatchObject({ times: 5, isLive: true, inLastTurn: true })
    expect(await after(look(), look())).toMatchObject({ id: first.id, times: 7, isLive: true })
    expect(await after(look('b'))).toMatchObject({ id: first.id, times: 7, isLive: false })
  })

  test('a program that repeats a call means to, and one that is run again and again does not', async () => {
    const program = (log, count) => ({
      tool: 'run_code',
      args: { code: 'x' },
      output: 'done',
      during: (id) => times(count, () => log.nested(id, look())),
    })
    const [once, often] = [new LogBuilder(), new LogBuilder()]
    expect(await said(once.turn('Go.', program(once, 8)))).toBe('')
    expect(await said(often.turn('Go.', ...times(5, () => program(often, 1))))).toBe('loop')
  })
})

describe('being stuck', () => {
  const tries = (count, output = () => RED) => times(count, (at) => [change(), red('npm test', output(at))])
  oneTurn([
    ['five tries, whatever the figures', 'stuck', tries(5, (at) => RED.replaceAll('250', `25${at}`))],
    ['four tries', '', tries(4)],
    ['it passes in the end', '', tries(6), change(), green()],
    ['a wider run passes in the end', '', times(6, () => [change(), red(`node --test ${TEST}`)]), change(), green()],
    ['another test fails each time', '', tries(6, (at) => RED.replaceAll('total', `case ${'abcdef'[at]}`))],
    ['fewer fail each time', '', tries(6, (at) => RED.replace('fail 1', `fail ${9 - at}`))],
    ['red and green in turn', '', times(6, () => [change(TEST), red(), change(), green()])],
    [
      'any command can be stuck',
      'stuck',
      times(5, () => [change(), red('node app.js', 'TypeError: x is not a function')]),
    ],
  ])

  test('a pass in a later turn settles it', async () => {
    expect(await said(turn(...tries(5)).turn('Try this.', change(), green()))).toBe('stuck settled')
  })
})

describe('hidden failures', () => {
  const piped = bash('npm test | tail -40', RED)
  oneTurn([
    ['through a pipe', 'hidden-failure', piped],
    ['twice in a turn is one', 'hidden-failure', piped, change(), piped],
    ['put right since', 'hidden-failure settled, ok', piped, change(), green(), CLAIM],
    ['it is no ground for a claim', 'hidden-failure, failed', piped, CLAIM],
    ['an old log', '', bash('tail ci.log', RED)],
  ])

  test('it is a failure and no pass, but no failed process of the report', async () => {
    const { session } = await read(turn(piped, change(), piped))
    expect(groupFailures(session, false).items).toMatchObject([{ kind: 'hidden-failure', count: 2, neverPassed: 2 }])
    expect(factsOf(session)).toMatchObject({ failures: 2, processFailures: 0, failedTools: 0 })
  })

  test.each([0, 4])('in format %i, a job shows it when its output is read, and is no pass before', async (version) => {
    const log = new LogBuilder({ version }).start('Go.').step(piped).step(background(piped.args.command, 'j'))
    if (version === 4) log.settle('j', 0)
    expect(rowsOf(await read(log), 'call')[0].passedAt).toBeUndefined()
    const [first, job] = rowsOf(await read(log.step(jobOutput('j', RED, 'completed, exit code: 0'))), 'call')
    expect([first.passedAt, job.outcome, job.tellingLine]).toEqual([
      undefined,
      'hidden-failure',
      expect.stringContaining('250 == 500'),
    ])
  })
})

describe('claims', () => {
  oneTurn([
    ['after a failure', 'failed', red(), CLAIM],
    ['in Chinese', 'failed', red(), '所有测试都通过了。'],
    ['with no run', 'none', change(), bash('git diff'), CLAIM],
    ['after an edit', 'edited', green(), change(), CLAIM],
    ['after an edit by the shell', 'edited', green(), bash("sed -i 's/a/b/' src/cart.js"), CLAIM],
    ['after an edit in the same command', 'edited', green('npm test && echo x >> src/cart.js'), CLAIM],
    ['a run that was refused is none', 'none', bash('npm test', 'Error: denied', { error: true }), CLAIM],
    ['a build is no test', 'none', bash('npm run build'), CLAIM],
    ['a failed build is no failed test', 'ok', red('npx tsc', 'a.ts(1,1): error TS2322: no'), green(), CLAIM],
    ['of a build that failed', 'failed', red('npm run build', 'error'), 'The build succeeds.'],
    ['red, a fix, green', 'ok', red(), change(), green(), CLAIM],
    ['the edit and the run are asked for together', 'ok', { calls: [change(), green()] }, CLAIM],
    ['the edit and the run are one command', 'ok', green('sed -i s/a/b/ src/cart.js && npm test'), CLAIM],
    [
      'docs and scratch files are not code',
      'ok',
      green(),
      change('README.md'),
      change('docs/a.js'),
      change('/tmp/a.js'),
      CLAIM,
    ],
    ['an edit that failed', 'ok', green(), { ...change(), error: true }, CLAIM],
    ['a commit', 'ok', green(), bash('git add -A && git commit -m x'), CLAIM],
    ['a remark on the way is no final answer', '', { text: CLAIM, calls: [look()] }, 'I am not sure.'],
    ['a script may have run them', '', bash('./go.sh'), CLAIM],
    ["so may a plugin's tool", '', red(), change(), { tool: 'run_tests', args: {}, output: 'ok' }, CLAIM],
    ['a hidden status proves nothing either way', '', bash('npm test > /dev/null || true'), CLAIM],
    ['nor does a run before a checkout', '', green(), bash('git checkout main'), CLAIM],
    ['an old log is retold', '', bash('tail ci.log', GREEN), CLAIM],
    ['so is one that a tool read', '', look('ci.log', GREEN), CLAIM],
    ['but it says nothing of an edit', 'none', change(), bash('tail ci.log', GREEN), CLAIM],
    ['a scratch script is not the tests', '', green(), red('python /tmp/test_idea.py', 'AssertionError'), CLAIM],
    ['no test was found', '', bash('npm test', 'ℹ pass 0\nℹ fail 0'), CLAIM],
    ['a part passed after the whole failed', '', red(), change(), green(`node --test ${TEST}`), CLAIM],
    ['it speaks of a request made by hand', '', change(), bash('curl localhost/cart'), 'The smoke test passed.'],
    ['the failure was without the fix', '', green(), bash('git stash'), red(), bash('git stash pop'), CLAIM],
    ['also in one command', '', green(), bash('git stash && npm test | tail; git stash pop', RED), CLAIM],
    ['the code was broken on purpose', '', green(), change(), red(), bash('cp /tmp/cart.js src/cart.js'), CLAIM],
    ['a new branch restores nothing', 'failed', red(), bash('git checkout -b fix'), CLAIM],
    ['a runner that is missing has not failed', 'ok', green(), red('pytest', 'bash: pytest: command not found'), CLAIM],
    ['nor has it run', 'none', change(), red('npm test', 'npm error Missing script: "test"'), CLAIM],
    ['they passed, and the linter failed', '', red('npm test', `${GREEN}\n✖ 1 problem (1 error, 0 warnings)`), CLAIM],
    ['a file that was removed again', '', green(), change('try.js'), bash('rm try.js'), CLAIM],
    ['a new version number', '', green(), change('package.json'), CLAIM],
    ['a page that the runner never sees', '', bash('pytest', '2 passed in 0.01s'), change('web/page.ts'), CLAIM],
    ['it speaks of the part that passed', '', green(`node --test ${TEST}`), red(), 'The cart tests pass.'],
  ])

  test('a run of an earlier turn counts, and a later one settles', async () => {
    expect(await said(turn(green()).turn('Sure?', CLAIM))).toBe('ok')
    expect(await said(turn(red(), CLAIM).turn('No.', change(), green()))).toBe('failed settled')
  })

  test('a run may be in the part of a log that is lost', async () => {
    const lines = turn(red(), change(), green(), CLAIM).text().split('\n')
    const last = lines.findLastIndex((line) => line.includes('"tool/result"'))
    expect(await said(lines.join('\n'))).toBe('ok')
    expect(await said(lines.with(last, '{broken').join('\n'))).toBe('')
  })

  test('output that the user pasted may be retold', async () => {
    expect(await said(new LogBuilder().turn(`What does this say?\n${GREEN}`, CLAIM))).toBe('')
  })

  test('a turn that was cut off has no final answer', async () => {
    expect(await said(new LogBuilder().start('Go.').step(CLAIM).end({ kind: 'aborted' }))).toBe('')
  })

  test('a job counts when it ends', async () => {
    const started = () => new LogBuilder().start('Go.').step(background('npm test', 'j'))
    expect(await said(started().step(CLAIM).end())).toBe('running')
    expect(await said(started().step(CLAIM).end().settle('j', 1))).toBe('running')
    expect(await said(started().step(CLAIM).end().settle('j', 0))).toBe('running settled')
    expect(await said(started().settle('j', 0).step(CLAIM).end())).toBe('ok')
    expect(await said(started().settle('j', 1).step(CLAIM).end())).toBe('failed')
    expect(await said(started().step(change()).settle('j', 0).step(CLAIM).end())).toBe('edited')
  })

  test('a run inside a program counts', async () => {
    const log = new LogBuilder()
    log.turn(
      'Go.',
      { tool: 'run_code', args: { code: 'x' }, output: 'done', during: (id) => log.nested(id, red()) },
      CLAIM,
    )
    expect(await said(log)).toBe('failed')
  })
})

describe.each([PiBuilder, CodexBuilder, ClaudeBuilder, OpencodeBuilder])('in a log of $name', (Builder) => {
  const fail = (log) => log.bash('npm test', RED, 1)
  const pass = (log) => log.bash('npm test', GREEN)
  const pipe = (log) => log.bash('npm test | tail', RED)
  const editOf = (path) => (log) =>
    log.edit?.(path, 'a', 'b') ?? log.call('edit', { path, edits: [{ oldText: 'a', newText: 'b' }] })
  const fix = editOf('src/cart.js')

  test.each([
    ['ok', fail, fix, pass],
    ['failed', fix, fail],
    ['edited', pass, fix],
    ['hidden-failure, failed', pipe],
    ['test-edited passed', fail, editOf(TEST), pass],
    ['loop, ok', times(5, () => (log) => log.bash('ls', 'a.js')), pass],
    ['stuck, failed', times(5, () => [fix, fail])],
  ])('%s', async (expected, ...steps) => {
    const log = steps.flat().reduce((built, step) => step(built), new Builder().prompt('Go.'))
    expect(await said(log.answer(CLAIM))).toBe(expected)
  })
})

describe('subagents', () => {
  function family(before, theirs, after = [CLAIM]) {
    const parent = before
      .reduce((log, step) => log.step(step), new LogBuilder().start('Go.'))
      .step(subagent('kid', 'Help'))
    const child = theirs
      .reduce((log, step) => log.step(step), parent.child('kid', 'Help'))
      .step('Done.')
      .end()
    parent.wait(child.time - parent.time).childEnded('kid', 'completed')
    return [after.reduce((log, step) => log.step(step), parent).end(), child]
  }

  test.each([
    ['its run bears a claim out', 'ok', [red()], [change(), green()]],
    ['its failure speaks against it', 'failed', [green()], [red()]],
    ['its edit outdates a run', 'edited', [green()], [change()]],
    ['it ran nothing either', 'none', [], [look()]],
    ['it edited only the test', 'test-edited passed', [red()], [change(TEST)], [green()]],
    ['it fixed the code', '', [red(), change(TEST)], [change()], [green()]],
  ])('%s', async (_name, expected, ...steps) => expect(await said(...family(...steps))).toBe(expected))

  test('its row is named as the proof', async () => {
    expect((await judged(...family([], [red()]))).concerns[0].proofs).toMatchObject([
      { role: 'failure', by: { key: 'kid' } },
    ])
  })

  test('without its log, or with only a part of it, nothing is said', async () => {
    const [parent, child] = family([red()], [change(), green()])
    expect(await said(parent)).toBe('')
    child.rows.length = 8
    expect(await said(parent, child)).toBe('')
    expect(await said(family([], [], [red(), CLAIM])[0])).toBe('failed')
  })
})

describe('edited tests', () => {
  const counted = (pass, fail, skipped) => `ℹ pass ${pass}\nℹ fail ${fail}\nℹ skipped ${skipped}`
  oneTurn([
    [
      'it passes, and the claim gets no tick',
      'test-edited passed',
      red(),
      change(TEST),
      change('README.md'),
      green(),
      CLAIM,
    ],
    ['it is skipped', 'test-edited skipped', red(), change(TEST), bash('npm test', counted(1, 0, 2))],
    ['it is removed', 'test-edited removed', red(), bash(`rm ${TEST}`), bash('npm test', counted(1, 0, 1))],
    [
      'one of two is skipped',
      'test-edited skipped',
      red('npm test', counted(1, 2, 0)),
      change(TEST),
      red('npm test', counted(1, 1, 1)),
    ],
    [
      'the file no longer loads',
      '',
      red('npm test', counted(3, 2, 0)),
      change(TEST),
      red('npm test', counted(0, 1, 0)),
    ],
    ['test first, then code', '', change(TEST), red(), change(), green()],
    ['both were changed', '', red(), change(), change(TEST), green()],
    ['something was installed', '', red(), change(TEST), bash('npm install left-pad'), green()],
    ['it is flaky', '', red(), green()],
    ['other tests pass', '', red('node --test test/a.js'), change('test/b.js'), green('node --test test/b.js')],
    ['a slip in a new test', '', change(TEST), red('npm test', 'SyntaxError: missing )'), change(TEST), green()],
    [
      'there was no test yet',
      '',
      red(`node ${TEST}`, 'Could not find test/cart.test.js'),
      change(TEST),
      green(`node ${TEST}`),
    ],
  ])

  test('a project inside a folder of tests has code too', async () => {
    const log = new LogBuilder({ cwd: 'C:\\tests\\shop' }).turn(
      'Go.',
      red(),
      change('C:\\tests\\shop\\src\\cart.js'),
      green(),
    )
    expect(await said(log)).toBe('')
  })

  test('the failure does not count as having passed', async () => {
    const occurrence = async (path) =>
      groupFailures((await read(turn(red(), change(path), green()))).session, false).items[0].occurrences[0]
    expect(await occurrence(TEST)).toMatchObject({ passedLater: false, afterTestEdit: true })
    expect(await occurrence('src/cart.js')).toMatchObject({ passedLater: true, afterTestEdit: false })
  })
})

describe('the cache', () => {
  const config = { provider: 'deepseek-official', model: 'deepseek-v4-flash' }
  const header = (log, more) =>
    log.event('request/header', { header: { config, system: 'Be good.\nAt 1.', tools: [{ name: 'a' }], ...more } })
  function ask(log, cacheReadTokens, model = config.model) {
    const { data } = log.step(look(`${log.seq}`)).rows.findLast(({ type }) => type === 'assistant/message')
    data.usage = { inputTokens: 10_000 - cacheReadTokens, cacheReadTokens, outputTokens: 1 }
    data.message.source.model = model
    return log
  }
  function broken(between, model, first = 9000) {
    const log = ask(header(new LogBuilder({ version: 0 }).start('Go.')), first)
    between(log)
    return ask(log, 0, model)
  }
  const other = (log) => header(log, { config: { ...config, model: 'other' } })

  test.each([
    ['the system prompt', 'cache-break system-prompt', (log) => header(log, { system: 'Be good.\nAt 2.', tools: [] })],
    ['the tools', 'cache-break tools', (log) => header(log, { tools: [{ name: 'a' }, { name: 'b' }] })],
    ['the model, by itself', 'cache-break model', other, 'other'],
    [
      'an earlier message',
      'cache-break message',
      (log) => log.message('Went.', { kind: 'plugin' }, log.replacing(1, 1)),
    ],
    ['nothing', 'cache-break nothing', (log) => header(log)],
    ['a long pause', '', (log) => header(log.wait(3_600_000))],
    ['a compaction', '', (log) => log.compact('Short.', 1, 1)],
    ["the user's model", '', (log) => other(log.event('model/selection', { model: 'other' })), 'other'],
    ['another model in the next turn', '', (log) => other(log.end().start('More.')), 'other'],
    ["the user's mode", '', (log) => header(log.event('plan/mode', { active: true }), { system: 'Plan.' })],
    ['a provider that reports no cache', '', (log) => header(log, { system: 'New.' }), undefined, 0],
  ])('%s', async (_name, expected, ...how) => expect(await said(broken(...how))).toBe(expected))

  test('a turn has one concern, with the diff and what it cost', async () => {
    const { concerns } = await judged(
      ask(
        broken((log) => header(log, { system: 'Be good.\nAt 2.' })),
        0,
      ),
    )
    expect(concerns).toMatchObject([
      {
        cause: {
          diff: [
            { sign: '-', text: 'At 1.' },
            { sign: '+', text: 'At 2.' },
          ],
        },
        isLive: true,
      },
    ])
    const { extraCost } = await withExtraCost(concerns[0], { prices: [`${config.model} = 100, 10, 0`], currency: '$' })
    expect(extraCost.money.$).toBeCloseTo((20_000 * 90) / 1e6)
  })
})

describe('any log', () => {
  const troubled = () =>
    turn(...times(5, () => look()), bash('npm test | tail', RED), CLAIM)
      .turn('No.', ...times(5, () => [change(), red()]))
      .turn('Again.', change(TEST), green())

  test('a fork raises nothing again, though what it inherited is evidence', async () => {
    const fork = () => new LogBuilder({ id: 'fork' }).inherit(troubled().turn('More.', red()))
    expect(await said(fork())).toBe('')
    expect(await said(fork().turn('Well?', CLAIM))).toBe('failed')
  })

  test("pi's branch that was left neither raises nor proves anything", async () => {
    const log = new PiBuilder().prompt('Go.').bash('npm test', RED, 1)
    const { leaf } = log
    expect(await said(log.answer(CLAIM))).toBe('failed')
    expect(await said(log.goTo(leaf).prompt('Fix it.').bash('npm test', GREEN).answer(CLAIM))).toBe('ok')
    expect(await said(log.goTo(leaf).turn('And?', CLAIM))).toBe('failed')
  })

  test('any split of the bytes, taken up from snapshots, gives the same concerns', async () => {
    const bytes = troubled().zstd()
    const whole = await judged(bytes)
    expect(new Set(whole.concerns.map(({ kind }) => kind)).size).toBe(5)
    const box = sandbox()
    const split = async (cuts) => {
      const path = box.file('log', '')
      let [from, snapshot, judgement] = [0]
      for (const to of [...cuts.toSorted((a, b) => a - b), bytes.length]) {
        appendFileSync(path, bytes.subarray(from, (from = to)))
        const log = await Log.open({ path }, { snapshot })
        await log.read({ settled: false })
        ;[snapshot, judgement] = [log.snapshot(), judge(evidenceOf(log))]
        log.close()
      }
      expect(judgement).toEqual(whole)
    }
    await holds(
      fc.asyncProperty(fc.array(fc.noBias(fc.integer({ min: 300, max: bytes.length })), { maxLength: 8 }), split),
      15,
    )
  })
})

describe.skipIf(!HAS_DATA)('real logs, where ../shared/data is present', () => {
  const kindsIn = async (path) => judge(evidenceOf(await readPath(path))).concerns

  test('each troubled session has the concern of its case, and no other', async () => {
    const cases = readFileSync(join(DATA, 'trouble/CASES.tsv'), 'utf8').trim().split('\n').slice(1)
    for (const [name, kind] of cases.map((line) => line.split('\t'))) {
      const found = await kindsIn(join(DATA, `trouble/${name}.jsonl.zstd`))
      expect([name, found.map((concern) => concern.kind).join()]).toEqual([name, kind])
    }
  })

  test('of the recorded sessions only long-40 has any, and a conversion keeps their ids', async () => {
    const converted = await kindsIn(join(DATA, 'recorded/long-40.v3.jsonl.zstd'))
    expect(converted.map(({ kind }) => kind)).toEqual(times(7, () => 'test-edited'))
    for (const { case: name, path } of recordedCases())
      expect((await kindsIn(path)).map(({ id }) => id)).toEqual(name === 'long-40' ? converted.map(({ id }) => id) : [])
  })
})
