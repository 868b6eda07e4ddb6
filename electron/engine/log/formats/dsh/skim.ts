import { parseJson, type Json } from '../../../json.ts'

/** JSON's numbers and strings, as strict as `JSON.parse` is. */
const COUNT = String.raw`(?:0|[1-9]\d{0,14})`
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

/**
 * Before format 2, over half of a log's lines say only when the model's stream reached some point: what they hold comes
 * again in the message. For such a line, spelled as DSH spells it, this checks every character but builds only what
 * `normalise` will look at, in a third of the time.
 */
function skimTick(line: string): Json | undefined {
  const match = line.length <= MAX_CHARS && TICK.exec(line)
  if (!match) return undefined
  const [, start, end, seq, time, blockType, delta] = match
  const type = start === '' ? 'step/start' : end === '' ? 'step/end' : 'assistant/chunk'
  const chunk = { type: blockType ? 'block-start' : delta === '' ? 'tool-call-delta' : undefined, blockType }
  return { type, seq: Number(seq), time: Number(time), data: { chunk } }
}

const HEADER = new RegExp(`^{"type":"request/header","seq":(${COUNT}),"time":(${COUNT}),"data":`)
const KEPT_HEADERS = 8
const MAX_HEADER_CHARS = 512 * 1024
const latestHeaders: { text: string; data: unknown }[] = []

/** A request's header holds every tool's definition, and comes again unchanged in one log after another. */
function skimHeader(line: string): Json | undefined {
  const match = line.length <= MAX_HEADER_CHARS && line.endsWith('}') && HEADER.exec(line)
  if (!match) return undefined
  const [opening, seq, time] = match
  const text = line.slice(opening.length, -1)
  let known = latestHeaders.find((header) => header.text === text)
  if (!known) latestHeaders.unshift((known = { text, data: parseJson(text) }))
  latestHeaders.splice(KEPT_HEADERS)
  if (known.data === undefined) return undefined
  return { type: 'request/header', seq: Number(seq), time: Number(time), data: known.data }
}

const TYPE_AT = '{"type":"'.length

export function skim(line: string, isWhole = false): Json | undefined {
  if (line[TYPE_AT] === 'r') return skimHeader(line)
  return isWhole ? undefined : skimTick(line)
}
