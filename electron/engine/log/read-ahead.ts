import { extname } from 'node:path'
import { MessageChannel, receiveMessageOnPort, Worker, type MessagePort } from 'node:worker_threads'
import type { ByteFile } from './bytes/byte-file.ts'
import type { Ahead } from './bytes/decode.ts'

/** For each line of a text, where its line feed is, and then its `Gist`, whose kind is negative if it has none. */
export type Gists = Float64Array
export const NUMBERS_PER_LINE = 6

/** Sound frames that follow each other in the file, each of which ends with a whole line. */
export interface Run {
  start: number
  end: number
  frames: number
  text: Uint8Array<ArrayBuffer>
  /** In the same memory. Absent if the text is not UTF-8, or has very many lines. */
  gists: Gists | undefined
}

export interface Assignment {
  fd: number
  /** Where the reader is in the file. */
  reached: Float64Array
  port: MessagePort
}

/** A `.ts` file among the sources, and a `.js` file once built. */
const SCRIPT = new URL(`read-ahead-thread${extname(import.meta.url)}`, import.meta.url)
/** The reader is through about half of this before another thread has started. */
const WORTH_A_THREAD_BYTES = 4 * 1024 * 1024

/**
 * A second thread that decodes frames, and takes the gists of their lines, before the reader gets to them. The reader never
 * waits for it, and reads for itself whatever is not ready: the first frames, large ones, and odd ones. So the thread only
 * ever saves time.
 */
export class ReadAhead implements Ahead {
  readonly #file: ByteFile
  readonly #port: MessagePort
  readonly #worker: Worker
  readonly #reached = new Float64Array(new SharedArrayBuffer(Float64Array.BYTES_PER_ELEMENT))
  #run: Run | undefined

  static ifWorthIt(file: ByteFile, start: number): ReadAhead | undefined {
    return file.size - start > WORTH_A_THREAD_BYTES ? new ReadAhead(file, start) : undefined
  }

  private constructor(file: ByteFile, start: number) {
    const { port1, port2 } = new MessageChannel()
    const workerData: Assignment = { fd: file.fd, reached: this.#reached.fill(start), port: port2 }
    this.#file = file
    this.#port = port1
    this.#worker = new Worker(SCRIPT, { name: 'read-ahead', workerData, transferList: [port2] })
    this.#worker.on('error', (error) => console.error('The thread that reads ahead failed:', error)).unref()
  }

  /** Its text is valid until the next call. */
  take(start: number): ReturnType<Ahead['take']> {
    this.#reached[0] = start
    while (!this.#run || this.#run.start < start) {
      // Its memory goes back to be filled again.
      if (this.#run) this.#port.postMessage(this.#run.text.buffer, [this.#run.text.buffer])
      this.#run = receiveMessageOnPort(this.#port)?.message as Run | undefined
      if (!this.#run) return undefined
    }
    const { text, frames, end } = this.#run
    // The other thread may have seen a longer file.
    if (this.#run.start !== start || end > this.#file.size) return undefined
    return { text: Buffer.from(text.buffer, 0, text.length), frames, end }
  }

  /** Only of a text that was taken from here. */
  gistsOf(text: Buffer): Gists | undefined {
    return text.buffer === this.#run?.text.buffer ? this.#run.gists : undefined
  }

  close(): void {
    this.#port.close()
    void this.#worker.terminate()
  }
}
