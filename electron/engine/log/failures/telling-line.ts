import { withoutEscapes } from '#shared/text.ts'
import { isMarker } from '../formats/formats.ts'

/** From each end. DSH cuts an output well before this, so nearly all are read whole. */
const SCANNED_CHARS = 64 * 1024
const LINE_CHARS = 300

/** From the most telling kind of line to the least. Between these and the weaker signs comes the head of a stack trace. */
const SIGNS = [
  /^\[sandbox: file access denied/,
  /^(?:E\s+|Uncaught |Caused by: |Exception in thread "[^"]*" )?[\w.$]*(?:Error|Exception)(?: ?\[\w+\])?: \S/,
  /^E {2,}\S|^assertion .*failed|^panic: |(?:^|[\s:])(?:fatal|error)(?: TS\d+|\[E\d+\]| [A-Z]+\d+)?: \S/i,
]
const WEAKER_SIGNS = [
  /not found|no such file|permission denied|is not recognized|segmentation fault|cannot |could not |refused/i,
  /^(?:--- )?FAIL|^not ok\b|^[✖✗×] |panicked at|^npm (?:ERR!|error) /,
  /\b(?:error|failed|failure|fatal|exception|invalid)\b|错误|失败|异常/i,
  /[a-z](?:Error|Exception)\b/,
]

/** Lines that mention errors without reporting one: stack frames, and tallies of zero. */
const NOISE = /^at |^\.\.\. \d+ more$|^File "|^[\^~\-=\s|]+$|\b0 (?:errors?|fail\w*)\b|\bfail 0\b|^Node\.js v\d/
/** What went well never says what went wrong. */
const PASS = /^[✔✓√] |^\[?\s*(?:ok|OK|PASS(?:ED)?)(?:$|[\s\]:])|^--- PASS|\.\.\. ok$|\sPASSED(?:\s+\[\s*\d+%\])?$/
/** As Java, .NET and JavaScript print one. */
const FRAME = /^at \S.*(?:\)|:(?:line )?\d+)$/

/** The line of a failed call's output that says what went wrong, not the preamble above it. */
export function tellingLine(output: string): string | undefined {
  const scanned =
    output.length > 2 * SCANNED_CHARS ? `${output.slice(0, SCANNED_CHARS)}\n${output.slice(-SCANNED_CHARS)}` : output
  const all = withoutEscapes(scanned)
    .split(/[\r\n]+/)
    .map((line) => line.trim().slice(0, LINE_CHARS))
  const worthShowing = (line: string): boolean =>
    line !== '' && !isMarker(line) && !NOISE.test(line) && !PASS.test(line)
  const lines = all.filter(worthShowing)
  // Python prints the exception that ended the program last. Most other tools put the first cause first.
  const ordered = scanned.includes('Traceback (most recent call last)') ? lines.toReversed() : lines
  const showing = (signs: RegExp[]): string | undefined =>
    signs
      .values()
      .map((sign) => ordered.find((line) => sign.test(line)))
      .find(Boolean)
  const line =
    showing(SIGNS) ??
    all.find((above, index) => FRAME.test(all[index + 1] ?? '') && worthShowing(above)) ??
    showing(WEAKER_SIGNS)
  return line === undefined ? lines.at(-1) : withFigures(line, lines.slice(lines.indexOf(line) + 1))
}

const FIGURES = /^(?:Expected|Received|Actual|left|right)\b.*:|\b(?:got|want|expected)\b| [!=]==? /i

/** Test runners put what differed under a heading that says only that something did. */
function withFigures(line: string, after: string[]): string {
  if (!/:$|^(?:--- )?FAIL|^not ok\b/.test(line)) return line
  const figures = after
    .slice(0, 8)
    .filter((other) => FIGURES.test(other))
    .slice(0, 2)
  const added = figures.length > 0 ? figures : line.endsWith(':') ? after.slice(0, 1) : []
  return [line, ...added].join(' ').slice(0, LINE_CHARS)
}
