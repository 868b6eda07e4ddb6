import { open, type FileHandle } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { constants, zstdCompress } from 'node:zlib'
import { fail } from '#shared/errors.ts'
import { DSHS, type Plan, type PlanName } from '#shared/verdict.ts'
import { logNameOf } from '../log/formats/dsh/file-names.ts'
import { Log, type LogSource } from '../log/log.ts'
import { isWithin, statsOf } from '../places.ts'
import { checkFile } from './check.ts'
import { folderFor, layoutOf } from './layout.ts'
import { planRepair, type Plan as Edits } from './plan.ts'

export interface PlanOptions {
  /** The `sessions` folder of each home. A log that is in none is meant for the first. */
  roots: string[]
  /** Whether the result is to be compressed. Without it, as the home's logs are. */
  compress?: boolean
  signal?: AbortSignal
}

export interface Plans {
  /** The best first. None means that the file needs no change. `set-aside` has no result: the file is only moved out. */
  plans: Plan[]
  /** The `sessions` folder that it is meant for, and whether the logs there are compressed. */
  home: string
  isCompressed: boolean
  /** The file, if it is in that folder. */
  original: string | undefined
  /** Where DSH looks for this session, and so where a result belongs. It need not be where the original is. */
  target: string
  /** When the file was last written, before it was read. */
  modifiedMs: number | undefined
}

const BATCH_CHARS = 1024 * 1024
const compressFrame = promisify(zstdCompress)
const AS_DSH_WRITES = { params: { [constants.ZSTD_c_checksumFlag]: 1 } }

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

async function withPlans<T>(
  source: LogSource,
  options: PlanOptions,
  then: (plans: Plans, write: (file: FileHandle) => Promise<void>) => T | Promise<T>,
): Promise<T> {
  const { roots, signal } = options
  // The copy must not lose a line that is only too long for us.
  const log = await Log.open(source, { signal, strict: true })
  try {
    const modifiedMs = statsOf(source.path)?.mtimeMs
    await log.read({ signal, settled: true })
    const place = await placeOf(log, source, roots)
    const compress = options.compress ?? place.isCompressed
    const edits = await planRepair(log, compress, signal)
    const plan: Plan = { name: 'mend', loses: [], changes: edits.changes, acceptedBy: [...DSHS], isForUpgrade: false }
    const plans = edits.changes.length > 0 ? [plan] : []
    return await then({ ...place, plans, modifiedMs }, (file) => writeCopy(file, log, edits, compress, signal))
  } finally {
    log.close()
  }
}

/** Works out the ways back for a file, which is only read. Where there is none, it fails with the reason. */
export function listPlans(source: LogSource, options: PlanOptions): Promise<Plans> {
  return withPlans(source, options, (plans) => plans)
}

/**
 * Writes one plan's result to `draft`, flushes it, and reads it back. `draft` must be new, and end in `.zstd` only if the
 * result is compressed. The caller removes it after a failure. Given the `modifiedMs` of the listing, it fails if the file
 * has changed since.
 */
export function writePlan(
  source: LogSource,
  name: PlanName,
  draft: string,
  options: PlanOptions & Partial<Pick<Plans, 'modifiedMs'>>,
): Promise<Plan> {
  return withPlans(source, options, async ({ plans, modifiedMs }, write) => {
    const plan = plans.find((other) => other.name === name)
    const file = plan && (await open(draft, 'wx', 0o600))
    if (!file) fail('repair-overtaken', { name: basename(source.path) })
    await write(file)
      .then(() => file.sync())
      .finally(() => file.close())
    if (statsOf(source.path)?.mtimeMs !== (options.modifiedMs ?? modifiedMs))
      fail('repair-overtaken', { name: basename(source.path) })
    const left = (await checkFile(draft)).find(({ effect }) => effect !== 'loads')
    if (left) fail('unexpected', { detail: `the copy of ${basename(source.path)} still has the fault ${left.kind}` })
    return plan
  })
}

async function writeCopy(
  file: FileHandle,
  log: Log,
  plan: Edits,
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
