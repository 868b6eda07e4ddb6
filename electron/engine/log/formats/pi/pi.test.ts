import { join } from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { PiBuilder, piUsage } from '#testing/pi-builder.ts'
import { holds } from '#testing/properties.ts'
import { codesOf, read, readPath, rowsOf } from '#testing/reading.ts'
import { DATA, HAS_DATA } from '#testing/sandbox.ts'
import { detailOf } from '../../../views/detail.ts'
import { editsOf } from '../../../views/edits.ts'
import { factsOf } from '../../../views/facts.ts'
import { ledgerRow } from '../../../views/ledger.ts'
import { lastRound } from '../../../views/round.ts'
import { readExcerpt } from '../../log.ts'
import { PI } from './pi.ts'

const open = (built) => read(built.text())
const endings = (log) => rowsOf(log, 'turn').map(({ ending }) => ending)
const outcomes = (log, kind) => rowsOf(log, kind).map(({ outcome }) => outcome)
const excerpt = (text) => readExcerpt(Buffer.from(text), PI)

function said(log, isReplaced) {
  return log.session.rows
    .map((row) => ledgerRow(log, row, new Map()))
    .filter(({ preview, replaced = false }) => preview !== undefined && replaced === isReplaced)
    .map(({ preview }) => preview)
}

describe.each([
  {
    source: 'that are built',
    skip: false,
    worker: () =>
      open(new PiBuilder().prompt('Go').bash('ls', 'a').bash('cat b', 'no b', 1).answer('Done').turn('More', 'Done')),
    'provider-error': () => {
      const built = new PiBuilder().prompt('Go')
      for (const retried of [true, true, true, false]) built.error('429', { retried })
      return open(built)
    },
    interrupted: () =>
      open(new PiBuilder().prompt('Go').answer('Hal', { stopReason: 'aborted' }).turn('Again', 'Done')),
  },
  { source: 'that pi wrote, where ../shared/data is present', skip: !HAS_DATA },
])('transcripts $source', (transcripts) => {
  const named = (name) => transcripts[name]?.() ?? readPath(join(DATA, 'pi-sessions', `${name}.jsonl`))
  const it = test.skipIf(transcripts.skip)

  it('each round is a turn, and a failed command is told from the calls that worked', async () => {
    const log = await named('worker')
    expect([endings(log), codesOf(log), rowsOf(log, 'note')]).toEqual([['completed', 'completed'], [], []])
    expect(rowsOf(log, 'call').filter(({ outcome }) => outcome !== 'ok')).toMatchObject([
      { does: 'shell', outcome: 'exit', detail: '1' },
    ])
  })

  it('only the last of four rate limits ends the turn', async () => {
    const log = await named('provider-error')
    expect([endings(log), outcomes(log, 'error')]).toEqual([['error'], ['retry', 'retry', 'retry', 'model-error']])
    expect(lastRound(log).final).toEqual({ text: '', ending: 'error', error: expect.stringMatching(/^429/) })
  })

  it('Escape ends a turn as aborted', async () => {
    expect(endings(await named('interrupted'))).toEqual(['aborted', 'completed'])
  })
})

test('a command is told by how it ended, and a tool that failed by its error', async () => {
  const failed = { isError: true }
  const log = await open(
    new PiBuilder()
      .prompt('Go')
      .bash('make', 'error: no rule\nbye', 2)
      .bash('grep x a', '', 1)
      .bash('cat notes', 'Command exited with code 3')
      .call('bash', { command: 'sleep 9' }, 'Command timed out after 2 seconds', failed)
      .call('read', { path: 'a' }, 'Command exited with code 1', failed)
      .call('bash', { command: 'sleep 99' }, 'Command aborted', failed)
      .answer([], { stopReason: 'aborted' }),
  )
  expect(outcomes(log, 'call')).toEqual(['exit', 'no-match', 'ok', 'timeout', 'tool-error', 'cancelled'])
  expect(rowsOf(log, 'call')[0].tellingLine).toBe('error: no rule')
})

test('its edits and writes are changes to files', async () => {
  const edits = [{ oldText: 'a', newText: 'b\nc' }]
  const built = new PiBuilder()
    .prompt('Go')
    .call('edit', { path: 'a', edits })
    .call('write', { path: 'b', content: 'x' })
  expect(await editsOf(await open(built))).toMatchObject([
    { path: '/home/dev/shop/a', kind: 'edited', added: 2, removed: 1 },
    { path: '/home/dev/shop/b', kind: 'written', added: 1, removed: 0 },
  ])
})

test('all that was spent counts, under the model and provider that spent it', async () => {
  const warming = { kind: 'cache_warm', provider: 'other', model: 'big', usage: piUsage(0, 0, 50_000, 400) }
  const { session } = await open(
    new PiBuilder()
      .prompt('Go')
      .answer([{ type: 'toolCall', id: 'c', name: 'ask', arguments: {} }], {
        stopReason: 'toolUse',
        usage: piUsage(1, 0),
      })
      .message('toolResult', { toolCallId: 'c', toolName: 'ask', content: [], usage: piUsage(20, 0) })
      .answer('Hal', { stopReason: 'error', errorMessage: 'cut off', usage: piUsage(300, 7) })
      .entry('compaction', { summary: 'So far', usage: piUsage(4000, 0) })
      .entry('branch_summary', { summary: 'Elsewhere', usage: piUsage(50_000, 0) })
      .entry('usage', warming),
  )
  expect(session.totals).toMatchObject({ inputTokens: 54_721, cachedTokens: 50_000, outputTokens: 7 })
  expect(session.charges).toMatchObject([
    { model: 'demo', provider: 'scripted', inputTokens: 54_321, cacheWriteTokens: 0 },
    { model: 'big', provider: 'other', inputTokens: 400, cacheWriteTokens: 400 },
  ])
})

test('nothing vanishes unmarked', async () => {
  const log = await open(
    new PiBuilder()
      .prompt('Go')
      .answer('Half an ans', { stopReason: 'error', errorMessage: 'cut off' })
      .message('bashExecution', { command: 'ls', output: 'a' })
      .entry('from_the_future'),
  )
  expect(said(log, false)).toEqual(['Go', 'Half an ans', '$ ls a'])
  expect(rowsOf(log, 'note')).toMatchObject([{ topic: 'unknown', text: 'from_the_future' }])
})

describe('a tree', () => {
  function thereAndBack() {
    const built = new PiBuilder().turn('Start', 'Ready')
    const fork = built.leaf
    const endOfA = built.turn('Try A', 'Did A').leaf
    built.goTo(fork).prompt('Try B').error('B broke')
    return built.goTo(endOfA).entry('branch_summary', { summary: 'B led nowhere' })
  }

  test('that goes from A to B and back has A as current and B as replaced, and shows the summary of B', async () => {
    const log = await open(thereAndBack())
    expect(said(log, false)).toEqual(['Start', 'Ready', 'Try A', 'Did A', 'B led nowhere'])
    expect(said(log, true)).toEqual(['Try B'])
    expect(detailOf(log, log.session.rows.length - 1, new Map()).sections[0].content.text).toBe('B led nowhere')
    expect(factsOf(log.session)).toMatchObject({ ending: 'completed', error: undefined, findings: [] })
    expect(lastRound(log)).toMatchObject({ prompt: 'Try A', final: { text: 'Did A', ending: 'completed' } })
  })

  test('of any shape has as current the parents of its last entry, and no more', () =>
    holds(
      fc.asyncProperty(
        fc.array(fc.tuple(fc.option(fc.nat()), fc.boolean()), { minLength: 1, maxLength: 30 }),
        async (steps) => {
          const built = new PiBuilder()
          for (const [index, [back, isPrompt]] of steps.entries()) {
            if (back !== null) built.goTo(built.entries[back % (index + 1)]?.id ?? null)
            if (isPrompt) built.prompt(`${index}`)
            else built.answer(`${index}`)
          }
          const chain = []
          for (let id = built.leaf; id !== null; id = built.entries[chain[0]].parentId) {
            chain.unshift(built.entries.findIndex((entry) => entry.id === id))
          }
          expect(said(await open(built), false)).toEqual(chain.map(String))
        },
      ),
      100,
    ))

  test('keeps what came before a damaged line', async () => {
    const log = await read(new PiBuilder().turn('One', 'Lost').turn('Two', 'Kept').text().replace('"Lost"', '"Lo'))
    expect([said(log, false), codesOf(log)]).toEqual([['One', 'Two', 'Kept'], ['bad-line']])
  })

  test('read from its middle gives no round of a branch that was left for an earlier one', () => {
    const text = thereAndBack().text()
    expect(lastRound(excerpt(text.slice(text.indexOf('Did A'))))).toEqual({
      hasBackgroundWork: false,
      promptedAt: undefined,
      prompt: '',
      final: undefined,
    })
  })

  test('loses the end of a turn when the user goes back into it', () => {
    const built = new PiBuilder().prompt('Go').bash('ls')
    const middle = built.leaf
    built.answer('Done').goTo(middle).entry('label')
    expect(lastRound(excerpt(built.text())).final).toEqual({ text: '', ending: undefined, error: undefined })
  })
})

describe('a round', () => {
  const roundOf = (built, isWanted) => lastRound(excerpt(built.text()), isWanted)

  test('has no end while the agent has not answered, is at work, or is trying again', () => {
    const built = new PiBuilder().turn('Old', 'Old answer').prompt('New')
    expect(roundOf(built)).toEqual({
      hasBackgroundWork: false,
      prompt: 'New',
      promptedAt: built.time,
      final: undefined,
    })
    expect(roundOf(built.bash('ls')).final).toEqual({ text: '', ending: undefined, error: undefined })
    expect(roundOf(built.error('429', { retried: true })).final.ending).toBeUndefined()
    expect(roundOf(built.answer('Done')).final).toEqual({ text: 'Done', ending: 'completed', error: undefined })
  })

  test('can be asked for by its prompt, as it was sent', () => {
    const sent = '<agent-message from="dsh:orchestrator" to="cart">\nOurs\n</agent-message>'
    const built = new PiBuilder().turn(sent, 'First').turn('Typed by hand', 'Second')
    expect(roundOf(built, (prompt) => prompt === sent)).toMatchObject({ prompt: sent, final: { ending: 'completed' } })
    expect(roundOf(built, (prompt) => prompt === 'Never sent').promptedAt).toBeUndefined()
  })

  test('that is longer than what was read still has its end', () => {
    const text = new PiBuilder().prompt('Go').bash('ls').answer('Done').text()
    expect(lastRound(excerpt(text.slice(text.indexOf('toolResult')))).final).toMatchObject({
      text: 'Done',
      ending: 'completed',
    })
  })
})
