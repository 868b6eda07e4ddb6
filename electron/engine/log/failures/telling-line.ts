import { withoutEscapes } from '#shared/text.ts'
import { isMarker } from './shell.ts'

const SCANNED_CHARS = 16 * 1024
const LINE_CHARS = 300

/** From the most telling kind of line to the least. */
const SIGNS = [
  /^\[sandbox: file access denied/,
  /^(?:E\s+|Uncaught |Caused by: |Exception in thread "[^"]*" )?[\w.$]*(?:Error|Exception)(?: ?\[\w+\])?: \S/,
  /^E {2,}\S|^assertion .*failed|^panic: |(?:^|[\s:])(?:fatal|error)(?: TS\d+|\[E\d+\]| [A-Z]+\d+)?: \S/i,
  /not found|no such file|permission denied|is not recognized|segmentation fault|cannot |could not |refused/i,
  /^(?:--- )?FAIL|^not ok\b|^[✖✗×] |panicked at|^npm (?:ERR!|error) /,
  /\b(?:error|failed|failure|fatal|exception|invalid)\b|错误|失败|异常/i,
]

/** Lines that mention errors without reporting one: stack frames, passes, and tallies of zero. */
const NOISE = /^at |^File "|^[\^~\-=\s|]+$|^[✔✓] |^ok \d|\b0 (?:errors?|fail\w*)\b|\bfail 0\b|^Node\.js v\d/

/** The line of a failed call's output that says what went wrong, not the preamble above it. */
export function tellingLine(output: string): string | undefined {
  const scanned =
    output.length > 2 * SCANNED_CHARS ? `${output.slice(0, SCANNED_CHARS)}\n${output.slice(-SCANNED_CHARS)}` : output
  const all = withoutEscapes(scanned)
    .split(/[\r\n]+/)
    .map((line) => line.trim().slice(0, LINE_CHARS))
  const worthShowing = (line: string): boolean => line !== '' && !isMarker(line) && !NOISE.test(line)
  const lines = all.filter(worthShowing)
  // Python prints the exception that ended the program last. Most other tools put the first cause first.
  const ordered = scanned.includes('Traceback (most recent call last)') ? lines.toReversed() : lines
  for (const sign of SIGNS) {
    const line = ordered.find((candidate) => sign.test(candidate))
    if (line) return withFigures(line, lines.slice(lines.indexOf(line) + 1))
  }
  return lines.at(-1)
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
