import * as fc from 'fast-check'
import { bash, edit, frame, LogBuilder } from './log-builder.ts'
import { ODD_VALUES } from './properties.ts'

/** Writes what the plain builder leaves out and only DSH minds: a system prompt, requests, the queue and citations. */
export class StrictLog extends LogBuilder {
  #prompt

  start(prompt) {
    this.#prompt = prompt
    const message = {
      id: `queued-${this.seq}`,
      role: 'user',
      content: [{ type: 'text', text: prompt }],
      source: { kind: 'user' },
    }
    this.event('agent/inbox/spliced', { target: 'next-turn', start: 0, inserted: [message] })
    return super.start().event('agent/inbox/spliced', { target: 'next-turn', start: 0, removedCount: 1, inserted: [] })
  }

  event(type, data, extra) {
    super.event(type, data, extra)
    if (type !== 'step/start' || data.step > 1) return this
    const system = 'You are an agent.'
    if (this.version >= 3 && data.turn === 1) {
      const source =
        this.version > 3 ? { kind: 'system-prompt' } : { kind: 'plugin', plugin: '@deepseek-ai/dsh-system-prompt' }
      const message = { id: 'system', role: 'system', source, content: [{ type: 'text', text: system }] }
      this.event('system/message', { ...data, message }, { surfaceOp: 'append' })
    }
    const config = { provider: 'deepseek-official', model: 'deepseek-v4-flash' }
    const source = this.version > 3 ? { kind: 'runtime-context' } : { kind: 'plugin', plugin: 'context' }
    this.message(this.#prompt).message(`Current working directory: "${String(this.header.cwd)}".`, source)
    return this.event('request/header', {
      header: { config, system: this.version < 3 ? system : undefined },
      reason: 'change',
    })
  }
}

/** Three turns with reasoning, calls, a retry, a nested call, a pruned result and a compaction. */
export function eventful(header = {}) {
  const log = new StrictLog(header)
  const last = (type) => log.rows.findLast((row) => row.type === type)
  log.event('sandbox/mode', { mode: 'workspace-write' }).start('The total is wrong.')
  log.retry({ message: 'Too many.', code: 'RATE_LIMIT' })
  log.step({
    thinking: 'I should run the tests before anything else.',
    calls: [bash('npm test', '1 failed'), bash('ls', 'src')],
  })
  const prompt = log.rows.find(({ type }) => type === 'user/message').seq
  log.event('session/title', { title: 'Totals', messageSeqs: [prompt], source: { kind: 'fallback' } })
  log.step('It subtracts where it should add.').end().wait(1000)

  const during = (callId) => log.nested(callId, { tool: 'read', args: { file_path: 'a' }, output: 'a - b' })
  log.start('Fix it.').step({ tool: 'run_code', args: { code: 'read()' }, output: 'a long output', during })
  const { seq, data } = structuredClone(last('tool/result'))
  ;(log.version < 4 ? data.message.content[0] : data.message).content = [{ type: 'text', text: 'pruned' }]
  log.event('compaction/prune', { shadowedRange: { start: seq, end: seq }, shadowedSeqs: [seq], shadowedTokenCount: 9 })
  log.event('tool/result', data, { surfaceOp: log.replacing(seq, seq), sourceEventSeqs: [seq] })
  log
    .step(edit('src/total.js', 'a - b', 'a + b'))
    .step('It adds now.')
    .end()
  log.compact(
    'The total was wrong.',
    prompt,
    log.rows.findLast((row) => row.type === 'assistant/message' && row.data.turn === 1).seq,
  )
  return log.wait(1000).turn('Thanks.', 'You are welcome, any time.')
}

export function rowsOf(log) {
  return JSON.parse(JSON.stringify([log.header, ...log.rows]))
}

/** A frame for the header, and one for each few lines. A string is a line as it is. */
export function framesOf(rows, linesPerFrame = 6) {
  const [header, ...lines] = rows.map((row) => `${typeof row === 'string' ? row : JSON.stringify(row)}\n`)
  const batches = Array.from({ length: Math.ceil(lines.length / linesPerFrame) }, (_, index) =>
    lines.slice(index * linesPerFrame, (index + 1) * linesPerFrame),
  )
  return [header, ...batches.map((batch) => batch.join(''))].map((text) => frame(text))
}

function textsIn(content) {
  return [content].flat().flatMap((block) => {
    if (block?.type === 'tool-result') return textsIn(block.content)
    return block?.type === 'tool-call' ? [] : [block?.text ?? block]
  })
}

/** Every prompt, answer, reasoning, call and result, in any format, without ids and numbers. It uses none of the product's code. */
export function saidIn(rows) {
  return rows.flatMap(({ type, data }) => {
    if (type === 'tool/call') return [`call: ${data.arguments}`]
    if (!['user/message', 'assistant/message', 'tool/result'].includes(type)) return []
    return textsIn((data.message ?? data).content).map(
      (text) => `${type}: ${typeof text === 'string' ? text : JSON.stringify(text)}`,
    )
  })
}

/** Numbers the events again after some were put in or taken out, as their writer would have. */
export function renumbered([header, ...rows]) {
  const seqs = new Map()
  let next = 0
  const moved = structuredClone(rows).map((row) => {
    const key = 'seq0' in row ? 'seq0' : 'seq'
    const count = key === 'seq' ? 1 : (row.data.texts ?? row.data.args).length
    for (let index = 0; index < count; index++) seqs.set(row[key] + index, next + index)
    next += count
    return { ...row, [key]: next - count }
  })
  const to = (seq) => (Array.isArray(seq) ? seq.map(to) : (seqs.get(seq) ?? seq))
  for (const part of moved.flatMap((row) => [row, row.surfaceOp, row.data, row.data?.shadowedRange])) {
    const keys = [
      'sourceEventSeqs',
      'messageSeqs',
      'shadowedSeqs',
      'throughSeq',
      'startSeq',
      'endSeq',
      'headerSeq',
      'sourceEventSeq',
    ]
    for (const key of part?.end === undefined ? keys : ['start', 'end'])
      if (part?.[key] !== undefined) part[key] = to(part[key])
  }
  return [header.seedLength === undefined ? header : { ...header, seedLength: to(header.seedLength) }, ...moved]
}

function objectsIn(value) {
  if (typeof value !== 'object' || value === null) return []
  const inner = Object.entries(value).flatMap(([key, child]) => (key === 'tools' ? [] : objectsIn(child)))
  return Array.isArray(value) ? inner : [value, ...inner]
}

const PLACE = fc.noBias(fc.nat(1e6))
const PLUGIN_NAME = fc.constantFrom(
  'origin',
  'memoryIds',
  'summary',
  'form',
  'shop-memory',
  'constructor',
  'x/y',
  '记忆',
)

function at(rows, place, wanted = () => true) {
  const indexes = rows.flatMap((row, index) => (index > 0 && wanted(row) ? [index] : []))
  return indexes[place % indexes.length] ?? 1
}

/** What plugins and early builds leave in a log. None of these touches what was said. */
export const OUTDATING = fc.oneof(
  fc.tuple(PLACE, PLACE, PLUGIN_NAME).map(
    ([place, inner, name]) =>
      function member(rows) {
        const objects = objectsIn(rows[at(rows, place)]).filter((object) => !(name in object) || name === 'constructor')
        Object.assign(objects[inner % objects.length], { [name]: ['m-1'] })
        return rows
      },
  ),
  fc.tuple(PLACE, PLUGIN_NAME, fc.boolean()).map(
    ([place, name, isIgnorable]) =>
      function event(rows) {
        const row = {
          type: `plugin/${name}`,
          seq: -1,
          time: 1,
          data: { to: 'backup' },
          ...(isIgnorable && { ignorable: true }),
        }
        return renumbered(rows.toSpliced(at(rows, place), 0, row))
      },
  ),
  fc.tuple(PLACE, PLUGIN_NAME, fc.nat(3)).map(
    ([place, name, which]) =>
      function source(rows) {
        const { data } = rows[at(rows, place, (row) => row.type === 'user/message' || row.data.inserted?.length > 0)]
        const sources = [
          { kind: name },
          { kind: 'agent-instructions', form: 'instructions' },
          { kind: 'plugin', plugin: name, form: 'recall', summary: 'Two notes' },
          { kind: 'plugin', plugin: name, form: name },
        ]
        ;(data.inserted?.[0] ?? data).source = sources[which]
        return rows
      },
  ),
  fc.tuple(PLACE, fc.boolean()).map(
    ([place, isFirst]) =>
      function early(rows) {
        const index = at(rows, isFirst ? 0 : place, ({ type }) => /^(step|turn)\/start$/.test(type))
        const data = {
          id: `early-${place}-${rows.length}`,
          role: 'user',
          content: [{ type: 'text', text: 'Early.' }],
          source: { kind: 'user' },
        }
        return renumbered(
          rows.toSpliced(index, 0, { type: 'user/message', seq: -1, time: 1, data, surfaceOp: 'append' }),
        )
      },
  ),
  PLACE.map(
    (place) =>
      function noIds(rows) {
        const { turn, step } = rows[at(rows, place, ({ type }) => type === 'tool/call')].data
        const objects = rows.filter(({ data }) => data?.turn === turn && data?.step === step).flatMap(objectsIn)
        for (const object of objects) {
          for (const key of [
            'callId',
            'toolCallId',
            ...(String(object.type).startsWith('tool-call') || object.args ? ['id'] : []),
          ])
            if (key in object) object[key] = ''
        }
        return rows
      },
  ),
)

/** What a hand, a tool or a fault can do to a log's events. */
const EDITING = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.tuple(PLACE, PLACE, fc.constantFrom(...ODD_VALUES, 'Edited.', 0, 1, 2, 7)).map(
      ([place, inner, odd]) =>
        function value(rows) {
          const { id, cwd, version } = rows[0]
          const members = objectsIn(rows[place % 40 === 0 ? 0 : at(rows, place)]).flatMap((object) =>
            Object.keys(object).map((key) => [object, key]),
          )
          const [object, key] = members[inner % members.length]
          object[key] = odd
          // A header that names another place or format would stop DSH, and with it the test.
          Object.assign(rows[0], { id, cwd, version })
          return JSON.parse(JSON.stringify(rows))
        },
    ),
  },
  fc.tuple(PLACE, fc.integer({ min: 1, max: 9 })).map(
    ([place, count]) =>
      function lose(rows) {
        return rows.toSpliced(at(rows, place), count)
      },
  ),
  PLACE.map(
    (place) =>
      function remove(rows) {
        return renumbered(rows.toSpliced(at(rows, place), 1))
      },
  ),
  fc.tuple(PLACE, PLACE, fc.nat(1)).map(
    ([from, to, removed]) =>
      function move(rows) {
        const index = at(rows, from)
        const rest = rows.toSpliced(index, removed)
        return renumbered(rest.toSpliced(to % 2 ? at(rest, to) : index + 1, 0, rows[index]))
      },
  ),
  fc.tuple(PLACE, PLACE).map(
    ([from, to]) =>
      function repeat(rows) {
        return [...rows.slice(0, at(rows, to) + 1), ...rows.slice(at(rows, from))]
      },
  ),
  PLACE.map(
    (place) =>
      function end(rows) {
        return rows.slice(0, at(rows, place) + 1)
      },
  ),
)

/** A few changes of any kind. Only the last is an edit, after which the rows may be anything. */
export const CHANGES = fc.oneof(
  fc.array(OUTDATING, { minLength: 1, maxLength: 2 }),
  { weight: 4, arbitrary: EDITING.map((change) => [change]) },
  fc.tuple(OUTDATING, EDITING),
)

export function changed(rows, changes) {
  return changes.reduce((result, change) => change(result), structuredClone(rows))
}

/** The ways in which users' logs have been damaged. Each takes the rows of a sound log with a call in its first turn. */
export const DAMAGES = {
  'torn-tail': (rows) => Buffer.concat(framesOf(rows, 1)).subarray(0, -9),
  'zero-tail': (rows) => Buffer.concat([...framesOf(rows), Buffer.alloc(4096)]),
  'bad-checksum': (rows) => flipped(rows, -1),
  'bad-magic': (rows) => flipped(rows, 0),
  'bad-line': (rows) =>
    Buffer.concat(
      framesOf(
        rows.with(
          at(rows, 1, ({ type }) => type === 'step/start'),
          '{"type":"step/st',
        ),
      ),
    ),
  'no-header': (rows) => Buffer.concat(framesOf(rows).slice(1)),
  'one-frame': (rows) => frame(textOf(rows)),
  'plain-text': (rows) => Buffer.from(textOf(rows)),
  'unknown-event': (rows) =>
    Buffer.concat(framesOf(renumbered([...rows, { type: 'acme/note', seq: -1, time: 1, data: {} }]))),
  windows: (rows) => Buffer.from(`\uFEFF${textOf(rows).replaceAll('\n', '\r\n')}`),
  'two-writers': (rows) => {
    const from = rows.findIndex(({ type }) => type === 'tool/result')
    const again = rows.slice(from, rows.findIndex(({ type }) => type === 'turn/end') + 1)
    const other = JSON.parse(JSON.stringify(again).replaceAll('"text":"', '"text":"Second writer: '))
    return Buffer.concat(framesOf([...rows, ...other]))
  },
}

function textOf(rows) {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('')
}

function flipped(rows, index) {
  const frames = framesOf(rows)
  const middle = frames[frames.length >> 1]
  middle[(middle.length + index) % middle.length] ^= 0xff
  return Buffer.concat(frames)
}
