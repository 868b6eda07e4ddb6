import { basename } from 'node:path'
import { toProblem, type Problem } from '#shared/errors.ts'
import { FINDINGS, type Finding, type FindingKind } from '#shared/findings.ts'
import { isRefused, withEffect, worstFirst, type Effect, type HealthFinding } from '#shared/verdict.ts'
import { ByteFile } from '../log/bytes/byte-file.ts'
import { decodeFrames } from '../log/bytes/decode.ts'
import { frameEnd } from '../log/bytes/frames.ts'
import { loadZstd } from '../log/bytes/zstd.ts'
import { fields, parseJson } from '../json.ts'
import { generationOf } from '../log/formats/dsh/file-names.ts'
import { Log, type LogSource, type OpenOptions } from '../log/log.ts'
import { findingsOf } from '../log/model/findings.ts'
import { descriptorOf, lineageFindings } from '../log/model/lineage.ts'
import { findingsIn, inspect, newInspection, type Inspection } from './rules/inspection.ts'

/** DSH is stricter than our reader. These are its rules for a file, `rules/` has those for its events, and the tests hold them against a real one. */

const BYTE_ORDER_MARK = Buffer.from('\uFEFF')
const LINE_FEED = 10
const TOLERATED: FindingKind[] = ['bad-utf8', 'long-line']
const OF_A_SUBAGENT: FindingKind[] = ['misplaced-descriptor', 'missing-descriptor']
const OF_THE_OPENING: FindingKind[] = ['frame-bounds', 'not-compressed', 'no-header']

/** As it starts, DSH 0.1.0 decodes the first frame of every `.zstd` log, and gives up unless that is one sound line. */
function stopsStart(file: ByteFile, name: string): boolean {
  if (!name.endsWith('.zstd')) return false
  const end = frameEnd(file, 0)
  if (typeof end !== 'number') return end === 'invalid'
  let hasEnded = false
  for (const piece of decodeFrames(file, 0, true)) {
    if (!Buffer.isBuffer(piece)) return piece.kind !== 'boundary' || !hasEnded
    if (piece.length === 0) continue
    const at = piece.indexOf(LINE_FEED)
    if (hasEnded || (at >= 0 && at < piece.length - 1)) return true
    hasEnded = at >= 0
  }
  return true
}

function startsWithMark({ file, reading }: Log): boolean {
  if (reading.encoding === 'jsonl') return file.read(0, 3).equals(BYTE_ORDER_MARK)
  for (const piece of decodeFrames(file, 0, true))
    return Buffer.isBuffer(piece) && piece.subarray(0, 3).equals(BYTE_ORDER_MARK)
  return false
}

/** What our reader passes over in silence. Most of it is left by an editor or another tool. */
function slipsOf(log: Log): Finding[] {
  const { offsets } = log.reading.lines
  const blank: number[] = []
  for (let position = 0; position < log.lineCount; position++) {
    // No event is this short, so no other line need be read.
    if (offsets[position + 1]! - offsets[position]! < 16 && log.line(position) === '') blank.push(position)
  }
  const { session } = log
  const lacksDescriptor =
    session.header?.origin === 'subagent' && !descriptorOf(session) && lineageFindings(session).length === 0
  const slips: (Finding | false)[] = [
    // In a file that is torn inside its header, the reader finds only the tear.
    !log.reading.recognised && { kind: 'no-header', times: 1 },
    // The reader waits for the descriptor of a subagent that has yet to begin. DSH does not.
    lacksDescriptor && { kind: 'missing-descriptor', times: 1 },
    startsWithMark(log) && { kind: 'byte-order-mark', times: 1 },
    blank.length > 0 && { kind: 'blank-line', times: blank.length, line: blank[0]! + 1 },
  ]
  return slips.filter((slip) => slip !== false)
}

/** DSH mends a last line or frame that is cut short. It refuses zeros, and half a line in a whole frame. */
function tailEffect({ file, reading }: Log, { bytes = 0, line }: Finding): Effect {
  if (reading.encoding === 'jsonl') return 'loads'
  return line === undefined &&
    frameEnd(file, file.size - bytes) === 'torn' &&
    (bytes < 4 || file.read(file.size - bytes, 1)[0] !== 0)
    ? 'loads'
    : 'refused'
}

/** Opens a log so that each record is held to DSH's rules as it is read. A snapshot must be of a log that was opened so. */
export function openToCheck(source: LogSource, options: OpenOptions = {}): Promise<Log> {
  return Log.open(source, { ...options, observer: { start: newInspection, see: inspect } })
}

/** A first frame that keeps DSH 0.1.0 from starting costs later releases only its session. 0.1.0 sees no other format than 0. */
function openingEffects(name: string): HealthFinding['effects'] {
  return { old: (generationOf(name) ?? 0) === 0 ? 'stops' : 'refused', current: 'refused' }
}

/** A log that was opened for something else is gone through a second time. */
function inspectionOf(log: Log): Inspection {
  if (log.reading.observed) return log.reading.observed as Inspection
  const inspection = newInspection()
  for (let position = 0; position < log.lineCount; position++) {
    const line = log.line(position)
    if (line !== '') inspect(inspection, parseJson(line), position)
  }
  return inspection
}

/** What is wrong with a log that has been read, and what each DSH does about each thing. */
export function checkLog(log: Log): HealthFinding[] {
  const read = findingsOf(log.session).map(({ rowId: _rowId, ...finding }): Finding => finding)
  if (!log.format.allows.check) return read.map((finding) => withEffect(finding, 'other-agent'))
  const { name, sealed } = log.reading
  const inspection = inspectionOf(log)
  const stops = stopsStart(log.file, name)
  const effectOf = (finding: Finding): Effect | HealthFinding['effects'] => {
    if (stops && (OF_THE_OPENING.includes(finding.kind) || finding.frame === 1)) return openingEffects(name)
    if (finding.kind === 'torn-tail' && log.session.header) return tailEffect(log, finding)
    // DSH reads a line that goes on in the next frame, but not one that the last frame leaves open.
    if (finding.kind === 'frame-bounds' && !sealed) return 'loads'
    if (finding.kind === 'version-mismatch') return { old: 'refused', current: 'stops' }
    // 0.1.0 shows such a subagent, and only cannot resume it.
    if (OF_A_SUBAGENT.includes(finding.kind)) return { old: 'loads', current: 'refused' }
    return TOLERATED.includes(finding.kind) ? 'loads' : 'refused'
  }
  // Which events DSH knows is for its rules to say, and not for our reader.
  const ofFile = [...read, ...slipsOf(log)]
    .filter(({ kind }) => kind !== 'unknown-event')
    .map((finding) => withEffect(finding, effectOf(finding)))
  if (stops && !ofFile.some(({ effects }) => effects.old === openingEffects(name).old))
    ofFile.push(withEffect({ kind: 'frame-bounds', times: 1 }, openingEffects(name)))
  // Our reader makes nothing of an event without a number, and takes a line with bad bytes for one that DSH can parse.
  const { brokenAt } = inspection
  const isExplained = ofFile.some(
    (finding) => finding.kind === 'long-line' || (isRefused(finding) && FINDINGS[finding.kind].level === 'damage'),
  )
  if (brokenAt !== undefined && !isExplained)
    ofFile.push(withEffect({ kind: 'bad-event', times: 1, line: brokenAt + 1 }, 'refused'))
  return [...ofFile, ...findingsIn(inspection, (position) => fields(parseJson(log.line(position))))].toSorted(
    worstFirst,
  )
}

/** The finding for a file that our reader refuses. Past one of our own limits, nothing is known against it. */
export async function unreadable(path: string, problem: Problem): Promise<HealthFinding> {
  await loadZstd()
  let effect: Effect | HealthFinding['effects'] = 'stops'
  let file: ByteFile | undefined
  try {
    file = ByteFile.open(path)
    if (stopsStart(file, path)) effect = openingEffects(basename(path))
    else effect = problem.code === 'SESSION_LIMIT' ? 'loads' : 'refused'
  } catch {
    // DSH cannot open it either, and gives up.
  } finally {
    file?.close()
  }
  return withEffect({ kind: 'unreadable', times: 1, problem }, effect)
}

/** Reads a file, or one log of a ZIP, to its end, as one that nobody is writing. A path that leads to no file is an error. */
export async function checkSource(
  { path, entry }: LogSource,
  signal?: AbortSignal,
): Promise<{ findings: HealthFinding[]; isTranscript?: boolean }> {
  ByteFile.open(path).close()
  let log: Log | undefined
  try {
    log = await openToCheck({ path, entry }, { signal })
    await log.read({ signal, settled: true })
    return { findings: checkLog(log), isTranscript: !log.format.allows.check }
  } catch (error) {
    if (signal?.aborted) throw error
    return { findings: [await unreadable(path, toProblem(error))] }
  } finally {
    log?.close()
  }
}

export async function checkFile(path: string, signal?: AbortSignal): Promise<HealthFinding[]> {
  return (await checkSource({ path }, signal)).findings
}
