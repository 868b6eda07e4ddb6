import { toProblem, type Problem } from '#shared/errors.ts'
import type { Finding, FindingKind } from '#shared/findings.ts'
import { withEffect, worstFirst, type Effect, type HealthFinding } from '#shared/verdict.ts'
import { ByteFile } from '../log/bytes/byte-file.ts'
import { decodeFrames } from '../log/bytes/decode.ts'
import { frameEnd } from '../log/bytes/frames.ts'
import { loadZstd } from '../log/bytes/zstd.ts'
import { fields, integer, parseJson, type Json } from '../json.ts'
import { Log, type LogSource } from '../log/log.ts'
import { findingsOf } from '../log/model/findings.ts'

/** DSH is stricter than our reader. These are its rules, and the tests hold them against a real one. */

const BYTE_ORDER_MARK = Buffer.from('\uFEFF')
const LINE_FEED = 10
const TOLERATED: FindingKind[] = ['bad-utf8', 'long-line', 'misplaced-descriptor', 'missing-descriptor']
const OF_THE_OPENING: FindingKind[] = ['frame-bounds', 'not-compressed', 'no-header']

/** As it starts, DSH decodes the first frame of every `.zstd` log, and gives up unless that is one sound line. */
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

/** The first field of a header for which DSH would not take the file for a session. */
function badFieldOf({ version, id, createdAt, delegationDepth, origin, agentPreset = '' }: Json): string | undefined {
  const isSound = {
    id: typeof id === 'string',
    createdAt: (integer(createdAt) ?? -1) >= 0,
    delegationDepth: (integer(delegationDepth) ?? -1) >= 0,
    origin: origin === undefined || origin === 'subagent' || Number(version) >= 4,
    agentPreset: typeof agentPreset === 'string',
  }
  return Object.entries(isSound).find(([, holds]) => !holds)?.[0]
}

/** What our reader passes over in silence. Most of it is left by an editor or another tool. */
function slipsOf(log: Log): Finding[] {
  const { offsets } = log.reading.lines
  const blank: number[] = []
  for (let position = 0; position < log.lineCount; position++) {
    // No event is this short, so no other line need be read.
    if (offsets[position + 1]! - offsets[position]! < 16 && log.line(position) === '') blank.push(position)
  }
  const badField = log.session.header && !blank.includes(0) ? badFieldOf(fields(parseJson(log.line(0)))) : undefined
  const { unnumbered } = log.session.sequence
  const slips: (Finding | false)[] = [
    // In a file that is torn inside its header, the reader finds only the tear.
    !log.reading.recognised && { kind: 'no-header', times: 1 },
    startsWithMark(log) && { kind: 'byte-order-mark', times: 1 },
    blank.length > 0 && { kind: 'blank-line', times: blank.length, line: blank[0]! + 1 },
    badField !== undefined && { kind: 'bad-header', times: 1, type: badField },
    unnumbered !== undefined && { kind: 'bad-event', times: 1, line: unnumbered + 1 },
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

/** What is wrong with a log that has been read, and what DSH does about each thing. */
export function checkLog(log: Log): HealthFinding[] {
  const read = findingsOf(log.session).map(({ rowId: _rowId, ...finding }): Finding => finding)
  if (!log.format.allows.check) return read.map((finding) => withEffect(finding, 'other-agent'))
  const stops = stopsStart(log.file, log.reading.name)
  const effectOf = (finding: Finding): Effect => {
    if (stops && (OF_THE_OPENING.includes(finding.kind) || finding.frame === 1)) return 'stops'
    if (finding.kind === 'torn-tail' && log.session.header) return tailEffect(log, finding)
    // DSH reads a line that goes on in the next frame, but not one that the last frame leaves open.
    if (finding.kind === 'frame-bounds' && !log.reading.sealed) return 'loads'
    // DSH gains events all the time, and which ones the user's knows cannot be seen from here.
    if (finding.kind === 'unknown-event') return 'unknown'
    return TOLERATED.includes(finding.kind) ? 'loads' : 'refused'
  }
  const findings = [...read, ...slipsOf(log)].map((finding) => withEffect(finding, effectOf(finding)))
  if (stops && !findings.some(({ effect }) => effect === 'stops'))
    findings.push(withEffect({ kind: 'frame-bounds', times: 1 }, 'stops'))
  return findings.toSorted(worstFirst)
}

/** The finding for a file that our reader refuses. Past one of our own limits, nothing is known against it. */
export async function unreadable(path: string, problem: Problem): Promise<HealthFinding> {
  await loadZstd()
  let effect: Effect = 'stops'
  let file: ByteFile | undefined
  try {
    file = ByteFile.open(path)
    if (!stopsStart(file, path)) effect = problem.code === 'SESSION_LIMIT' ? 'loads' : 'refused'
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
    log = await Log.open({ path, entry }, { signal })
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
