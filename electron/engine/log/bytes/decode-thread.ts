/** The other end of `DecodeAhead`. */
import { on } from 'node:events'
import { workerData } from 'node:worker_threads'
import { ByteFile } from './byte-file.ts'
import type { Assignment, Run } from './decode-ahead.ts'
import { frameEnd, hasLeftovers } from './frames.ts'
import { FrameDecoder, loadZstd, PIECE_BYTES } from './zstd.ts'

/** These go round between the two threads, and are all the text that can be waiting. */
const BUFFERS = 12
const RUN_BYTES = 256 * 1024
const LINE_FEED = 0x0a

const { fd, start, port } = workerData as Assignment
const file = new ByteFile(fd)
const returned = on(port, 'message')
await loadZstd()
const decoder = new FrameDecoder()
let offset = start

for (let sent = 0; ; sent++) {
  const memory =
    sent < BUFFERS ? new ArrayBuffer(RUN_BYTES + PIECE_BYTES) : ((await returned.next()).value as [ArrayBuffer])[0]
  const run = nextRun(new Uint8Array(memory))
  if (run.frames === 0) break
  port.postMessage(run, [memory])
}

/** It has no frames at the end of the file, and where damage hides the next one. */
function nextRun(bytes: Uint8Array<ArrayBuffer>): Run {
  const run = { start: offset, end: offset, frames: 0 }
  let length = 0
  while (length < RUN_BYTES) {
    const end = frameEnd(file, offset)
    if (typeof end !== 'number') break
    // The first frame has a rule of its own.
    const text = offset > 0 && !hasLeftovers(file, offset, end) && decoder.decodeSmall(file, offset, end)
    offset = end
    if (text && text[text.length - 1] === LINE_FEED) {
      bytes.set(text, length)
      length += text.length
      run.end = end
      run.frames++
    } else if (run.frames > 0) break
    else run.start = end
  }
  return { ...run, text: bytes.subarray(0, length) }
}
