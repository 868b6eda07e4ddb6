import { createHash } from 'node:crypto'
import { statSync, type Stats } from 'node:fs'
import { basename, resolve } from 'node:path'
import { AppError, fail, problem, type Problem } from '#shared/errors.ts'
import { ByteFile, GLANCE_BYTES } from '../log/bytes/byte-file.ts'
import { isStored } from '../log/databases.ts'
import { Log, type LogSource } from '../log/log.ts'
import { findingsOf } from '../log/model/findings.ts'
import { Pacer } from '../log/pacer.ts'
import { buildReport, type Report } from './report.ts'

export interface ReportOptions {
  limit: number
  /** Report what is readable of a log that is not whole, instead of failing. */
  salvage: boolean
  signal?: AbortSignal
}

export async function reportFile(source: LogSource, { limit, salvage, signal }: ReportOptions): Promise<Report> {
  const name = source.name ?? basename(source.path)
  // Of a session in a database, the facts are those of its lines. The rest of that file is not ours to read.
  const whole = isStored(source.path) ? undefined : ByteFile.open(source.path, name)
  let log: Log | undefined
  try {
    log = await Log.open(source, { signal, strict: !salvage })
    await log.read({ signal, settled: true, once: true })
    const file = whole ?? log.file
    const sha256 = await digestOf(file, signal)
    const changed = file === whole && hasChanged(file.stats, statSync(source.path, { throwIfNoEntry: false }))
    if (changed && !salvage) fail('changed', { name })
    const loss = firstLoss(log)
    if (loss && !salvage) throw new AppError(loss)

    const { size: bytes, dev: device, ino: inode, mtimeMs: modifiedMs } = file.stats
    const facts = { path: resolve(source.path), sha256, bytes, device, inode, modifiedMs }
    return buildReport(log, facts, limit, { whole: !loss, changed })
  } finally {
    log?.close()
    whole?.close()
  }
}

async function digestOf(file: ByteFile, signal: AbortSignal | undefined): Promise<string> {
  const digest = createHash('sha256')
  const pacer = new Pacer(signal)
  for (let offset = 0; offset < file.size; offset += GLANCE_BYTES) {
    digest.update(file.glance(offset))
    if (pacer.isDue) await pacer.pause()
  }
  return digest.digest('hex')
}

function hasChanged(before: Stats, after: Stats | undefined): boolean {
  return after?.ino !== before.ino || after.size !== before.size || after.mtimeMs !== before.mtimeMs
}

/** The first place where text is lost or unverified. Other findings leave the log whole. */
function firstLoss({ session }: Log): Problem | undefined {
  for (const { kind, frame, line } of findingsOf(session)) {
    if (frame !== undefined) return problem('zstd', { frame })
    if (line !== undefined) return problem(kind === 'bad-utf8' ? 'utf8' : 'json', { line })
  }
  return undefined
}
