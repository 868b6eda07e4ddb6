/** How long texts are cut up for layout, which takes 10 ms for 1,000 characters where writing directions are mixed. */

const BATCH = { lines: 100, chars: 8000 }
const CHARS_IN_A_LINE = 80

/** Ends at a line's end where it can, and else at a space. */
const PIECE = /[^]{1,2000}$|[^]{1,2000}\n|[^]{1,2000} |[^]{1,2000}/gu

export function piecesOf(text: string): string[] {
  return text.match(PIECE) ?? []
}

/** The index of the first line of each batch. */
export function batchStarts(lines: string[]): number[] {
  const starts: number[] = []
  let chars = 0
  for (const [index, { length }] of lines.entries()) {
    chars += length
    if (index > 0 && index - starts.at(-1)! < BATCH.lines && chars <= BATCH.chars) continue
    starts.push(index)
    chars = length
  }
  return starts
}

/** Stands in for a text's height until it has been laid out. */
export function guessedHeight(text: string): string {
  const lines = text.split('\n').reduce((sum, { length }) => sum + Math.max(1, Math.ceil(length / CHARS_IN_A_LINE)), 0)
  return `auto ${lines}lh`
}
