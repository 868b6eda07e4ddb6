import { basename } from 'node:path'
import { ByteFile } from '../log/bytes/byte-file.ts'
import { gunzip, isGzip } from '../log/bytes/gzip.ts'
import { isZip } from '../log/bytes/sniff.ts'
import { Zip } from '../log/bytes/zip.ts'
import { loadZstd } from '../log/bytes/zstd.ts'
import { isDocument } from '../log/open-file.ts'
import { contentsOf, OPENING_BYTES, readOpening } from '../log/zip-logs.ts'

/** Telling the logs among the files of a folder that was dropped or is watched, whatever they are named. */

/** Where agents keep their keys, besides hidden files. */
const CREDENTIALS = /^(?:auth\.json|credentials(?:\.\w+)?)$/i
/** Nothing else is named so. If it cannot be read it is a damaged log, which must not pass unseen. */
const SURELY_A_LOG = /\.jsonl\.zstd$|^dsh-session-.*\.zip$/i
/** Each entry of a ZIP takes a while to look into, so a large one must have a name in it that hints at a log. */
const SMALL_ZIP_ENTRIES = 50
const HINT = /\.(?:jsonl|zstd?)$/i

async function entriesIn(zip: Zip, signal: AbortSignal | undefined): Promise<number[]> {
  if (zip.entries.length > SMALL_ZIP_ENTRIES && !zip.entries.some(({ name }) => HINT.test(name))) return []
  return (await contentsOf(zip, signal)).logs.map(({ index }) => index)
}

async function lookInto(path: string, signal: AbortSignal | undefined): Promise<(number | undefined)[]> {
  const name = basename(path)
  const file = ByteFile.open(path)
  let inflated: ByteFile | undefined
  try {
    if (isZip(file)) return await Zip.with(path, name, (zip) => entriesIn(zip, signal))
    await loadZstd()
    if (isGzip(file)) inflated = await gunzip(file, name, signal, OPENING_BYTES)
    return isDocument(inflated ?? file) || readOpening(inflated ?? file, name)?.recognised ? [undefined] : []
  } finally {
    file.close()
    inflated?.close()
  }
}

/** The logs in a file: their places in a ZIP, or `undefined` for the file itself. */
export async function logsIn(path: string, signal?: AbortSignal): Promise<(number | undefined)[]> {
  const name = basename(path)
  const found = CREDENTIALS.test(name) ? [] : await lookInto(path, signal).catch(() => [])
  signal?.throwIfAborted()
  return found.length === 0 && SURELY_A_LOG.test(name) ? [undefined] : found
}
