import { extname } from 'node:path'
import { MessageChannel, receiveMessageOnPort, Worker, type MessagePort } from 'node:worker_threads'
import type { SessionEntry } from '#shared/library.ts'
import type { Found } from './discovery.ts'
import type { Depth, Stamps } from './entry.ts'
import type { Statement } from './index-file.ts'

/** A log of which the index holds nothing, or only the totals, with its number there. */
export interface Unread {
  id: number
  found: Found
}

/** All that the index is to hold of such a log. */
export interface ReadLog extends Unread {
  entry: SessionEntry
  stamps: Stamps
  statements: Statement[]
}

export interface Assignment {
  logs: Unread[]
  depth: Depth
  parentIds: ReadonlyMap<string, string>
  port: MessagePort
  /** How many logs wait in the port. */
  waiting: Int32Array
}

/** So many logs take about as long as it does to start a thread and warm it up. */
export const BACKLOG = 100

/** A `.ts` file among the sources, and a `.js` file once built. */
const SCRIPT = new URL(`reader-thread${extname(import.meta.url)}`, import.meta.url)

/**
 * A second thread that reads a backlog of logs from its other end, and hands over what to write. The index's owner never
 * waits for it, and reads for itself whatever has not come: long logs and unreadable ones. So it only ever saves time.
 */
export class SecondReader {
  readonly #port: MessagePort
  readonly #worker: Worker
  readonly #waiting = new Int32Array(new SharedArrayBuffer(4))

  constructor(work: Pick<Assignment, 'logs' | 'depth' | 'parentIds'>) {
    const { port1, port2 } = new MessageChannel()
    const workerData: Assignment = { ...work, port: port2, waiting: this.#waiting }
    const resourceLimits = { maxYoungGenerationSizeMb: 8 }
    this.#port = port1
    this.#worker = new Worker(SCRIPT, { name: 'reader', workerData, transferList: [port2], resourceLimits })
    this.#worker.on('error', (error) => console.error('The second reader failed:', error)).unref()
  }

  take(): ReadLog | undefined {
    const read = receiveMessageOnPort(this.#port)?.message as ReadLog | undefined
    if (!read) return undefined
    Atomics.sub(this.#waiting, 0, 1)
    Atomics.notify(this.#waiting, 0)
    return read
  }

  close(): void {
    this.#port.close()
    void this.#worker.terminate()
  }
}
