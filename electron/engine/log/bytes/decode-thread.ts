/** The other end of `DecodeAhead`. */
import { on } from 'node:events'
import { workerData } from 'node:worker_threads'
import { ByteFile } from './byte-file.ts'
import type { Assignment, Batch } from './decode-ahead.ts'
import { frameEnd, hasLeftovers } from './frames.ts'
import { FrameDecoder, loadZstd, PIECE_BYTES } from './zstd.ts'

/** These go round between the two threads, and are all the text that can be waiting. */
const BATCHES = 6
const BATCH_BYTES = 512 * 1024
const BATCH_FRAMES = 4096

const { fd, start, port } = workerData as Assignment
const file = new ByteFile(fd)
const returned = on(port, 'message')
await loadZstd()
const decoder = new FrameDecoder()
let offset = start

for (let sent = 0, more = true; more; sent++) {
  const text = sent < BATCHES ? new ArrayBuffer(BATCH_BYTES) : ((await returned.next()).value as [ArrayBuffer])[0]
  const batch: Batch = { text, frames: [] }
  more = fill(batch)
  port.postMessage(batch, [text])
}

/** Returns false at the end of the file, and where damage hides the next frame. */
function fill({ text, frames }: Batch): boolean {
  const bytes = Buffer.from(text)
  for (let length = 0; length + PIECE_BYTES <= BATCH_BYTES && frames.length < 3 * BATCH_FRAMES;) {
    const end = frameEnd(file, offset)
    if (typeof end !== 'number') return false
    const whole = !hasLeftovers(file, offset, end) && decoder.decodeSmall(file, offset, end)
    if (whole) frames.push(offset, end, (length += whole.copy(bytes, length)))
    offset = end
  }
  return true
}
