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

interface Thread extends Omit<Assignment, 'fd'> {
  worker: Worker
}

function startThread({ fd }: ByteFile): Thread {
  const { port1, port2 } = new MessageChannel()
  const reached = new Float64Array(new SharedArrayBuffer(Float64Array.BYTES_PER_ELEMENT))
  const workerData: Assignment = { fd, reached, port: port2 }
  const worker = new Worker(SCRIPT, { name: 'read-ahead', workerData, transferList: [port2] })
  worker.on('error', (error) => console.error('The thread that reads ahead failed:', error)).unref()
  return { worker, port: port1, reached }
}

/**
 * A second thread that decodes frames, and takes the gists of their lines, before the reader gets to them. The reader never
 * waits for it, and reads for itself whatever is not ready: the first frames, large ones, and odd ones. So the thread only
 * ever saves time.
 */
export class ReadAhead implements Ahead {
  readonly #file: ByteFile
  readonly #startsAt: number
  #thread: Thread | undefined
  #run: Run | undefined

  /** The thread starts after so long, if enough of the file is left then. */
  constructor(file: ByteFile, afterMs: number) {
    this.#file = file
    this.#startsAt = performance.now() + afterMs
  }

  /** Its text is valid until the next call. */
  take(start: number): ReturnType<Ahead['take']> {
    if (!this.#thread && (this.#file.size - start <= WORTH_A_THREAD_BYTES || performance.now() < this.#startsAt))
      return undefined
    const { port, reached } = (this.#thread ??= startThread(this.#file))
    reached[0] = start
    while (!this.#run || this.#run.start < start) {
      // Its memory goes back to be filled again.
      if (this.#run) port.postMessage(this.#run.text.buffer, [this.#run.text.buffer])
      this.#run = receiveMessageOnPort(port)?.message as Run | undefined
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
    this.#thread?.port.close()
    void this.#thread?.worker.terminate()
  }
}
