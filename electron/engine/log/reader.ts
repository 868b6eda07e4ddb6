import { AppError, checkLimit, fail } from '#shared/errors.ts'
import type { FindingFacts, FindingKind } from '#shared/findings.ts'
import type { ByteFile } from './bytes/byte-file.ts'
import { decodeFrames, type Boundary, type Damage } from './bytes/decode.ts'
import { SEEK_INTERVAL_BYTES, type SeekPoint } from './bytes/zstd-text.ts'
import type { Header, LogEvent } from './events/event.ts'
import { fields, isObject, parseJson } from '../json.ts'
import type { Format } from './formats/format.ts'
import { formatOf, FORMATS } from './formats/formats.ts'
import { addLine, addText, decodeLine, endText, lineCount, newLines, type LineHandler, type Lines } from './lines.ts'
import { addFinding } from './model/findings.ts'
import { cutAfterOlder, foldRecord } from './model/fold.ts'
import { newSession } from './model/new-session.ts'
import type { Session } from './model/session.ts'
import type { Stretch } from './outline.ts'
import { NUMBERS_PER_LINE, type Gists, type ReadAhead } from './read-ahead.ts'

/** How far a file has been read, and what was in it. Plain data, so that reading can go on in another process. */
export interface Reading {
  name: string
  encoding: 'jsonl' | 'jsonl.zstd'
  /** Whether a line that is past a limit ends the reading, instead of being skipped. */
  strict: boolean
  byteOffset: number
  frames: number
  /** Lines that hold something, with a packed row counted as all its events. */
  events: number
  lines: Lines
  seekPoints: SeekPoint[]
  /** A header or an event has shown that this is a log. */
  recognised: boolean
  looksLikeJson: boolean | undefined
  /** The file's unfinished end has been taken for what it is, so more bytes mean reading it all again. */
  sealed: boolean
  /** What the format keeps from one record to the next. */
  memory: object
  session: Session
  /** The conversation's layout, as far as `outlineOf` has been asked for it. */
  outline: Stretch[]
  /** What an observer has made of the records so far. */
  observed?: unknown
  /** The one member that is not data. A snapshot leaves it out. */
  observer?: Observer
}

/** Sees each line that holds something as it is parsed, and so saves a second reading. Its state is plain data. */
export interface Observer<State = unknown> {
  start(): State
  see(state: State, record: unknown, position: number): void
}

export interface Manner {
  /** Whether nobody is writing the file. */
  settled: boolean
  ahead?: ReadAhead
  /** Sees each piece of text that is decoded, and where it starts. */
  onText?: (text: Buffer, textOffset: number) => void
}

/** A file whose first lines hold nothing of a log is refused without reading the rest. */
const LINES_TO_RECOGNISE = 50
const PAUSE_BYTES = 64 * 1024
const UNVERIFIED_RANGES = 1000

export function newReading(name: string, encoding: Reading['encoding'], strict = false): Reading {
  return {
    name,
    encoding,
    strict,
    byteOffset: 0,
    frames: 0,
    events: 0,
    lines: newLines(),
    seekPoints: [{ byteOffset: 0, textOffset: 0 }],
    recognised: false,
    looksLikeJson: undefined,
    sealed: false,
    memory: {},
    session: newSession(),
    outline: [],
  }
}

/**
 * Reads the rest of the file, pausing now and then for the caller's other work. An unfinished end is left for next
 * time unless the file is settled.
 */
export function* readOn(reading: Reading, file: ByteFile, manner: Manner): Generator<void> {
  if (reading.sealed) return
  yield* reading.encoding === 'jsonl' ? readPlain(reading, file) : readFrames(reading, file, manner)
  const hasEnded = manner.settled || endsInWholeLine(reading, file)
  if (hasEnded && reading.lines.carry.length > 0) readLastLine(reading)
  if (reading.lines.carry.length === 0) cutAfterOlder(reading.session)
  if (!hasEnded) return
  if (!reading.recognised && (reading.lines.textBytes > 0 || !reading.sealed)) refuse(reading)
}

/** Reads a piece of a plain log that may start and end anywhere, even inside a line. */
export function readPiece(text: Buffer, format: Format): Reading {
  const reading = newReading('', 'jsonl')
  const unknown = { id: undefined, createdAt: undefined, cwd: undefined, parentId: undefined, origin: undefined }
  reading.session.header = { format: format.name, version: 0, inherited: 0, ...unknown }
  reading.recognised = true
  addPlain(reading, text)
  if (reading.lines.carry.length > 0) readLastLine(reading)
  return reading
}

/** A plain log that somebody saved without its last line feed need not wait: half a line never parses. */
function endsInWholeLine({ lines, byteOffset }: Reading, file: ByteFile): boolean {
  if (byteOffset !== file.size || lines.carry.length === 0) return false
  return withinLimits(
    () => isObject(parseJson(decodeLine(Buffer.concat(lines.carry)))),
    () => false,
  )
}

function* readPlain(reading: Reading, file: ByteFile): Generator<void> {
  for (const chunk of file.chunks(reading.byteOffset)) {
    addPlain(reading, chunk)
    yield
  }
}

function addPlain(reading: Reading, text: Buffer): void {
  const handle: LineHandler = (line, position, isText) => readLine(reading, line, position, isText)
  addText(reading.lines, text, handle, (bytes) => skipLongLine(reading, bytes))
  reading.byteOffset += text.length
}

function* readFrames(reading: Reading, file: ByteFile, { settled, ahead, onText }: Manner): Generator<void> {
  const { lines, session } = reading
  let damage: Damage | undefined
  let frameStart = lineCount(lines)
  let pausedAt = lines.textBytes
  const handle: LineHandler = (line, position, isText) => {
    if (damage) session.sequence.afterDamage = true
    readLine(reading, line, position, isText, damage !== undefined)
  }
  const onTooLong = (bytes: number): void => skipLongLine(reading, bytes)

  for (const piece of decodeFrames(file, reading.byteOffset, settled, ahead)) {
    if (Buffer.isBuffer(piece)) {
      onText?.(piece, lines.textBytes)
      const gists = ahead?.gistsOf(piece)
      if (gists && takesGists(reading)) addGisted(reading, piece, gists)
      else addText(lines, piece, handle, onTooLong)
    } else if (piece.kind !== 'boundary') {
      if (piece.kind !== 'bad-magic') damage = piece
      if (piece.kind !== 'torn-tail') reportDamage(reading, piece)
    } else {
      if (damage?.kind === 'torn-tail') reportDamage(reading, damage)
      if (damage) markUnverified(session, frameStart, lineCount(lines))
      else checkFraming(reading)
      reading.sealed = damage !== undefined && piece.byteOffset === file.size
      passBoundary(reading, piece)
      frameStart = lineCount(lines)
      damage = undefined
    }
    if (lines.textBytes - pausedAt < PAUSE_BYTES && reading.frames % 1024 !== 0) continue
    pausedAt = lines.textBytes
    yield
  }
}

/** An observer wants whole records, and a line that began in an earlier frame is not the one that has the gist. */
function takesGists({ observer, lines, session }: Reading): boolean {
  return (
    !observer &&
    lines.textBytes === lines.offsets.at(-1) &&
    session.header !== undefined &&
    'fromGist' in formatOf(session)
  )
}

function addGisted(reading: Reading, text: Buffer, gists: Gists): void {
  const format = formatOf(reading.session)
  checkLimit('decodedBytes', reading.lines.textBytes + text.length)
  for (let at = 0, start = 0; at < gists.length; start = (gists[at]! | 0) + 1, at += NUMBERS_PER_LINE) {
    const end = gists[at]! | 0
    const position = addLine(reading.lines, end + 1 - start)
    const record = gists[at + 1]! < 0 ? undefined : format.fromGist!(gists, at + 1, text, start)
    if (record) foldEvents(reading, position, format.readEvents(record))
    else readLine(reading, decodeLine(text, start, end), position, true)
  }
}

function foldEvents(reading: Reading, position: number, events: LogEvent[]): void {
  checkLimit('events', Math.max(position, (reading.events += events[0]!.count)))
  foldRecord(reading.session, position, events)
}

function passBoundary(reading: Reading, { frames, byteOffset }: Boundary): void {
  const { seekPoints, lines } = reading
  checkLimit('events', (reading.frames += frames))
  reading.byteOffset = byteOffset
  if (lines.textBytes - seekPoints.at(-1)!.textOffset >= SEEK_INTERVAL_BYTES) {
    seekPoints.push({ byteOffset, textOffset: lines.textBytes })
  }
}

function report(
  { session, lines }: Reading,
  kind: FindingKind,
  facts?: FindingFacts,
  position = lineCount(lines),
): void {
  const at = { position, seq: session.sequence.next ?? 0, time: session.activity.stretches.at(-1)?.end }
  addFinding(session, at, kind, facts)
}

function reportDamage(reading: Reading, { kind, bytes }: Damage): void {
  report(reading, kind, { frame: reading.frames + 1, bytes })
  if (kind !== 'bad-magic') reading.session.sequence.afterDamage = true
}

function markUnverified({ unverified }: Session, from: number, to: number): void {
  if (to === from) return
  // A frame is marked after the lines in it.
  while ((unverified.at(-1)?.from ?? -1) >= from) unverified.pop()
  const last = unverified.at(-1)
  if (last && (last.to >= from || unverified.length >= UNVERIFIED_RANGES)) last.to = to
  else unverified.push({ from, to })
}

function checkFraming(reading: Reading): void {
  const { lines, session } = reading
  const headerHasCompany = reading.frames === 0 && session.header !== undefined && lineCount(lines) > 1
  const isWrong = headerHasCompany || (lines.carry.length > 0 && reading.recognised)
  // Only DSH needs its frames so. Codex compresses an old transcript as one.
  if (isWrong && formatOf(session).allows.check && !session.findings.latest.has('frame-bounds'))
    report(reading, 'frame-bounds')
}

/** A last line without its line feed is whole if it parses. An editor saves files that way. */
function readLastLine(reading: Reading): void {
  const bytes = reading.lines.textBytes - reading.lines.offsets.at(-1)!
  reading.sealed = true
  endText(reading.lines, (line, position, isText) => {
    const isWhole = (): boolean =>
      withinLimits(
        () => parseJson(line) !== undefined,
        () => true,
      )
    if (line === '' || !reading.recognised || isWhole()) readLine(reading, line, position, isText)
    else report(reading, 'torn-tail', { bytes, line: position + 1 }, position)
  })
}

function hasTooManyValues(error: unknown): boolean {
  return error instanceof AppError && error.problem.bound === 'lineValues'
}

/** Calls `otherwise` if a line, or the JSON in one of its strings, has too many values to be parsed. */
function withinLimits<T>(parse: () => T, otherwise: () => T): T {
  try {
    return parse()
  } catch (error) {
    if (hasTooManyValues(error)) return otherwise()
    throw error
  }
}

/** A file that has not shown itself to be a log has nothing else to give. */
function maySkip({ strict, recognised }: Reading): boolean {
  return recognised && !strict
}

function skipLongLine(reading: Reading, bytes: number): void {
  if (!maySkip(reading)) checkLimit('lineBytes', bytes)
  skipLine(reading, lineCount(reading.lines))
}

function skipLine(reading: Reading, position: number): void {
  reading.lines.skipped.add(position)
  report(reading, 'long-line', { line: position + 1 }, position)
  reading.session.sequence.afterDamage = true
}

function readLine(reading: Reading, line: string, position: number, isText: boolean, inDamage = false): void {
  // This runs for every line, so it makes no closures for `withinLimits`.
  try {
    foldLine(reading, line, position, isText, inDamage)
  } catch (error) {
    if (!hasTooManyValues(error) || !maySkip(reading)) throw error
    skipLine(reading, position)
  }
}

function foldLine(reading: Reading, line: string, position: number, isText: boolean, inDamage: boolean): void {
  const { session } = reading
  checkLimit('events', position)
  if (line === '') return
  const format = formatOf(session)
  const record = format.skim?.(line, reading.observer !== undefined) ?? parseJson(line)
  reading.observer?.see(reading.observed, record, position)
  const events = format.readEvents(record)
  const event = events[0]
  checkLimit('events', (reading.events += event?.count ?? 1))
  if (!reading.recognised) {
    const header = FORMATS.map((other) => other.readHeader(record)).find(Boolean)
    if (header) return takeHeader(reading, header, record, position)
    reading.looksLikeJson ??= /^[{[]/.test(line)
    reading.recognised = event !== undefined && event.body.kind !== 'unknown'
    if (reading.recognised) report(reading, 'no-header', {}, position)
    else if (reading.events >= LINES_TO_RECOGNISE) refuse(reading)
  }
  if (!isText) markUnverified(session, position, position + 1)
  if ((!isText || !event) && !inDamage)
    report(reading, isText ? 'bad-json' : 'bad-utf8', { line: position + 1 }, position)
  foldRecord(session, position, format.inContext && event ? inContext(reading, record, events) : events)
  if (!event) session.sequence.afterDamage = true
}

function inContext({ session, memory }: Reading, record: unknown, events: LogEvent[]): LogEvent[] {
  return formatOf(session).inContext!(fields(record), events, session.header!, memory)
}

function takeHeader(reading: Reading, header: Header, record: unknown, position: number): void {
  const { name, encoding, session } = reading
  reading.recognised = true
  session.header = header
  const format = formatOf(session)
  const findings = format.headerFindings?.(header, name, encoding === 'jsonl.zstd') ?? []
  for (const [kind, facts] of findings) report(reading, kind, facts, position)
  if (format.inContext) foldRecord(session, position, inContext(reading, record, format.readEvents(record)))
}

function refuse({ name, events, looksLikeJson }: Reading): never {
  fail(events === 0 ? 'empty-file' : looksLikeJson ? 'other-json' : 'not-a-log', { name })
}
