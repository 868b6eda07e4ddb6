import { ByteFile } from './byte-file.ts'

export const FRAME_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd])

const MAGIC = FRAME_MAGIC.readUInt32LE()
const SKIPPABLE_MAGIC = 0x184d2a5
const SINGLE_SEGMENT = 0x20
const HAS_CHECKSUM = 0x04
const RLE_BLOCK = 1
const RESERVED_BLOCK = 3
const MAX_BLOCK_BYTES = 128 * 1024

/** Where a frame ends, or why it has no end. */
export type FrameEnd = number | 'torn' | 'invalid'

/** Finds the end of the frame at `start` from its block headers alone (RFC 8878, section 3.1). */
export function frameEnd(file: ByteFile, start: number): FrameEnd {
  const magic = file.numberAt(start, 4)
  const next = file.numberAt(start + 4, 4)
  if (magic === undefined || next === undefined) return 'torn'
  const within = (end: number): FrameEnd => (end <= file.size ? end : 'torn')
  if (magic >>> 4 === SKIPPABLE_MAGIC) return within(start + 8 + next)
  if (magic !== MAGIC) return 'invalid'

  const descriptor = next & 0xff
  const windowBytes = descriptor & SINGLE_SEGMENT ? 0 : 1
  const dictionaryBytes = (1 << (descriptor & 3)) >> 1
  const sizeBytes = descriptor >> 6 === 0 ? 1 - windowBytes : 1 << (descriptor >> 6)
  let offset = start + 5 + windowBytes + dictionaryBytes + sizeBytes

  for (;;) {
    const block = file.numberAt(offset, 3)
    if (block === undefined) return 'torn'
    const type = (block >> 1) & 3
    // No compressor writes an empty block but the last. Zeros in place of lost data read as a run of them.
    if (block === 0) return 'torn'
    if (type === RESERVED_BLOCK || block >> 3 > MAX_BLOCK_BYTES) return 'invalid'
    offset += 3 + (type === RLE_BLOCK ? 1 : block >> 3)
    if (block & 1) return within(offset + (descriptor & HAS_CHECKSUM ? 4 : 0))
  }
}

/** A file as it would be with a magic number at one offset. It shares the file's descriptor, and is not closed. */
export class WithMagic extends ByteFile {
  readonly #at: number

  constructor(file: ByteFile, at: number) {
    super(file.fd)
    this.stats = file.stats
    this.#at = at
  }

  override read(offset: number, length: number): Buffer {
    const bytes = super.read(offset, length)
    return offset === this.#at ? Buffer.concat([FRAME_MAGIC, bytes.subarray(4)], bytes.length) : bytes
  }

  override numberAt(offset: number, length: number): number | undefined {
    return offset === this.#at ? MAGIC : super.numberAt(offset, length)
  }
}

export function startsFrame(bytes: Buffer): boolean {
  return bytes.length >= 4 && (bytes.readUInt32LE() === MAGIC || bytes.readUInt32LE() >>> 4 === SKIPPABLE_MAGIC)
}

export function hasChecksum(file: ByteFile, start: number): boolean {
  return ((file.numberAt(start + 4, 1) ?? 0) & HAS_CHECKSUM) !== 0
}

/** A frame that has lost its checksum flag decodes unchecked. What gives it away is the checksum, left over after it. */
export function hasLeftovers(file: ByteFile, start: number, end: number): boolean {
  if (hasChecksum(file, start)) return false
  const next = file.read(end, 4)
  return !startsFrame(next) && !next.equals(FRAME_MAGIC.subarray(0, next.length))
}

/** Offsets from `start` on that look like the start of a frame. The magic number also occurs inside frames. */
export function* frameCandidates(file: ByteFile, start: number): Generator<number> {
  const step = 64 * 1024
  for (let offset = start; offset < file.size; offset += step) {
    const bytes = file.read(offset, step + FRAME_MAGIC.length - 1)
    for (let at = bytes.indexOf(FRAME_MAGIC); at >= 0; at = bytes.indexOf(FRAME_MAGIC, at + 1)) yield offset + at
  }
}
