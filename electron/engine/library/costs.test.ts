import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { costText } from '#shared/cost.ts'
import { openLibrary } from '#testing/library.ts'
import { LogBuilder } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { Costs } from './costs.ts'

const DAY = Date.parse('2026-09-19T12:00Z')
const SETTINGS = { prices: [], currency: '¥' }

/** A turn that costs so many yuan. */
function spend(log, yuan, provider = 'deepseek-official') {
  const source = { kind: 'model', provider, model: 'deepseek-v4-flash' }
  const at = { turn: log.start('Go.').turnNumber, step: 1 }
  const message = { id: `m${log.seq}`, role: 'assistant', content: [], source }
  const usage = { inputTokens: yuan * 1e6, outputTokens: 0 }
  return log
    .event('step/start', at)
    .event('assistant/message', { ...at, message, usage })
    .end()
}

async function family() {
  const box = sandbox()
  const start = (id, more) => new LogBuilder({ id, createdAt: DAY, ...more })
  const parent = spend(start('a'), 1)
  const logs = [
    parent,
    spend(start('b', { parentSession: 'a', origin: 'subagent' }), 20),
    spend(start('c', { parentSession: 'b', origin: 'subagent' }), 300),
    spend(start('fork').inherit(parent).wait(86_400_000), 4000),
  ]
  for (const log of logs) {
    box.session(log)
    box.file(`backup/${log.id}/session.v4.jsonl.zstd`, log.zstd())
  }
  const library = await openLibrary(box, [join(box.root, 'backup')])
  const costs = new Costs(library)
  const costOf = async (id, settings = SETTINGS) => {
    const entry = library.catalog.entries().find((one) => one.id === id && one.origin.kind === 'live')
    const [{ own, subagents, total }] = await costs.ofSessions([entry], settings)
    return [own, subagents, total].map((cost) => costText(cost))
  }
  return { box, parent, library, costs, costOf }
}

test('a session has its subagents, and neither a fork nor a backup is paid for twice', async () => {
  const { costs, costOf } = await family()
  expect(await costOf('a')).toEqual(['¥1.00', '¥320.00', '¥321.00'])
  expect(await costOf('fork')).toEqual(['¥4,000.00', '', '¥4,000.00'])
  const between = async (dates) => costText(await costs.between(dates, SETTINGS))
  expect(await between({})).toBe('¥4,321.00')
  expect(await between({ to: DAY + 3_600_000 })).toBe('¥321.00')
  expect(await between({ from: DAY + 3_600_000 })).toBe('¥4,000.00')
})

test('a session is priced again only when it or the prices have changed', async () => {
  const { box, parent, library, costOf } = await family()
  await costOf('a')
  const asked = vi.spyOn(library.index, 'all')
  await costOf('a')
  expect(asked).not.toHaveBeenCalled()
  box.session(spend(spend(parent, 1), 1, 'a-reseller'))
  await library.sync()
  expect(await costOf('a')).toEqual(['≥ ¥2.00', '¥320.00', '≥ ¥322.00'])
  expect((await costOf('a', { prices: ['deepseek-v4-flash = 2, 0, 0'], currency: '€' }))[2]).toBe('€646.00')
})
