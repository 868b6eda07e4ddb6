import { basename } from 'node:path'
import { AppError, checkLimit, fail, problem, type Problem } from '#shared/errors.ts'
import { namesOf } from '#shared/paths.ts'
import { ByteFile } from './bytes/byte-file.ts'
import { sniff } from './bytes/sniff.ts'
import { Zip, type ZipEntry } from './bytes/zip.ts'
import { loadZstd } from './bytes/zstd.ts'
import { isStored } from './databases.ts'
import type { Header } from './events/event.ts'
import { currentLogName, folderNameOf, generationOf } from './formats/dsh/file-names.ts'
import { newReading, readOn, type Reading } from './reader.ts'

/** What a ZIP holds: DSH's export, a packed `sessions` folder, or any logs that somebody put together. */
export interface ZipContents {
  /** An export's own session comes first. */
  logs: [ZipEntry, ...ZipEntry[]]
  /** Files that are not logs, and older generations of a log. */
  skipped: ZipEntry[]
}

/** More than one Zstandard block, so that the header can be decoded whatever the framing. */
export const OPENING_BYTES = 160 * 1024
/** Images, which are shown where a log refers to them, and what DSH and macOS leave beside files. */
const EXPECTED = /(?:^|\/)(?:media\/sha256[:_][^/]*|__MACOSX\/.*|\.DS_Store|session\.lock)$/
/** A packed home has DSH's keys in it. */
const CREDENTIALS = /^\.(?:credentials|env$)/

export function readOpening(file: ByteFile, name: string): Reading | undefined {
  const encoding = sniff(file, name)
  if (encoding === 'zip') return undefined
  const reading = newReading(name, encoding)
  for (const _ of readOn(reading, file, { settled: true }))
    if (reading.recognised || reading.lines.textBytes > OPENING_BYTES) break
  return reading
}

/** The header of a log, from its first bytes. It closes the file. */
export async function headerIn({ file, name }: { file: ByteFile; name: string }): Promise<Header | undefined> {
  try {
    await loadZstd()
    return readOpening(file, name)?.session.header
  } finally {
    file.close()
  }
}

/**
 * Puts the first log that is not a subagent's at the front, since that one is opened. In a `sessions` folder only its
 * header tells. One that cannot be read is passed over here, and says why when it is read in full.
 */
export async function topLevelFirst<T>(
  logs: T[],
  open: (log: T) => Promise<{ file: ByteFile; name: string }>,
): Promise<T[]> {
  const isTopLevel = async (log: T): Promise<boolean> => (await headerIn(await open(log)))?.origin !== 'subagent'
  for (const log of logs.length > 1 ? logs : [])
    if (await isTopLevel(log).catch(() => false)) return [log, ...logs.filter((other) => other !== log)]
  return logs
}

/** A file that is named as a log and cannot be read is a damaged log, which must not pass unseen. */
async function isLog(zip: Zip, { index, name }: ZipEntry, signal: AbortSignal | undefined): Promise<boolean> {
  if (generationOf(name) !== undefined || /\.jsonl\.zstd?$/.test(name)) return true
  if (CREDENTIALS.test(name)) return false
  let opening: ByteFile | undefined
  try {
    opening = await zip.unpack(index, signal, OPENING_BYTES)
    return readOpening(opening, name)?.recognised ?? false
  } catch (error) {
    if (!(error instanceof AppError) || error.problem.code !== 'SESSION_SOURCE_INVALID') throw error
    return error.problem.reason === 'broken-zip' && name.endsWith('.jsonl')
  } finally {
    opening?.close()
  }
}

function isSubagent({ folders }: ZipEntry): boolean {
  return folders.includes('subagents')
}

export async function contentsOf(zip: Zip, signal?: AbortSignal): Promise<ZipContents> {
  await loadZstd()
  const files = zip.entries.filter(({ name, path }) => name !== '' && !EXPECTED.test(path))
  const logs: ZipEntry[] = []
  const skipped: ZipEntry[] = []
  for (const neighbours of Map.groupBy(files, ({ folders }) => folders.join('/')).values()) {
    const current = currentLogName(neighbours.map(({ name }) => name))
    for (const file of neighbours) {
      const isSuperseded = generationOf(file.name) !== undefined && file.name !== current
      if (!isSuperseded && (await isLog(zip, file, signal))) logs.push(file)
      else skipped.push(file)
    }
  }
  checkLimit(
    'decodedBytes',
    logs.reduce((sum, { bytes }) => sum + bytes, 0),
  )
  const sorted = logs.toSorted((a, b) => a.folders.length - b.folders.length)
  const own = await topLevelFirst(
    sorted.filter((log) => !isSubagent(log)),
    async ({ index, name }) => ({ file: await zip.unpack(index, signal, OPENING_BYTES), name }),
  )
  const [first, ...rest] = [...own, ...sorted.filter(isSubagent)]
  return { logs: [first ?? fail('other-zip', { name: zip.name }), ...rest], skipped }
}

/** Undefined for a file that is not a ZIP. */
export async function zipContents(
  { path, name = basename(path) }: { path: string; name?: string },
  signal?: AbortSignal,
): Promise<ZipContents | undefined> {
  return !isStored(path) && Zip.isAt(path, name) ? Zip.with(path, name, (zip) => contentsOf(zip, signal)) : undefined
}

function listOf(entries: ZipEntry[]): { files: number; detail: string } {
  return namesOf(entries.map(({ path }) => path))
}

/**
 * The log that is meant where only one can be taken: the one that `wanted` names, by its path, its name or its
 * session's folder, or else an export's own session. Among several, none is picked.
 */
export function oneLogOf({ logs }: ZipContents, name: string, wanted?: string): ZipEntry {
  const exact = logs.filter(({ path }) => path === wanted)
  const matching = logs.filter((log) =>
    wanted === undefined ? !isSubagent(log) : log.name === wanted || log.folders.at(-1) === folderNameOf(wanted),
  )
  if (wanted !== undefined && exact.length + matching.length === 0) fail('no-such-entry', { name, ...listOf(logs) })
  const candidates = [exact, matching, logs].find(({ length }) => length > 0)!
  return candidates.length === 1 ? candidates[0]! : fail('several-logs', { name, ...listOf(candidates) })
}

/** Says what in a ZIP was passed over. With `taken`, that includes all its other logs. */
export function passedOver({ logs, skipped }: ZipContents, name: string, taken?: ZipEntry): Problem[] {
  const others = taken ? logs.filter((log) => log !== taken) : []
  return [
    ...(others.length > 0 ? [problem('logs-skipped', { name, ...listOf(others) })] : []),
    ...(skipped.length > 0 ? [problem('files-skipped', { name, ...listOf(skipped) })] : []),
  ]
}
