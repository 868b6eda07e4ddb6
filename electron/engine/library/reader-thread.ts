/** The other end of `SecondReader`. */
import { workerData } from 'node:worker_threads'
import { fail } from '#shared/errors.ts'
import { entryOf, isSettled, openAt, stampsOf } from './entry.ts'
import type { Statement, Statements } from './index-file.ts'
import { SessionWriter } from './index-writer.ts'
import type { Assignment, ReadLog, Unread } from './second-reader.ts'

/** Together they bound the text that can be waiting. */
const MOST_WAITING = 16
const MOST_TEXT_BYTES = 8 * 2 ** 20

const { logs, depth, parentIds, port, waiting } = workerData as Assignment

/** Stands for an index that holds nothing of the session, and notes what is written to it. */
function noting(statements: Statement[]): Statements {
  return {
    // A writer may go on to reuse its buffer.
    run: (sql, ...values) =>
      void statements.push([sql, ...values.map((value) => (ArrayBuffer.isView(value) ? copyOf(value) : value))]),
    all: () => [],
    get: () => undefined,
    noteDeletion: () => {},
  }
}

function copyOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength).slice()
}

async function read({ id, found }: Unread): Promise<ReadLog> {
  const log = await openAt(depth, found)
  try {
    const leaveIfLong = (): void => {
      if (Math.max(log.file.size, log.reading.lines.textBytes) > MOST_TEXT_BYTES) fail('cancelled')
    }
    const settled = isSettled(found, log)
    await log.read({ settled, background: true, once: depth === 'totals', onProgress: leaveIfLong })
    const entry = entryOf(found, log.session, parentIds)
    const statements: Statement[] = []
    for (const _ of new SessionWriter(noting(statements), id).write(log, entry, depth, 0));
    return { id, found, entry, stamps: stampsOf(found, log, depth, settled), statements }
  } finally {
    log.close()
  }
}

for (const log of logs) {
  // The owner comes to a log that fails here, and records why.
  const done = await read(log).catch(() => undefined)
  if (!done) continue
  Atomics.add(waiting, 0, 1)
  port.postMessage(done)
  Atomics.wait(waiting, 0, MOST_WAITING)
}
