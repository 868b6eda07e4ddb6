import { extname } from 'node:path'
import { MessageChannel, receiveMessageOnPort, Worker, type MessagePort } from 'node:worker_threads'
import type { ByteFile } from './byte-file.ts'

/** Sound frames that follow each other in the file, each of which ends with a whole line. */
export interface Run {
  start: number
  end: number
  frames: number
  text: Uint8Array<ArrayBuffer>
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
 * itself whatever is not ready: the first frames, large ones, and odd ones. So the thread only ever saves time.
 */
export class DecodeAhead {
  readonly #file: ByteFile
  readonly #port: MessagePort
  readonly #worker: Worker
  #run: Run | undefined

  constructor(file: ByteFile, start: number) {
    const { port1, port2 } = new MessageChannel()
    const workerData: Assignment = { fd: file.fd, start, port: port2 }
    this.#file = file
    this.#port = port1
    this.#worker = new Worker(SCRIPT, { name: 'decoder', workerData, transferList: [port2] })
    this.#worker.on('error', (error) => console.error('The decoder thread failed:', error)).unref()
  }

  /** The run at `start`, if it is ready. Its text is valid until the next call. */
  take(start: number): Run | undefined {
    while (!this.#run || this.#run.start < start) {
      // Its memory goes back to be filled again.
      if (this.#run) this.#port.postMessage(this.#run.text.buffer, [this.#run.text.buffer])
      this.#run = receiveMessageOnPort(this.#port)?.message as Run | undefined
      if (!this.#run) return undefined
    }
    // The other thread may have seen a longer file.
    return this.#run.start === start && this.#run.end <= this.#file.size ? this.#run : undefined
  }

  close(): void {
    this.#port.close()
    void this.#worker.terminate()
  }
}
