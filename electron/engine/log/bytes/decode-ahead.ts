import { extname } from 'node:path'
import { MessageChannel, receiveMessageOnPort, Worker, type MessagePort } from 'node:worker_threads'
import type { ByteFile } from './byte-file.ts'

/** The texts of some sound frames, one after the other. */
export interface Batch {
  text: ArrayBuffer
  /** Three numbers for each frame: its start and its end in the file, and the end of its text. */
  frames: number[]
}

export interface Assignment {
  fd: number
  start: number
  port: MessagePort
}

/** A `.ts` file among the sources, and a `.js` file once built. */
const SCRIPT = new URL(`decode-thread${extname(import.meta.url)}`, import.meta.url)

/**
 * A second thread that decodes frames before the reader gets to them. The reader never waits for it, and decodes for
 * itself whatever is not ready: the first frames, large ones, and damaged ones. So the thread only ever saves time.
 */
export class DecodeAhead {
  readonly #file: ByteFile
  readonly #port: MessagePort
  readonly #worker: Worker
  #text = Buffer.alloc(0)
  #frames: number[] = []
  #next = 0

  constructor(file: ByteFile, start: number) {
    const { port1, port2 } = new MessageChannel()
    const workerData: Assignment = { fd: file.fd, start, port: port2 }
    this.#file = file
    this.#port = port1
    this.#worker = new Worker(SCRIPT, { name: 'decoder', workerData, transferList: [port2] })
    this.#worker.on('error', (error) => console.error('The decoder thread failed:', error)).unref()
  }

  /** The frame at `start`, if it is ready. Its text is valid until the next call. */
  take(start: number): { text: Buffer; end: number } | undefined {
    while (this.#next < this.#frames.length || this.#receive()) {
      const [frames, at] = [this.#frames, this.#next]
      // The other thread may have seen a longer file.
      if (frames[at]! > start || frames[at + 1]! > this.#file.size) return undefined
      this.#next += 3
      if (frames[at] === start)
        return { text: this.#text.subarray(frames[at - 1] ?? 0, frames[at + 2]), end: frames[at + 1]! }
    }
    return undefined
  }

  close(): void {
    this.#port.close()
    void this.#worker.terminate()
  }

  /** Moves on to the next batch, and hands the last one's memory back to be filled again. */
  #receive(): boolean {
    const batch = receiveMessageOnPort(this.#port)?.message as Batch | undefined
    if (!batch) return false
    const used = this.#text.buffer
    if (this.#frames.length > 0) this.#port.postMessage(used, [used])
    this.#text = Buffer.from(batch.text)
    this.#frames = batch.frames
    this.#next = 0
    return true
  }
}
