import widthOf from 'fast-string-width'
import { fail, type Problem } from '#shared/errors.ts'
import { withoutControls } from '#shared/text.ts'

export interface OutputOptions {
  json?: boolean
}

/** JSON escapes the first 32 control characters only. A terminal acts on the others too. */
function toJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(
    /[\u007f-\u009f\p{Bidi_Control}]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

export function printJson(value: unknown): void {
  process.stdout.write(`${toJson(value)}\n`)
}

/** Every line for people goes through here, since much of it quotes logs. */
export function printLines(lines: string[], stream: NodeJS.WritableStream = process.stdout): void {
  stream.write(lines.map((line) => `${withoutControls(line).trimEnd()}\n`).join(''))
}

export function printProblem({ reason: _reason, ...cause }: Problem, asJson: boolean): void {
  if (asJson) process.stderr.write(`${toJson(cause)}\n`)
  else printLines([`${cause.message} (${cause.code})`, cause.fix], process.stderr)
}

/** On standard error, with a line for each. */
export function printWarnings(warnings: Problem[], { json }: OutputOptions): void {
  const lines = warnings.map(({ code, message, fix }) =>
    json ? JSON.stringify({ warning: code, message, fix }) : `Warning: ${message}`,
  )
  printLines(lines, process.stderr)
}

/** Lines up all columns but the last, which may hold any text. Numbers stand to the right, and so do figures that are text. */
export function columns(rows: (string | number)[][], isFigure?: (column: number) => boolean): string[] {
  // Measured as they will be printed: a Chinese character takes two cells of a terminal.
  const cells = rows.map((row) => row.map((value) => withoutControls(String(value))))
  const widths = (rows[0] ?? []).map((_, index) =>
    cells.reduce((widest, row) => Math.max(widest, widthOf(row[index] ?? '')), 0),
  )
  return cells.map((row, line) =>
    row
      .map((text, index) => {
        const gap = ' '.repeat(Math.max(0, (widths[index] ?? 0) - widthOf(text)))
        return typeof rows[line]![index] === 'number' || isFigure?.(index) ? gap + text : text + gap
      })
      .join('  '),
  )
}

export function localTime(time: number | undefined): string {
  return time === undefined ? '' : new Date(time).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' })
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`
}

export function parseLimit(text: string | undefined, range: { default: number; min: number; max: number }): number {
  if (text === undefined) return range.default
  const { min, max } = range
  return /^\d+$/.test(text) && Number(text) >= min && Number(text) <= max
    ? Number(text)
    : fail('bad-limit', { min, max })
}
