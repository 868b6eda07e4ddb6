import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { openLibrary } from '#testing/library.ts'
import { LogBuilder } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { usageTable } from './usage.ts'

/** An answer that uses so many uncached tokens, ten times as many cached ones, and one of output. */
function spend(log, tokens, model = 'flash') {
  const usage = { inputTokens: tokens - 1, cacheWriteTokens: 1, cacheReadTokens: 10 * tokens, outputTokens: 1 }
  const message = { id: `m${log.seq}`, role: 'assistant', content: [], source: { kind: 'model', model } }
  const at = { turn: log.start('Go.').turnNumber, step: 1 }
  return log
    .event('step/start', at)
    .event('assistant/message', { ...at, message, usage })
    .end()
}

async function tableOf(box, { prices = [], ...query }, folders = []) {
  return usageTable(await openLibrary(box, folders), query, { prices, currency: '$' })
}

test.each([0, 4])(
  'failed attempts and compactions count in format %i, and inherited history does not',
  async (version) => {
    const box = sandbox()
    const parent = spend(new LogBuilder({ version }), 1)
    const fork = new LogBuilder({ version, id: 'fork' }).inherit(parent).start('Go.')
    const at = { turn: 2, step: 1 }
    const chunks = [
      { type: 'usage', usage: { inputTokens: 20, outputTokens: 0 } },
      { type: 'finish', reason: { kind: 'error', failure: { message: 'Cut off', code: 'NETWORK' } } },
    ]
    fork.event('step/start', at)
    if (version === 0) for (const chunk of chunks) fork.event('assistant/chunk', { ...at, chunk })
    else
      fork.event('assistant/attempt', {
        ...at,
        stream: chunks.map((chunk) => ({ type: 'chunk', time: fork.time, chunk })),
      })
    fork.end().event('compaction/summary', { summary: [], usage: { inputTokens: 300, outputTokens: 0 } })
    for (const log of [parent, fork]) box.session(log)
    expect((await tableOf(box, { by: 'session' })).rows).toMatchObject([
      { key: 'fork', total: { inputTokens: 320 } },
      { key: 'session-test', total: { inputTokens: 1, cachedTokens: 10, outputTokens: 1 } },
    ])
  },
)

test('subagents show apart and rolled up, and a watched backup is not paid for twice', async () => {
  const box = sandbox()
  const child = (id, parentSession) => new LogBuilder({ id, parentSession, origin: 'subagent' })
  const logs = [spend(new LogBuilder({ id: 'a' }), 1), spend(child('b', 'a'), 20), spend(child('c', 'b'), 300)]
  for (const log of logs) box.session(log)
  box.file('backup/a/session.v4.jsonl.zstd', logs[0].zstd())
  const { rows, sum } = await tableOf(box, { by: 'session' }, [join(box.root, 'backup')])
  const split = (own, subagents) => ({
    own: { inputTokens: own },
    subagents: { inputTokens: subagents },
    total: { inputTokens: own + subagents },
  })
  expect(rows).toMatchObject([{ ...split(1, 320), children: [{ ...split(20, 300), children: [split(300, 0)] }] }])
  expect(sum).toMatchObject(split(1, 320))
})

test("a session that runs past the user's midnight counts on both days", async () => {
  vi.stubEnv('TZ', 'Asia/Kathmandu')
  onTestFinished(() => vi.unstubAllEnvs())
  const box = sandbox()
  box.session(spend(spend(new LogBuilder({ createdAt: Date.parse('2026-03-01T23:59+05:45') }), 1).wait(120_000), 20))
  expect((await tableOf(box, { by: 'day' })).rows).toMatchObject([
    { key: '2026-03-02', total: { inputTokens: 20 } },
    { key: '2026-03-01', total: { inputTokens: 1 } },
  ])
})

test('only a model with a price has a cost, and the total says what it leaves out', async () => {
  const box = sandbox()
  box.session(spend(spend(new LogBuilder(), 1e6), 100, 'pro'))
  const { rows, sum } = await tableOf(box, { by: 'model', prices: ['flash = 2, .5, 0'] })
  expect(rows.map(({ key, total }) => [key, total.cost.money.$])).toEqual([
    ['flash', 7],
    ['pro', undefined],
  ])
  expect(sum.total).toMatchObject({ cost: { money: { $: 7 }, unpricedTokens: 1101, unpricedRequests: 1 } })
})
