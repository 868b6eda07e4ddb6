/**
 * Over half of a log is the model's stream, whose text comes again in the message. The fold wants only a few times of it:
 * its gist. Every character is still checked, and a line that is not spelled as DSH spells it has no gist.
 */
import { fields, isObject, parseJson, type Json } from '../../../json.ts'
import type { Gist } from '../format.ts'
import { readStream } from './stream.ts'

/** JSON's numbers and strings, as strict as `JSON.parse` is. */
export const COUNT = String.raw`(?:0|[1-9]\d{0,14})`
const UNESCAPED = String.raw`[^"\\\x00-\x1f]*`
const STRING = String.raw`"${UNESCAPED}(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})${UNESCAPED})*"`

const CALL = `"id":${STRING},"name":${STRING}`
const CHUNKS = [
  `"block-start","index":${COUNT},"blockType":"([a-z-]+)"`,
  `"tool-call-delta()","index":${COUNT},${CALL},"argumentsDelta":${STRING}`,
  `"block-end","index":${COUNT},"block":{"type":${STRING},(?:"text":${STRING}|${CALL},"arguments":${STRING})}`,
  `"finish","reason":{"kind":"(?:stop|tool-calls)"}`,
]
/** An empty group marks which alternative matched. */
const TICK = new RegExp(
  `^{"type":"(?:assistant/chunk|step/start()|step/end())","seq":(${COUNT}),"time":(${COUNT}),` +
    `"data":{"turn":${COUNT},"step":${COUNT}(?:,"chunk":{"type":(?:${CHUNKS.join('|')})})?}}$`,
)

/** Each escape in a string takes a place on the pattern's stack. */
const MAX_CHARS = 64 * 1024

/** The lines that say no more than when something happened. A gist starts with the index of one, or with `ANSWER`. */
const TICKS = [
  { type: 'step/start', data: {} },
  { type: 'step/end', data: {} },
  { type: 'assistant/chunk', data: {} },
  { type: 'assistant/chunk', data: { chunk: { type: 'block-start', blockType: 'reasoning' } } },
  { type: 'assistant/chunk', data: { chunk: { type: 'block-start', blockType: 'text' } } },
] as const
const [STEP_START, STEP_END, NO_TOKEN, THINKING, OUTPUT, ANSWER] = [0, 1, 2, 3, 4, 5]

export function gistOfTick(line: string): Gist | undefined {
  const match = line.length <= MAX_CHARS && TICK.exec(line)
  if (!match) return undefined
  const [, start, end, seq, time, blockType, delta] = match
  const token = blockType === 'reasoning' ? THINKING : blockType || delta === '' ? OUTPUT : NO_TOKEN
  return [start === '' ? STEP_START : end === '' ? STEP_END : token, Number(seq), Number(time), 0, 0]
}

export function tickOf(kind: number, seq: number, time: number): Json {
  const { type, data } = TICKS[kind]!
  return { type, seq, time, data }
}

const ANSWER_START = '{"type":"assistant/message",'
const STREAM_KEY = ',"stream":'
const ANSWER_END = '},"surfaceOp":"append"}'
/** Stands for the stream in what is parsed. No log can know it, so where it turns up is where the stream was. */
const HOLE = Math.ceil(Math.random() * 2 ** 31)
const AFTER_CUT = STREAM_KEY + HOLE + ANSWER_END

/** From format 2 on, the stream is the end of its answer's line. */
function gistOfAnswer(line: string): Gist | undefined {
  const cut = line.startsWith(ANSWER_START) && line.endsWith(ANSWER_END) ? line.indexOf(STREAM_KEY) : -1
  const entries = cut < 0 ? undefined : parseJson(line.slice(cut + STREAM_KEY.length, -ANSWER_END.length))
  if (entries === undefined) return undefined
  const { firstTokenAt = 0, firstOutputAt = 0, lastAt = 0 } = readStream(entries, { keepText: false })
  return [ANSWER, cut, firstTokenAt, firstOutputAt, lastAt]
}

export function gistOf(line: string): Gist | undefined {
  return gistOfTick(line) ?? gistOfAnswer(line)
}

export function fromGist(gists: ArrayLike<number>, at: number, text: Buffer, start: number): Json | undefined {
  if (gists[at] !== ANSWER) return tickOf(gists[at]!, gists[at + 1]!, gists[at + 2]!)
  const stream = [THINKING, OUTPUT, NO_TOKEN].map((kind, index) => ({
    type: 'chunk',
    time: gists[at + 2 + index],
    ...TICKS[kind]!.data,
  }))
  const record = fields(parseJson(text.toString(undefined, start, start + gists[at + 1]!) + AFTER_CUT))
  const data = fields(record.data)
  // The stream's count of tokens stands in for one that the message lacks.
  if (record.type !== 'assistant/message' || data.stream !== HOLE || !isObject(data.usage)) return undefined
  Object.assign(data, { stream })
  return record
}
