import { partitionPoint } from '#shared/sorted.ts'
import { ByteFile } from './byte-file.ts'
import { decodeFrames, type Piece } from './decode.ts'

/** A frame's start, in the file and in the decoded text. */
export interface SeekPoint {
  byteOffset: number
  textOffset: number
}

/** A seek point is noted whenever this much text has passed, so a line is never far from one. */
export const SEEK_INTERVAL_BYTES = 128 * 1024
const KEPT_SEGMENTS = 16
const IN_MEMORY_BYTES = 1024 * 1024

/**
 * The text after one seek point, decoded as far as it has been asked for. A migrated log can be a single frame, so
 * a large segment moves to a scratch file and is not decoded twice.
 */
class Segment {
  readonly #pieces: Generator<Piece>
  readonly #chunks: Buffer[] = []
  #scratch: ByteFile | undefined
  length = 0

  constructor(file: ByteFile, byteOffset: number) {
    this.#pieces = decodeFrames(file, byteOffset, true)
  }

  get isLarge(): boolean {
    return this.#scratch !== undefined
  }

  read(start: number, end: number): Buffer {
    while (this.length < end) {
      const piece = this.#pieces.next()
      if (piece.done) break
      if (Buffer.isBuffer(piece.value)) this.#keep(piece.value)
    }
    if (this.#scratch) return this.#scratch.read(start, end - start)
    return joined(this.#chunks).subarray(start, end)
  }

  /** Decodes the whole segment at once if it is small, which frees its decoder. */
  fill(length: number): void {
    if (length > IN_MEMORY_BYTES) return
    this.read(0, length)
    this.#pieces.return(undefined)
  }

  close(): void {
    this.#pieces.return(undefined)
    this.#scratch?.close()
  }

  #keep(text: Buffer): void {
    this.length += text.length
    if (this.length <= IN_MEMORY_BYTES) {
      this.#chunks.push(Buffer.from(text))
      return
    }
    this.#scratch ??= ByteFile.scratch()
    for (const chunk of [...this.#chunks.splice(0), text]) this.#scratch.append(chunk)
  }
}

interface Stretch {
  start: number
  end: number
  chunks: Buffer[]
}

/** Random access to the decoded text of a Zstandard log. */
export class ZstdText {
  readonly #file: ByteFile
  readonly #segments = new Map<number, { segment: Segment; knownLength: number }>()
  #fresh: Stretch | undefined

  constructor(file: ByteFile) {
    this.#file = file
  }

  /**
   * Returns a listener for one pass of the reader, which keeps the first text that it sees. Those lines are the next to
   * be asked for: all of a short log by the index, the top of a long one by the window, and whatever was appended.
   */
  keeper(): (text: Buffer, textOffset: number) => void {
    let kept: Stretch | undefined
    return (text, start) => {
      kept ??= this.#fresh = { start, end: start, chunks: [] }
      if (start + text.length - kept.start > IN_MEMORY_BYTES) return
      kept.chunks.push(Buffer.from(text))
      kept.end += text.length
    }
  }

  /** `textBytes` is how much text the reader has seen so far. */
  read(points: SeekPoint[], textBytes: number, start: number, end: number): Buffer {
    const fresh = this.#fresh
    if (fresh && start >= fresh.start && end <= fresh.end) {
      return joined(fresh.chunks).subarray(start - fresh.start, end - fresh.start)
    }
    const parts: Buffer[] = []
    for (let index = lastAtOrBefore(points, start); index < points.length; index++) {
      const point = points[index]!
      if (point.textOffset >= end) break
      const length = (points[index + 1]?.textOffset ?? textBytes) - point.textOffset
      const segment = this.#segment(point, length)
      parts.push(segment.read(Math.max(0, start - point.textOffset), Math.min(length, end - point.textOffset)))
    }
    return parts.length === 1 ? parts[0]! : Buffer.concat(parts)
  }

  close(): void {
    for (const { segment } of this.#segments.values()) segment.close()
    this.#segments.clear()
  }

  #segment({ byteOffset }: SeekPoint, length: number): Segment {
    const kept = this.#segments.get(byteOffset)
    if (kept && (kept.knownLength >= length || kept.knownLength > IN_MEMORY_BYTES)) return kept.segment
    kept?.segment.close()
    this.#segments.delete(byteOffset)

    const small = [...this.#segments].filter(([, { segment }]) => !segment.isLarge)
    for (const [key, { segment }] of small.slice(0, -KEPT_SEGMENTS)) {
      segment.close()
      this.#segments.delete(key)
    }
    const segment = new Segment(this.#file, byteOffset)
    this.#segments.set(byteOffset, { segment, knownLength: length })
    segment.fill(length)
    return segment
  }
}

/** Joins the chunks in place, so that they are copied only once. */
function joined(chunks: Buffer[]): Buffer {
  if (chunks.length !== 1) chunks.push(Buffer.concat(chunks.splice(0)))
  return chunks[0]!
}

function lastAtOrBefore(points: SeekPoint[], textOffset: number): number {
  return Math.max(0, partitionPoint(points, (point) => point.textOffset <= textOffset) - 1)
}
