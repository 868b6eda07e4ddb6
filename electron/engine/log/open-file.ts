import { basename } from 'node:path'
import { checkLimit, fail } from '#shared/errors.ts'
import type { Json } from '../json.ts'
import { ByteFile } from './bytes/byte-file.ts'
import { sniff } from './bytes/sniff.ts'
import { Zip } from './bytes/zip.ts'
import { isStored, recordsAt } from './databases.ts'
import { FORMATS } from './formats/formats.ts'
import { Pacer } from './pacer.ts'
import { contentsOf, oneLogOf } from './zip-logs.ts'

/** Where a log is. */
export interface LogSource {
  path: string
  /** The name to judge it by and to call it in errors, where that is not the path's. */
  name?: string
  /** Which log of a ZIP. Without it, the only one or the exported session. */
  entry?: number
}

/** A log's bytes: the file itself, an entry that was unpacked, or lines that were made from a document or a database. */
export interface LogFile {
  file: ByteFile
  name: string
  is: 'file' | 'entry' | 'made'
}

const OPENING_BYTES = 64 * 1024
const BATCH_CHARS = 256 * 1024

export async function openFile(source: LogSource, signal: AbortSignal | undefined): Promise<LogFile> {
  const { path, name = basename(path), entry } = source
  if (isStored(path)) return { file: await writeLines(recordsAt(path), signal), name, is: 'made' }
  const file = ByteFile.open(path, name)
  let keep = false
  try {
    checkLimit('decodedBytes', file.size)
    const container = sniff(file, name)
    const records = container === 'jsonl' ? documentIn(file, name) : undefined
    if (records) return { file: await writeLines(records, signal), name, is: 'made' }
    keep = container !== 'zip'
    if (keep) return { file, name, is: 'file' }
  } finally {
    if (!keep) file.close()
  }
  return Zip.with(path, name, async (zip) => {
    const log =
      entry === undefined ? oneLogOf(await contentsOf(zip, signal), name) : (zip.entries[entry] ?? fail('session-gone'))
    return { file: await zip.unpack(log.index, signal), name: log.name, is: 'entry' }
  })
}

/** The records of a log that is one JSON document, if the file is such. */
function documentIn(file: ByteFile, name: string): Iterable<Json> | undefined {
  const decoder = new TextDecoder()
  const opening = decoder.decode(file.read(0, OPENING_BYTES))
  const kind = FORMATS.find(({ document }) => document?.opening.test(opening))?.document
  if (!kind) return undefined
  checkLimit('documentBytes', file.size)
  try {
    return kind.recordsOf(JSON.parse(decoder.decode(file.read(0, file.size))))
  } catch {
    fail('other-json', { name })
  }
}

async function writeLines(records: Iterable<Json>, signal: AbortSignal | undefined): Promise<ByteFile> {
  const file = ByteFile.scratch()
  const pacer = new Pacer(signal)
  let batch = ''
  try {
    for (const record of records) {
      batch += `${JSON.stringify(record)}\n`
      if (batch.length < BATCH_CHARS) continue
      file.append(Buffer.from(batch))
      batch = ''
      if (pacer.isDue) await pacer.pause()
    }
    file.append(Buffer.from(batch))
    return file
  } catch (error) {
    file.close()
    throw error
  }
}
