import { checkLimit } from '#shared/errors.ts'
import type { ByteFile } from './byte-file.ts'
import {
  frameCandidates,
  frameEnd,
  hasChecksum,
  hasLeftovers,
  startsFrame,
  WithMagic,
  type FrameEnd,
} from './frames.ts'
import { recoverText } from './recover.ts'
import { FrameDecoder } from './zstd.ts'

/** A stretch of the file that is not a sound frame. Of a `bad-magic` one, the checksum vouches for the text. */
export interface Damage {
  kind: 'bad-magic' | 'torn-tail' | 'recovered-frame' | 'lost-frame'
  bytes: number
}

/** Some frames, or a damaged stretch that counts as one, are done, and the next starts at `byteOffset`. */
export interface Boundary {
  kind: 'boundary'
  frames: number
  byteOffset: number
}

export type Piece = Buffer | Damage | Boundary

/** Gives the text of some sound frames from an offset on, if it has that already. */
export interface Ahead {
  take(start: number): { text: Buffer; frames: number; end: number } | undefined
}

const NEWLINE = Buffer.from('\n')

/**
 * Decodes the frames from `start` on, and goes on after damage. A `Damage` comes before the text recovered from it.
 * Unless the file is `settled`, a last frame that is not whole is left unread: its writer may still be at work.
 * The same bytes always give the same text, so a caller can come back to any boundary.
 */
export function* decodeFrames(file: ByteFile, start: number, settled: boolean, ahead?: Ahead): Generator<Piece> {
  const decoder = new FrameDecoder()
  const search = { decoder, failures: 0 }
  try {
    for (let offset = start; offset < file.size;) {
      const run = ahead?.take(offset)
      if (run) {
        yield run.text
        yield { kind: 'boundary', frames: run.frames, byteOffset: (offset = run.end) }
        continue
      }
      let source = file
      let end = frameEnd(file, offset)
      if (end === 'invalid' && isSound(new WithMagic(file, offset), offset, decoder)) {
        checkLimit('damagedFrames', ++search.failures)
        source = new WithMagic(file, offset)
        end = frameEnd(source, offset) as number
        yield { kind: 'bad-magic', bytes: end - offset }
      }
      let yielded = 0
      let sound = false
      if (typeof end === 'number') {
        const text = decoder.decode(source, offset, end)
        let step = text.next()
        for (; !step.done; step = text.next()) {
          yielded += step.value.length
          yield step.value
        }
        sound = step.value && !hasLeftovers(file, offset, end)
      }
      if (sound) offset = end as number
      else {
        const next = nextFrame(file, offset, end, search)
        const isTail = next === undefined && (end === 'torn' || (end === 'invalid' && isZeros(file, offset)))
        if (isTail && !settled) return
        const stop = next ?? file.size
        yield* salvage(file, offset, stop, yielded, isTail)
        offset = stop
      }
      yield { kind: 'boundary', frames: 1, byteOffset: offset }
    }
  } finally {
    decoder.close()
  }
}

function* salvage(file: ByteFile, start: number, end: number, alreadyYielded: number, isTail: boolean) {
  const text = recoverText(file, start, end)
  let step = text.next()
  const recovered = alreadyYielded > 0 || !step.done
  const kind = isTail ? 'torn-tail' : recovered ? 'recovered-frame' : 'lost-frame'
  yield { kind, bytes: end - start } satisfies Damage

  let skip = alreadyYielded
  let endsLine = alreadyYielded === 0
  for (; !step.done; step = text.next()) {
    const fresh = step.value.subarray(skip)
    skip = Math.max(0, skip - step.value.length)
    if (fresh.length === 0) continue
    endsLine = fresh.at(-1) === NEWLINE[0]
    yield fresh
  }
  // A half line must not swallow the first line of the next frame.
  if (!endsLine) yield NEWLINE
}

/** Where reading can go on after the damaged frame at `start`, if anywhere. */
function nextFrame(
  file: ByteFile,
  start: number,
  end: FrameEnd,
  search: { decoder: FrameDecoder; failures: number },
): number | undefined {
  checkLimit('damagedFrames', ++search.failures)
  // A damaged block size can lead exactly to a later frame, so the frames inside the claimed length are tried too.
  const claimed = typeof end === 'number' && startsFrame(file.read(end, 4)) ? end : undefined
  for (const candidate of frameCandidates(file, start + 1)) {
    if (claimed !== undefined && candidate >= claimed) break
    if (isSound(file, candidate, search.decoder)) return candidate
    checkLimit('damagedFrames', ++search.failures)
  }
  return claimed
}

function isSound(file: ByteFile, start: number, decoder: FrameDecoder): boolean {
  const end = frameEnd(file, start)
  if (typeof end !== 'number' || !hasChecksum(file, start)) return false
  const text = decoder.decode(file, start, end)
  for (let decodedBytes = 0; ;) {
    const step = text.next()
    if (step.done) return step.value
    checkLimit('decodedBytes', (decodedBytes += step.value.length))
  }
}

function isZeros(file: ByteFile, start: number): boolean {
  return file.chunks(start).every((chunk) => chunk.equals(Buffer.alloc(chunk.length)))
}
