import { Decompress } from 'fzstd'
import type { ByteFile } from './byte-file.ts'
import { FRAME_MAGIC } from './frames.ts'

/** fzstd allocates the whole window that a frame declares. This descriptor stands for 8 MiB, four times DSH's. */
const MAX_WINDOW_DESCRIPTOR = 0x68
const MAX_WINDOW_BYTES = 8 * 1024 * 1024
/** Four bytes of input can stand for 128 KiB of text, so small pushes are what bounds the memory. */
const PUSH_BYTES = 1024

/**
 * Yields whatever text fzstd gets out of a frame that libzstd rejected. fzstd checks no checksum, which is the
 * point here, and the reason why this text is unverified.
 */
export function* recoverText(file: ByteFile, start: number, end: number): Generator<Buffer> {
  const opening = safeOpening(file.read(start, Math.min(PUSH_BYTES, end - start)))
  if (!opening) return
  const blocks: Buffer[] = []
  const stream = new Decompress((block) => blocks.push(Buffer.from(block)))
  // Pushing on past the frame's end would start another frame, with a window that nobody has checked.
  const push = (bytes: Buffer): boolean => {
    const next = bytes.indexOf(FRAME_MAGIC, bytes === opening ? 1 : 0)
    try {
      stream.push(next < 0 ? bytes : bytes.subarray(0, next))
      return next < 0
    } catch {
      return false
    }
  }
  let going = push(opening)
  yield* blocks.splice(0)
  for (let offset = start + opening.length; going && offset < end; offset += PUSH_BYTES) {
    going = push(Buffer.from(file.read(offset, Math.min(PUSH_BYTES, end - offset))))
    yield* blocks.splice(0)
  }
}

/** A copy of the frame's first bytes, with the magic number restored and the window capped. */
function safeOpening(bytes: Buffer): Buffer | undefined {
  if (bytes.length < 13) return undefined
  const opening = Buffer.from(bytes)
  opening.set(FRAME_MAGIC)
  const descriptor = opening.readUInt8(4)
  if (descriptor & 3) return undefined
  if (!(descriptor & 0x20)) {
    opening[5] = Math.min(opening.readUInt8(5), MAX_WINDOW_DESCRIPTOR)
    return opening
  }
  // In a single-segment frame the content size is the window.
  const sizeFlag = descriptor >> 6
  return sizeFlag < 2 || (sizeFlag === 2 && opening.readUInt32LE(5) <= MAX_WINDOW_BYTES) ? opening : undefined
}
