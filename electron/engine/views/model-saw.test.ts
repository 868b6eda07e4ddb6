import { describe, expect, test } from 'vitest'
import { bash, LogBuilder } from '#testing/log-builder.ts'
import { read, readPath } from '#testing/reading.ts'
import { DATA, HAS_DATA } from '#testing/sandbox.ts'
import { textOf } from '../log/events/event.ts'
import { readMessage, whatModelSaw } from './model-saw.ts'

function seen(log, before?) {
  return whatModelSaw(log, before)
    .messages.map((place) => readMessage(log, place))
    .map(({ role, blocks }) => `${role}: ${textOf(blocks)}`)
}

describe.each([0, 3, 4])('in format %i', (version) => {
  test('each request is given what had survived until then, through pruning and two compactions', async () => {
    const built = new LogBuilder({ version })
    const seqOf = (type, nth) => built.rows.filter((row) => row.type === type).at(nth).seq
    built.turn('One.', bash('ls', 'long output', { id: 'ls' }), { thinking: 'Hm.', text: 'First.' })
    const result = seqOf('tool/result', 0)
    built.stepNumber = 1
    built.result('ls', { output: 'short' }, built.replacing(result, result))
    built.turn('Two.', 'Second.')
    built.compact('Summary of one.', seqOf('user/message', 0), seqOf('assistant/message', 1))
    const summary = seqOf('user/message', -1)
    built.turn('Three.', 'Third.')
    built.compact('Summary of two.', summary, seqOf('assistant/message', 2))
    const log = await read(built)

    expect(log.session.requests.spans.map(({ position }) => seen(log, position))).toEqual([
      ['user: One.'],
      ['user: One.', 'assistant: ', 'tool: long output'],
      ['user: One.', 'assistant: ', 'tool: short', 'assistant: First.', 'user: Two.'],
      ['summary: Summary of one.', 'user: Two.', 'assistant: Second.', 'user: Three.'],
    ])
    expect(seen(log)).toEqual(['summary: Summary of two.', 'user: Three.', 'assistant: Third.'])
  })
})

test('a request has the system prompt and the tools of the last header before it', async () => {
  const built = new LogBuilder({ version: 0 })
  for (const system of ['Be brief.', 'Be kind.']) {
    built.event('request/header', { header: { config: { model: 'm' }, system, tools: [{ name: system }] } })
    built.turn('Hello.', 'Hi.')
  }
  const log = await read(built)
  expect(log.session.requests.spans.map(({ position }) => whatModelSaw(log, position).header)).toMatchObject([
    { system: 'Be brief.', tools: [{ name: 'Be brief.' }] },
    { system: 'Be kind.', tools: [{ name: 'Be kind.' }] },
  ])
})

test('writers that take turns each go on from their own last event, or from where they last read', async () => {
  const built = new LogBuilder().turn('Shared.', 'Yes.')
  const parting = built.seq
  const firstEnd = built.turn('First.', 'One.', 'More.').seq
  Object.assign(built, { seq: parting }).turn('Second.', 'Two.')
  Object.assign(built, { seq: firstEnd }).turn('First again.', 'Three.')
  const log = await read(built)
  const prompts = (before?) => seen(log, before).filter((message) => message.startsWith('user'))
  expect(prompts(log.session.requests.spans.at(-2).position)).toEqual(['user: Shared.', 'user: Second.'])
  expect(prompts()).toEqual(['user: Shared.', 'user: First.', 'user: First again.'])
})

test.runIf(HAS_DATA)('of two real writers, each saw only its own branch', async () => {
  const log = await readPath(`${DATA}/damaged/two-writers.jsonl.zstd`)
  const [, second, first] = log.session.requests.spans.map(({ position }) => seen(log, position))
  expect(second.slice(3)).toEqual([expect.stringContaining('interrupted'), 'user: Status from the second window?'])
  expect(first.slice(3)).toEqual([expect.not.stringContaining('interrupted')])
})
