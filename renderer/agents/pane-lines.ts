import type { IBuffer, IBufferCell, IBufferLine } from '@xterm/xterm'

/** A terminal's cells as lines of coloured text, which can wrap where a grid would be cut off. */

export interface Run {
  text: string
  /** The rest of a rule that has a label. It runs off the edge, where text would wrap. */
  isTail?: true
  style: { color: string; background?: string; fontWeight?: number }
}

export interface Line {
  /** Which row of the terminal it is. */
  row: number
  runs: Run[]
  /** It has nothing to read, so it may be cut short. */
  isRule: boolean
}

export const PANE_COLOURS = { background: '#0b0c0f', foreground: '#e7e8ec' }
const [BACKGROUND, FOREGROUND] = [0x0b0c0f, 0xe7e8ec]
const NAMED = [
  0x2e3436, 0xcc0000, 0x4e9a06, 0xc4a000, 0x3465a4, 0x75507b, 0x06989a, 0xd3d7cf, 0x555753, 0xef2929, 0x8ae234,
  0xfce94f, 0x729fcf, 0xad7fa8, 0x34e2e2, 0xeeeeec,
]
const LEAST_CONTRAST = 4.5
const RULE = /^[ \u2500-\u259f]+$/

const TAIL = /(?<![\u2500-\u259f])[\u2500-\u259f]{8,}$/

const channelsOf = (rgb: number): number[] => [rgb >> 16, (rgb >> 8) & 255, rgb & 255]
const css = (channels: number[]): string => `rgb(${channels.map(Math.round).join(' ')})`

/** After the named colours come a cube of 6×6×6 and 24 greys. */
function fromPalette(index: number): number {
  if (index < 16) return NAMED[index]!
  if (index >= 232) return (8 + 10 * (index - 232)) * 0x010101
  const steps = [36, 6, 1].map((size) => Math.floor((index - 16) / size) % 6)
  return steps.reduce((rgb, step) => (rgb << 8) | (step && 55 + 40 * step), 0)
}

/** As WCAG defines it, with its allowance for glare. */
function luminance(channels: number[]): number {
  const [red, green, blue] = channels
    .map((channel) => channel / 255)
    .map((share) => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4))
  return 0.2126 * red! + 0.7152 * green! + 0.0722 * blue! + 0.05
}

/** No choice of colours hides a word. */
function readableOn(background: number[], colour: number[]): number[] {
  const behind = luminance(background)
  const extreme = behind < 0.23 ? 255 : 0
  for (let tenths = 0; ; tenths++) {
    const mixed = colour.map((channel) => channel + ((extreme - channel) * tenths) / 10)
    const ratio = luminance(mixed) / behind
    if (tenths === 10 || Math.max(ratio, 1 / ratio) >= LEAST_CONTRAST) return mixed
  }
}

function coloursOf(cell: IBufferCell): [number, number] {
  const [text, fill] = [cell.getFgColor(), cell.getBgColor()]
  const front = cell.isFgDefault() ? FOREGROUND : cell.isFgRGB() ? text : fromPalette(text)
  const back = cell.isBgDefault() ? BACKGROUND : cell.isBgRGB() ? fill : fromPalette(fill)
  return cell.isInverse() ? [back, front] : [front, back]
}

function runsOf(line: IBufferLine, chars: number, cell: IBufferCell): Run[] {
  const runs: Run[] = []
  let last: number | undefined
  for (let column = 0, taken = 0; taken < chars && line.getCell(column, cell); column += cell.getWidth() || 1) {
    const [front, back] = coloursOf(cell)
    const look = (front * 2 ** 24 + back) * 2 + (cell.isBold() ? 1 : 0)
    if (look !== last) {
      const color = css(readableOn(channelsOf(back), channelsOf(front)))
      const background = back === BACKGROUND ? undefined : css(channelsOf(back))
      runs.push({ text: '', style: { color, background, fontWeight: cell.isBold() ? 700 : undefined } })
    }
    const text = cell.getChars() || ' '
    runs.at(-1)!.text += text
    taken += text.length
    last = look
  }
  // A terminal shows its cells in order, and a page would obey these.
  return runs.map((run) => ({ ...run, text: run.text.replace(/\p{Bidi_Control}/gu, '') }))
}

function withTail(runs: Run[]): Run[] {
  const last = runs.at(-1)
  const tail = last && TAIL.exec(last.text)
  if (!tail) return runs
  const label = { ...last, text: last.text.slice(0, tail.index) }
  return [...runs.slice(0, -1), label, { ...last, text: tail[0], isTail: true }]
}

/** A full-screen agent leaves a gulf between its output and its editor, so blank rows in a row become one. */
export function linesOf(buffer: IBuffer): Line[] {
  const lines: Line[] = []
  const cell = buffer.getNullCell()
  for (let row = 0; row < buffer.length; row++) {
    const line = buffer.getLine(row)!
    const text = line.translateToString(true).trimEnd()
    if (text !== '' || lines.at(-1)?.runs.length)
      lines.push({ row, runs: withTail(runsOf(line, text.length, cell)), isRule: RULE.test(text) })
  }
  return lines.at(-1)?.runs.length === 0 ? lines.slice(0, -1) : lines
}

export function plainLines(text: string): Line[] {
  return [{ row: 0, runs: [{ text, style: { color: PANE_COLOURS.foreground } }], isRule: false }]
}
