import { randomUUID } from 'node:crypto'
import { constants as fileConstants, lstatSync, realpathSync } from 'node:fs'
import { copyFile, open, rm, type FileHandle } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { constants, zstdCompress } from 'node:zlib'
import { AppError, fail, messageOf } from '#shared/errors.ts'
import type { Repair } from '#shared/health.ts'
import { logNameOf } from '../log/formats/dsh/file-names.ts'
import { checkFile } from './check.ts'
import { planRepair, type Plan } from './plan.ts'
import { Log, type LogSource } from '../log/log.ts'
import { isWithin, statsOf } from '../places.ts'
import { folderFor, layoutOf } from './layout.ts'

export interface RepairOptions {
  /** The `sessions` folder of each home. A log that is in none is meant for the first. */
  roots: string[]
  /** Where the copy goes, compressed or plain as its name says, or else as DSH's logs are. Without it, the repair is only worked out. */
  out?: string
  /** Called with the changes, before anything is written. */
  onPlan?: (repair: Repair) => void
  signal?: AbortSignal
}

const BATCH_CHARS = 1024 * 1024
const compressFrame = promisify(zstdCompress)
const AS_DSH_WRITES = { params: { [constants.ZSTD_c_checksumFlag]: 1 } }

function realPath(path: string): string {
  return statsOf(path) ? realpathSync.native(path) : path
}

/** Where DSH looks for a session, and whether the logs there are compressed. */
async function placeOf({ session }: Log, { path, entry }: LogSource, roots: string[]) {
  const { id = '', cwd, version = 0 } = session.header ?? {}
  const original = resolve(path)
  // A log in the folder that its header names belongs to that home, which need not be this user's.
  const above = resolve(original, '../../..')
  const root = roots.find((folder) => isWithin(original, folder)) ?? roots[0]!
  const home = entry === undefined && dirname(original) === folderFor(above, id, cwd) ? above : root
  const { isCompressed } = await layoutOf(home)
  const target = join(folderFor(home, id, cwd), logNameOf(version, isCompressed))
  return { home, isCompressed, target, original: isWithin(original, home) ? original : undefined }
}

/** Writes a corrected copy of a log, unless it needs no change. The log itself is only read. */
export async function repairLog(source: LogSource, options: RepairOptions): Promise<Repair> {
  const { roots, out, onPlan, signal } = options
  // The copy must not lose a line that is only too long for us.
  const log = await Log.open(source, { signal, strict: true })
  try {
    const before = statsOf(source.path)
    await log.read({ signal, settled: true })
    const { home, isCompressed, ...place } = await placeOf(log, source, roots)
    const compress = out !== undefined && /\.(?:jsonl|zstd)$/.test(out) ? out.endsWith('.zstd') : isCompressed
    const plan = await planRepair(log, compress, signal)
    const repair = { changes: plan.changes, ...place, fits: compress === isCompressed, modifiedMs: before?.mtimeMs }
    if (out !== undefined) checkPlace(resolve(out), [...roots, home])
    onPlan?.(repair)
    if (out === undefined || plan.changes.length === 0) return repair
    await saveChecked(resolve(out), compress, async (file) => {
      await writeCopy(file, log, plan, compress, signal)
      if (statsOf(source.path)?.mtimeMs !== before?.mtimeMs) fail('repair-overtaken', { name: log.reading.name })
    })
    return repair
  } finally {
    log.close()
  }
}

function checkPlace(name: string, roots: string[]): void {
  const folder = realPath(dirname(name))
  if (roots.some((root) => isWithin(folder, realPath(root)))) fail('copy-among-sessions', { name })
  if (!statsOf(folder)?.isDirectory()) fail('copy-folder-missing', { name: dirname(name) })
  if (lstatSync(name, { throwIfNoEntry: false })) fail('copy-exists', { name })
}

async function writeCopy(
  file: FileHandle,
  log: Log,
  plan: Plan,
  compress: boolean,
  signal?: AbortSignal,
): Promise<void> {
  let batch = ''
  // The header is a frame of its own.
  let batchChars = 1
  for (let position = 0; position < log.lineCount; position++) {
    if (!plan.dropped.has(position)) batch += `${plan.rewritten.get(position)?.() ?? log.line(position)}\n`
    if (batch === '' || (batch.length < batchChars && position < log.lineCount - 1)) continue
    await file.appendFile(compress ? await compressFrame(batch, AS_DSH_WRITES) : batch)
    signal?.throwIfAborted()
    batch = ''
    batchChars = BATCH_CHARS
  }
}

/** The copy gets its name only once it has been read back, and found to be a log that DSH loads. */
async function saveChecked(name: string, compress: boolean, write: (file: FileHandle) => Promise<void>): Promise<void> {
  const draft = join(dirname(name), `.${randomUUID()}.jsonl${compress ? '.zstd' : ''}`)
  try {
    const file = await open(draft, 'wx', 0o600)
    await write(file).finally(() => file.close())
    const left = (await checkFile(draft)).find(({ effect }) => effect !== 'loads')
    if (left) fail('unexpected', { detail: `the copy of ${basename(name)} still has the fault ${left.kind}` })
    await copyFile(draft, name, fileConstants.COPYFILE_EXCL)
  } catch (error) {
    if (error instanceof AppError || (error as Error).name === 'AbortError') throw error
    fail('not-saved', { name, detail: messageOf(error) })
  } finally {
    if (statsOf(draft)) await rm(draft)
  }
}
