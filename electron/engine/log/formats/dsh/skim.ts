import { parseJson, type Json } from '../../../json.ts'
import { COUNT, gistOfTick, tickOf } from './gist.ts'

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
  const gist = isWhole ? undefined : gistOfTick(line)
  return gist && tickOf(gist[0], gist[1], gist[2])
}
