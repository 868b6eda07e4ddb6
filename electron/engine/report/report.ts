import { FINDINGS, type FindingCode, type FindingFacts } from '#shared/findings.ts'
import { LIMITS } from '#shared/limits.ts'
import { findings as findingWords } from '#shared/locales/en/findings.ts'
import type { CallRow } from '#shared/rows.ts'
import { fill } from '#shared/text.ts'
import { MAX_WINDOW_BYTES } from '../log/bytes/zstd.ts'
import type { Log } from '../log/log.ts'
import { findingsOf } from '../log/model/findings.ts'
import { isFailedTool, isProcessFailure } from '../views/facts.ts'
import { activityOf, completionOf, countsOf } from './counts.ts'
import { redactText, VALUE_LIMITS } from './redact.ts'
import { callSample, endingError, errorSample, identifier, processSample } from './samples.ts'

export const CALL_LIMIT = { default: 20, max: 100 } as const
const OUTPUT_BYTES = 64 * 1024
const SAMPLES = 10
const FINDINGS_LISTED = 20

export interface ReportSource {
  path: string
  sha256: string
  bytes: number
  device: number
  inode: number
  modifiedMs: number
}

export interface ReportFinding extends FindingFacts {
  code: FindingCode
  times: number
  message: string
}

export type Report = ReturnType<typeof buildReport>

export function printReport(report: object): string {
  return `${JSON.stringify(report, null, 2)}\n`
}

export function buildReport(
  log: Log,
  source: ReportSource,
  limit: number,
  state: { whole: boolean; changed: boolean },
) {
  const { session, reading } = log
  const { rows, header } = session
  const allCalls = rows.filter((row) => row.kind === 'call')
  const counts = countsOf(session, allCalls)
  const activity = activityOf(session, allCalls)
  const endOf = ({ work, resultPosition }: CallRow): number => work?.endPosition ?? resultPosition!
  const byResult = (picked: CallRow[]): CallRow[] => picked.toSorted((a, b) => endOf(a) - endOf(b)).slice(-SAMPLES)
  const calls = allCalls.filter(({ origin }) => origin === 'model')
  const report = {
    kind: 'dsh-session',
    ok: true,
    complete: state.whole && !state.changed,
    source: {
      ...source,
      encoding: reading.encoding,
      version: header?.version ?? null,
      ...(log.format.transcripts && { agent: log.format.transcripts.agent }),
      sessionId: header?.id === undefined ? null : identifier(header.id),
    },
    counts,
    activity,
    completion: { ...completionOf(session), error: endingError(log) },
    calls: calls.slice(Math.max(0, calls.length - limit)).map((row) => callSample(log, row)),
    errors: byResult(allCalls.filter(isFailedTool)).map((row) => errorSample(log, row)),
    processFailures: byResult(allCalls.filter(isProcessFailure)).map((row) => processSample(log, row)),
    findings: reportFindings(log),
    warnings: warningsOf({ ...counts, ...activity }, state),
    omissions: { calls: 0, errors: 0, processFailures: 0, outputBound: false },
    limits: {
      compressedBytes: LIMITS.decodedBytes,
      frameBytes: LIMITS.decodedBytes,
      windowBytes: MAX_WINDOW_BYTES,
      frames: LIMITS.events,
      lines: LIMITS.events,
      ...LIMITS,
      calls: CALL_LIMIT.max,
      outputBytes: OUTPUT_BYTES,
      ...VALUE_LIMITS,
      selectedCalls: limit,
    },
    usage: {
      readBytes: source.bytes,
      decodedBytes: reading.lines.textBytes,
      frames: reading.frames,
      lines: log.lineCount,
      events: reading.events,
    },
  }

  // The oldest calls go first, then errors, then failed commands.
  for (;;) {
    report.omissions.calls = counts.toolCalls - report.calls.length
    report.omissions.errors = counts.failedTools - report.errors.length
    report.omissions.processFailures = counts.processFailures - report.processFailures.length
    const list = [report.calls, report.errors, report.processFailures].find(({ length }) => length > 0)
    if (!list || Buffer.byteLength(printReport(report)) <= OUTPUT_BYTES) return report
    list.shift()
    report.omissions.outputBound = true
  }
}

/** Each kind of finding is listed, however many there are of another. */
function reportFindings({ session }: Log): ReportFinding[] {
  const all = findingsOf(session)
  const listed = all.filter(
    ({ kind }, index) => index < FINDINGS_LISTED || all.findIndex((other) => other.kind === kind) === index,
  )
  return listed.map(({ kind, rowId: _rowId, ...facts }) => {
    if (facts.type !== undefined) facts.type = redactText(facts.type).text
    const { code } = FINDINGS[kind]
    const { title, explanation } = findingWords[kind]
    return { code, ...facts, message: `${title}. ${fill(explanation, facts)}` }
  })
}

function warningsOf(
  counts: ReturnType<typeof countsOf> & ReturnType<typeof activityOf>,
  { whole, changed }: { whole: boolean; changed: boolean },
): string[] {
  const warnings: [unknown, string][] = [
    [!whole, 'Part of the log is lost or unverified. The counts cover what could be read.'],
    [changed, 'The file changed while it was being read. The counts cover what was there at the start.'],
    [
      counts.callsWithoutResult,
      'Some calls have no result. They may still be running, or their host may have stopped.',
    ],
    [
      counts.unendedWork,
      'Some jobs or subagents have no logged end. They may still be running, or their host may have stopped.',
    ],
    [counts.unmatchedResults, 'Some results have no call in this log.'],
    [counts.ambiguousCalls, 'Some calls share their turn, step and id, or have more than one result.'],
    [counts.unsupportedEnvelopes, 'Some calls or results lack what identifies them, and were only counted.'],
  ]
  return warnings.filter(([applies]) => applies).map(([, warning]) => warning)
}
