import { describe, expect, test } from 'vitest'
import { bash, edit, LogBuilder } from '#testing/log-builder.ts'
import { codesOf, read, rowsOf } from '#testing/reading.ts'
import { ordinary } from '#testing/sessions.ts'
import { detailOf } from '../../views/detail.ts'
import { factsOf } from '../../views/facts.ts'
import { groupFailures } from '../../views/failures.ts'
import { ownText } from '../../views/texts.ts'

const FAILED = 'boom\n[exit code: 2]'

async function outcomes(built) {
  return rowsOf(await read(built), 'call').map(({ outcome }) => outcome)
}

describe('calls', () => {
  test('one id in two steps makes two calls', async () => {
    const built = new LogBuilder().turn('Go.', bash('a', FAILED, { id: 'same' }), bash('b', 'fine', { id: 'same' }))
    expect(rowsOf(await read(built), 'call')).toMatchObject([
      { subject: 'a', outcome: 'exit' },
      { subject: 'b', outcome: 'ok' },
    ])
  })

  test('parallel results find their calls in any order', async () => {
    const built = new LogBuilder()
      .start('Go.')
      .step({ calls: [bash('a', null, { id: 'a' }), bash('b', null, { id: 'b' }), bash('c', null)] })
    expect(await outcomes(built.result('b', { output: FAILED }).result('a', {}))).toEqual(['ok', 'exit', 'no-result'])
  })

  test('only a shell has exit markers', async () => {
    expect(await outcomes(new LogBuilder().turn('Go.', { tool: 'read', args: {}, output: FAILED }))).toEqual(['ok'])
  })

  test.each([0, 3])('a failure inside run_code is kept apart from its program, in format %i', async (version) => {
    const built = new LogBuilder({ version })
    built.turn('Go.', { tool: 'run_code', args: {}, during: (id) => built.nested(id, bash('make', FAILED)) })
    const log = await read(built)
    expect(rowsOf(log, 'call')).toMatchObject([
      { outcome: 'ok', nestedFailures: 1 },
      { origin: 'nested', outcome: 'exit' },
    ])
    expect(factsOf(log.session)).toMatchObject({ toolCalls: 1, processFailures: 1, failures: 1 })
  })

  test("the user's rejection is no failure, but a refusal by policy is", async () => {
    const rejected = (policy) => {
      const built = new LogBuilder().event('approval/policy', { policy })
      return built.turn(
        'Go.',
        bash('rm x', 'Error: denied', { error: true, during: (id) => built.approval(id, 'rejected') }),
      )
    }
    expect(await outcomes(rejected('ask'))).toEqual(['rejected'])
    expect(await outcomes(rejected('never'))).toEqual(['tool-error'])
  })

  test('an abort is a cancellation only if the user ended the turn', async () => {
    const aborted = (reason) =>
      new LogBuilder()
        .start('Go.')
        .step(bash('sleep 9', 'aborted', { error: 'ABORTED' }))
        .end(reason)
    expect(await outcomes(aborted({ kind: 'aborted', reason: { kind: 'user' } }))).toEqual(['cancelled'])
    expect(await outcomes(aborted({ kind: 'completed' }))).toEqual(['tool-error'])
  })

  test('a call closed by recovery has an unknown outcome and no duration, and the restart is marked', async () => {
    const built = new LogBuilder().start('Go.').step(bash('deploy', 'lost', { error: 'TOOL_OUTCOME_UNKNOWN' }))
    const log = await read(built.end({ kind: 'interrupted' }).event('session/end-seed').turn('Again.', 'Done.'))
    expect(rowsOf(log, 'call')[0].outcome).toBe('unknown')
    expect(rowsOf(log, 'call')[0].durationMs).toBeUndefined()
    expect(rowsOf(log, 'note')).toMatchObject([{ topic: 'restart' }])
    expect(factsOf(log.session)).toMatchObject({ ending: 'completed', interrupted: true })
  })

  test('a failure knows where it passed, and the edits in between', async () => {
    const built = new LogBuilder().turn(
      'Go.',
      edit('before.js', 'a', 'b'),
      bash('make', FAILED),
      bash('make all', FAILED),
      edit('fix.js', 'a', 'b'),
      bash('make'),
    )
    const log = await read(built)
    const [, failed, other, fix, pass] = rowsOf(log, 'call')
    expect(detailOf(log, failed.id, new Map()).passed).toMatchObject({
      rowId: pass.id,
      edits: [{ rowId: fix.id, path: 'fix.js' }],
    })
    expect(other.passedAt).toBeUndefined()
  })

  test('a command passes later only in the folder that it failed in', async () => {
    const built = new LogBuilder({ cwd: '/work/shop' }).start('Go.').step(bash('make', FAILED))
    built.event('working-directory/change', { cwd: '/work/docs' }).step(bash('make'))
    expect(rowsOf(await read(built), 'call')[0].passedAt).toBeUndefined()
    built.step(bash('make', '', { args: { command: 'make', workdir: '../shop/' } }))
    const [failed, , pass] = rowsOf(await read(built), 'call')
    expect(failed.passedAt).toBe(pass.id)
  })

  test('failures group by cause, those that never passed first, without the harmless ones', async () => {
    const { session } = await read(
      new LogBuilder().turn(
        'Go.',
        ...[1, 2].flatMap((n) => [bash(`node test/rate${n}.js`, FAILED), bash(`node test/rate${n}.js`)]),
        bash('grep -r flag src', '(no output)\n[exit code: 1]'),
        bash('make', FAILED),
      ),
    )
    expect(groupFailures(session, false).items).toMatchObject([
      { cause: 'make', count: 1, neverPassed: 1 },
      { cause: 'node test/rate#.js', count: 2, neverPassed: 0 },
    ])
    expect(groupFailures(session, true).items.map(({ kind }) => kind)).toEqual(['exit', 'exit', 'no-match'])
  })
})

describe.each([0, 3])('in format %i', (version) => {
  const failure = { message: 'Busy', code: 'SERVER' }

  test('a retried request and a final model error each count once', async () => {
    const built = new LogBuilder({ version })
      .start('One.')
      .refusal(failure)
      .event('llm/retry', { retry: 1, failure })
      .step('Fine.')
      .end()
    const log = await read(built.start('Two.').refusal(failure).end({ kind: 'error', error: failure }))
    expect(rowsOf(log, 'error').map(({ outcome }) => outcome)).toEqual(['retry', 'model-error'])
    expect(factsOf(log.session)).toMatchObject({ failures: 1, ending: 'error', error: 'Busy' })
  })

  test('a pruned copy marks its result and is not counted', async () => {
    const built = new LogBuilder({ version }).start('Go.').step(bash('make', FAILED, { id: 'c' }))
    const resultSeq = built.seq - 2
    const log = await read(built.result('c', { output: FAILED }, built.replacing(resultSeq, resultSeq)).end())
    expect(rowsOf(log, 'call')).toMatchObject([{ pruned: true, resultSeq }])
    expect(rowsOf(log, 'call')[0].replaced).toBeUndefined()
    expect(factsOf(log.session)).toMatchObject({ toolCalls: 1, processFailures: 1 })
  })

  test('compaction marks what it replaces by place, also when the numbers run backwards', async () => {
    const built = new LogBuilder({ version })
    const [a, b] = ['a', 'b', 'c'].map((text) => built.message(text).seq - 1)
    built.compact('first', a, a).compact('second', built.seq - 2, b)
    expect(rowsOf(await read(built), 'prompt').map(({ replaced }) => replaced)).toEqual([true, true, undefined])
  })

  test('inherited history is left out of the totals, also in a fork of a fork', async () => {
    const first = new LogBuilder({ version, id: 'first' })
      .inherit(ordinary({ version }))
      .turn('Mine.', bash('a', FAILED))
    const log = await read(new LogBuilder({ version, id: 'second' }).inherit(first).turn('Mine too.', bash('b')))
    expect(factsOf(log.session)).toMatchObject({ kind: 'fork', parentId: 'first', turns: 1, toolCalls: 1, failures: 0 })
    expect(rowsOf(log, 'cut').at(-1)).toMatchObject({ turns: 3, calls: 4 })
    expect(rowsOf(log, 'note')).toEqual([])
  })

  describe('a side thread', () => {
    const describeAs = (log, label) => log.event('subagent/descriptor', { provider: 'sidechat', label })
    const child = () => new LogBuilder({ version, id: 'side', origin: 'subagent' })

    test('with its descriptor before the cut keeps its label, and is flagged', async () => {
      const built = child()
      const log = await read(
        built.inherit(ordinary({ version }), () => describeAs(built, 'Side: why?')).turn('Why?', 'Because.'),
      )
      expect(factsOf(log.session)).toMatchObject({
        kind: 'side-thread',
        title: 'Side: why?',
        parentId: 'session-test',
        findings: ['misplaced-descriptor'],
      })
    })

    test('in a healthy layout is not flagged', async () => {
      const unseeded = describeAs(child(), 'Side: own').event('session/end-seed').turn('Why?', 'Because.')
      const nested = describeAs(child().inherit(describeAs(ordinary({ version }), 'Side: ancestor')), 'Side: own').turn(
        'Why?',
        'Because.',
      )
      for (const built of [unseeded, nested])
        expect(factsOf((await read(built)).session)).toMatchObject({ title: 'Side: own', findings: [] })
    })

    test("with only an ancestor's descriptor has none, once it has started", async () => {
      const built = child().inherit(describeAs(new LogBuilder({ version }), 'Side: ancestor').turn('Hi.', 'Hello.'))
      expect(codesOf(await read(built))).toEqual([])
      expect(codesOf(await read(built.turn('Why?', 'Because.')))).toEqual(['missing-descriptor'])
    })
  })
})

test('an answer that never finished is read from its chunks', async () => {
  const built = new LogBuilder({ version: 0 }).start('Go.').step('This sentence was being written when')
  built.rows.length = built.rows.findIndex(({ type }) => type === 'text-chunks') + 1
  const log = await read(built)
  expect(ownText(log, rowsOf(log, 'answer')[0])).toBe('This sentence was being written when')
  expect(factsOf(log.session).ending).toBe('open')
})

test('two writers that take turns show as two branches, with nothing reported missing', async () => {
  const built = new LogBuilder().turn('Shared.', 'Yes.')
  const parting = built.seq
  const firstEnd = built.turn('First writer.', 'One.', 'And more.').seq
  Object.assign(built, { seq: parting, turnNumber: 1 }).turn('Second writer.', 'Two.')
  Object.assign(built, { seq: firstEnd }).turn('First again.', 'Three.')
  const log = await read(built)
  expect(rowsOf(log, 'finding').map(({ finding }) => finding.kind)).toEqual(['seq-rewind', 'seq-switch'])
  expect(
    rowsOf(log, 'prompt')
      .map(({ branch }) => branch)
      .slice(0, 3),
  ).toEqual([undefined, 1, 2])
})
