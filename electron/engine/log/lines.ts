import { isUtf8 } from 'node:buffer'
import { checkLimit } from '#shared/errors.ts'
import { LIMITS } from '#shared/limits.ts'

/** Where the lines of a text are, and the part of the last one that has come so far. */
export interface Lines {
  /** Where each whole line starts, and then where the next one will. A line's index is its *position*. */
  offsets: number[]
  carry: Buffer[]
  /** All the text so far, the carry included. */
  textBytes: number
  /** The positions of the lines that are past a limit. Their text is neither kept nor read again. */
  skipped: Set<number>
}

/** `isText` is false if the line had bytes that are not UTF-8. */
export type LineHandler = (line: string, position: number, isText: boolean) => void

const LINE_FEED = 0x0a

export function newLines(): Lines {
  return { offsets: [0], carry: [], textBytes: 0, skipped: new Set() }
}

export function lineCount(lines: Lines): number {
  return lines.offsets.length - 1
}

/** Takes the next piece of the text, which the caller may then reuse. `onTooLong` is told as soon as a line is. */
export function addText(lines: Lines, text: Buffer, handle: LineHandler, onTooLong: (bytes: number) => void): void {
  const base = lines.textBytes
  checkLimit('decodedBytes', (lines.textBytes += text.length))
  const isText = isUtf8(text)
  let start = 0
  for (let end = text.indexOf(LINE_FEED); end >= 0; end = text.indexOf(LINE_FEED, start)) {
    const isKept = fits(lines, base + end, onTooLong)
    const position = lines.offsets.push(base + end + 1) - 2
    if (isKept && isText && lines.carry.length === 0) handle(decodeLine(text, start, end), position, true)
    else if (isKept) emit(Buffer.concat([...lines.carry.splice(0), text.subarray(start, end)]), position, handle)
    start = end + 1
    if (start === text.length) return
  }
  if (fits(lines, lines.textBytes, onTooLong)) lines.carry.push(Buffer.from(text.subarray(start)))
}

/** Takes a line that is known to be whole and within the limit, and returns its position. */
export function addLine(lines: Lines, bytes: number): number {
  return lines.offsets.push((lines.textBytes += bytes)) - 2
}

function fits(lines: Lines, textOffset: number, onTooLong: (bytes: number) => void): boolean {
  const bytes = textOffset - lines.offsets.at(-1)!
  if (bytes <= LIMITS.lineBytes) return true
  if (!lines.skipped.has(lineCount(lines))) onTooLong(bytes)
  lines.skipped.add(lineCount(lines))
  lines.carry = []
  return false
}

/** Takes a last line that has no line feed. */
export function endText(lines: Lines, handle: LineHandler): void {
  emit(Buffer.concat(lines.carry.splice(0)), lines.offsets.push(lines.textBytes) - 2, handle)
}

function emit(bytes: Buffer, position: number, handle: LineHandler): void {
  handle(decodeLine(bytes), position, isUtf8(bytes))
}

export function decodeLine(bytes: Buffer, start?: number, end?: number): string {
  // Trimming also takes off a byte order mark and a carriage return.
  return bytes.toString(undefined, start, end).trim()
}
