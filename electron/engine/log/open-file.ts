import { basename } from 'node:path'
import { checkLimit, fail } from '#shared/errors.ts'
import type { Json } from '../json.ts'
import { ByteFile } from './bytes/byte-file.ts'
import { gunzip, isGzip } from './bytes/gzip.ts'
import { isZip, sniff } from './bytes/sniff.ts'
import { Zip } from './bytes/zip.ts'
import { isStored, recordsAt } from './databases.ts'
import { generationOf } from './formats/dsh/file-names.ts'
import type { Format } from './formats/format.ts'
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

/** A log's bytes: the file itself, or else what `isMade` of it, by unpacking it or as the lines of a document or a database. */
export interface LogFile {
  file: ByteFile
  name: string
  isMade: boolean
}

const OPENING_BYTES = 64 * 1024
const BATCH_CHARS = 256 * 1024

/** DSH reads no gzip, so under one of its own names a gzipped log is refused. */
function isGzipped(file: ByteFile, name: string): boolean {
  return isGzip(file) && generationOf(name) === undefined
}

/** Whether the file is a ZIP, or a gzipped log. */
export function isPacked(path: string): boolean {
  const file = ByteFile.open(path)
  try {
    return isZip(file) || isGzipped(file, basename(path))
  } finally {
    file.close()
  }
}

export async function openFile(source: LogSource, signal: AbortSignal | undefined): Promise<LogFile> {
  const { path, name = basename(path), entry } = source
  if (isStored(path)) return { file: await writeLines(recordsAt(path), signal), name, isMade: true }
  const outer = ByteFile.open(path, name)
  let file = outer
  let kept: ByteFile | undefined
  try {
    checkLimit('decodedBytes', file.size)
    if (isGzipped(outer, name)) file = (await gunzip(outer, name, signal)).dateAs(outer)
    const container = sniff(file, name)
    const records = container === 'jsonl' ? documentIn(file, name) : undefined
    if (records) return { file: await writeLines(records, signal), name, isMade: true }
    if (container !== 'zip' || file !== outer) {
      kept = file
      return { file, name: file === outer ? name : name.replace(/\.gz$/i, ''), isMade: file !== outer }
    }
  } finally {
    for (const opened of new Set([outer, file])) if (opened !== kept) opened.close()
  }
  return Zip.with(path, name, async (zip) => {
    const log =
      entry === undefined ? oneLogOf(await contentsOf(zip, signal), name) : (zip.entries[entry] ?? fail('session-gone'))
    return { file: (await zip.unpack(log.index, signal)).dateAs(outer), name: log.name, isMade: true }
  })
}

function documentKindOf(file: ByteFile): Format['document'] {
  const opening = new TextDecoder().decode(file.read(0, OPENING_BYTES))
  return FORMATS.find(({ document }) => document?.opening.test(opening))?.document
}

/** Whether the file begins as a log that is one JSON document. */
export function isDocument(file: ByteFile): boolean {
  return documentKindOf(file) !== undefined
}

/** The records of such a log. */
function documentIn(file: ByteFile, name: string): Iterable<Json> | undefined {
  const kind = documentKindOf(file)
  if (!kind) return undefined
  checkLimit('documentBytes', file.size)
  try {
    return kind.recordsOf(JSON.parse(new TextDecoder().decode(file.read(0, file.size))))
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
