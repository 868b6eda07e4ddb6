import { isAscii, isUtf8 } from 'node:buffer'
import { checkLimit } from '#shared/errors.ts'

/** Where the lines of a text are, and the part of the last one that has come so far. */
export interface Lines {
  /** Where each whole line starts, and then where the next one will. A line's index is its *position*. */
  offsets: number[]
  carry: Buffer[]
  /** All the text so far, the carry included. */
  textBytes: number
}

/** `isText` is false if the line had bytes that are not UTF-8. */
export type LineHandler = (line: string, position: number, isText: boolean) => void

export function newLines(): Lines {
  return { offsets: [0], carry: [], textBytes: 0 }
}

export function lineCount(lines: Lines): number {
  return lines.offsets.length - 1
}

/** Takes the next piece of the text, which the caller may then reuse. */
export function addText(lines: Lines, text: Buffer, handle: LineHandler): void {
  const base = lines.textBytes
  checkLimit('decodedBytes', (lines.textBytes += text.length))
  // Read as Latin-1, each byte is one character, and a line of ASCII needs no decoding of its own.
  const chars = text.toString('latin1')
  const isPlain = isAscii(text)
  let start = 0
  for (let end = chars.indexOf('\n'); end >= 0; end = chars.indexOf('\n', start)) {
    checkLimit('lineBytes', base + end - lines.offsets.at(-1)!)
    const position = lines.offsets.push(base + end + 1) - 2
    if (lines.carry.length > 0) emit(Buffer.concat([...lines.carry.splice(0), text.subarray(0, end)]), position, handle)
    else if (isPlain) handle(chars.slice(start, end).trim(), position, true)
    else emit(text.subarray(start, end), position, handle)
    start = end + 1
    if (start === text.length) return
  }
  checkLimit('lineBytes', lines.textBytes - lines.offsets.at(-1)!)
  lines.carry.push(Buffer.from(text.subarray(start)))
}

/** Takes a last line that has no line feed. */
export function endText(lines: Lines, handle: LineHandler): void {
  emit(Buffer.concat(lines.carry.splice(0)), lines.offsets.push(lines.textBytes) - 2, handle)
}

function emit(bytes: Buffer, position: number, handle: LineHandler): void {
  handle(decodeLine(bytes), position, isUtf8(bytes))
}

export function decodeLine(bytes: Buffer): string {
  // Trimming also takes off a byte order mark and a carriage return.
  return bytes.toString().trim()
}
