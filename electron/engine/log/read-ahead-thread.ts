/** The other end of `ReadAhead`. */
import { isUtf8 } from 'node:buffer'
import { on } from 'node:events'
import { workerData } from 'node:worker_threads'
import { ByteFile } from './bytes/byte-file.ts'
import { frameEnd, hasLeftovers } from './bytes/frames.ts'
import { FrameDecoder, loadZstd, PIECE_BYTES } from './bytes/zstd.ts'
import { gistOf } from './formats/dsh/gist.ts'
import { NUMBERS_PER_LINE, type Assignment, type Gists, type Run } from './read-ahead.ts'

/** These go round between the two threads, and are all the text that can be waiting. */
const BUFFERS = 12
const RUN_BYTES = 256 * 1024
const TEXT_BYTES = RUN_BYTES + PIECE_BYTES
/** After the text there is room for the gists of far more lines than DSH writes in so many bytes. */
const BUFFER_BYTES = TEXT_BYTES + 8192 * NUMBERS_PER_LINE * Float64Array.BYTES_PER_ELEMENT
const LINE_FEED = 0x0a
const NO_GIST = [-1, 0, 0, 0, 0]

const { fd, reached, port } = workerData as Assignment
const file = new ByteFile(fd)
const returned = on(port, 'message')
await loadZstd()
const decoder = new FrameDecoder()
let offset = 0

for (let sent = 0; ; sent++) {
  const memory = sent < BUFFERS ? new ArrayBuffer(BUFFER_BYTES) : ((await returned.next()).value as [ArrayBuffer])[0]
  const run = nextRun(new Uint8Array(memory))
  if (run.frames === 0) break
  port.postMessage(run, [memory])
}

/** It has no frames at the end of the file, and where damage hides the next one. */
function nextRun(bytes: Uint8Array<ArrayBuffer>): Run {
  // Nothing that the reader has passed is of use.
  offset = Math.max(offset, reached[0]!)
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
  const text = Buffer.from(bytes.buffer, 0, length)
  return { ...run, text, gists: isUtf8(text) ? gistsOf(text, new Float64Array(bytes.buffer, TEXT_BYTES)) : undefined }
}

/** Only DSH writes a log in small frames. Read as Latin-1, JSON is as valid as it was, and has a character for each byte. */
function gistsOf(text: Buffer, room: Gists): Gists | undefined {
  let at = 0
  for (let start = 0, end; start < text.length; start = end + 1, at += NUMBERS_PER_LINE) {
    if (at === room.length) return undefined
    room[at] = end = text.indexOf(LINE_FEED, start)
    const gist = gistOf(text.toString('latin1', start, end)) ?? NO_GIST
    for (let index = 0; index < gist.length; index++) room[at + 1 + index] = gist[index]!
  }
  return room.subarray(0, at)
}
