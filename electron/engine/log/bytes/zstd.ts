import { ZSTDDecoder } from 'zstddec/stream'
import type { ByteFile } from './byte-file.ts'

interface Libzstd {
  memory: { buffer: ArrayBuffer }
  malloc(bytes: number): number
  free(pointer: number): void
  ZSTD_createDCtx(): number
  ZSTD_freeDCtx(context: number): void
  ZSTD_decompressStream(context: number, output: number, input: number): number
}

let libzstd: Libzstd

/**
 * Loads libzstd as WebAssembly. `node:zlib` is no option: in Electron it is ten times slower on small frames, and
 * kills the process after some 100,000 of them. Only zstddec's raw exports are used, because its own `decode`
 * returns nothing, or loops forever, on a bad frame.
 */
class Loader extends ZSTDDecoder {
  override _init(result: Parameters<ZSTDDecoder['_init']>[0]): void {
    super._init(result)
    libzstd = (result as { instance: { exports: unknown } }).instance.exports as Libzstd
  }
}

let loading: Promise<void> | undefined

export function loadZstd(): Promise<void> {
  return (loading ??= new Loader().init())
}

/** The largest window that libzstd accepts unless it is told otherwise. */
export const MAX_WINDOW_BYTES = 128 * 1024 * 1024

const INPUT_BYTES = 128 * 1024
export const PIECE_BYTES = 256 * 1024
/** `ZSTD_inBuffer` and `ZSTD_outBuffer` are both a pointer, a size and a position. */
const STRUCT_BYTES = 12
const [INPUT, OUTPUT, SIZE, POSITION] = [0, 3, 1, 2]

/** One decompression context with its buffers, reused from frame to frame. */
export class FrameDecoder {
  #context = libzstd.ZSTD_createDCtx()
  readonly #structs = libzstd.malloc(2 * STRUCT_BYTES + INPUT_BYTES + PIECE_BYTES)
  readonly #input = this.#structs + 2 * STRUCT_BYTES
  readonly #output = this.#input + INPUT_BYTES
  #cachedHeap = Buffer.alloc(0)
  #cachedWords = new Uint32Array(0)

  /** Growing the WebAssembly memory empties every view of it. */
  get #heap(): Buffer {
    if (this.#cachedHeap.length === 0) this.#cachedHeap = Buffer.from(libzstd.memory.buffer)
    return this.#cachedHeap
  }

  /** The two structs, one after the other. */
  get #words(): Uint32Array {
    if (this.#cachedWords.length === 0) this.#cachedWords = new Uint32Array(libzstd.memory.buffer, this.#structs, 6)
    return this.#cachedWords
  }

  /**
   * Yields the text of one frame and returns whether the frame was sound. Text that fits one piece is yielded only
   * once it is verified. A piece is valid until any decoder runs again.
   */
  *decode(file: ByteFile, start: number, end: number): Generator<Buffer, boolean> {
    let offset = start
    let unread = 0
    let written = 0
    let sound = false
    this.#point(OUTPUT, this.#output, PIECE_BYTES)
    try {
      for (;;) {
        if (unread === 0 && offset < end) {
          const bytes = file.read(offset, Math.min(INPUT_BYTES, end - offset))
          if (bytes.length === 0) return false
          this.#heap.set(bytes, this.#input)
          this.#point(INPUT, this.#input, bytes.length)
          offset += bytes.length
        }
        const expected = libzstd.ZSTD_decompressStream(this.#context, this.#structs + STRUCT_BYTES, this.#structs)
        if (expected < 0) return false
        unread = this.#words[INPUT + SIZE]! - this.#words[INPUT + POSITION]!
        written = this.#words[OUTPUT + POSITION]!
        if (expected === 0) break
        if (written === PIECE_BYTES) {
          yield this.#heap.subarray(this.#output, this.#output + written)
          this.#point(OUTPUT, this.#output, PIECE_BYTES)
        } else if (unread === 0 && offset === end) return false
      }
      sound = true
      if (written > 0) yield this.#heap.subarray(this.#output, this.#output + written)
      return true
    } finally {
      if (!sound) this.#renew()
    }
  }

  /** The text of a sound frame, if it is less than one piece. */
  decodeSmall(file: ByteFile, start: number, end: number): Buffer | undefined {
    for (const piece of this.decode(file, start, end)) return piece.length < PIECE_BYTES ? piece : undefined
    return undefined
  }

  close(): void {
    libzstd.ZSTD_freeDCtx(this.#context)
    libzstd.free(this.#structs)
  }

  #point(struct: number, pointer: number, size: number): void {
    const words = this.#words
    words[struct] = pointer
    words[struct + SIZE] = size
    words[struct + POSITION] = 0
  }

  /** A context that failed, or stopped inside a frame, is of no further use. */
  #renew(): void {
    libzstd.ZSTD_freeDCtx(this.#context)
    this.#context = libzstd.ZSTD_createDCtx()
  }
}
