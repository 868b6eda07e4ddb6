import { randomUUID } from 'node:crypto'
import { constants as fileConstants, lstatSync, realpathSync } from 'node:fs'
import { copyFile, rm } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { AppError, fail, messageOf } from '#shared/errors.ts'
import type { Repair } from '#shared/health.ts'
import type { LogSource } from '../log/log.ts'
import { isWithin, statsOf } from '../places.ts'
import { listPlans, writePlan } from './plans.ts'

export interface RepairOptions {
  /** The `sessions` folder of each home. A log that is in none is meant for the first. */
  roots: string[]
  /** Where the copy goes, compressed or plain as its name says, or else as DSH's logs are. Without it, the repair is only worked out. */
  out?: string
  /** Called with the changes, before anything is written. */
  onPlan?: (repair: Repair) => void
  signal?: AbortSignal
}

function realPath(path: string): string {
  return statsOf(path) ? realpathSync.native(path) : path
}

/** Writes a corrected copy of a log, unless it needs no change. The log itself is only read. */
export async function repairLog(source: LogSource, options: RepairOptions): Promise<Repair> {
  const { roots, out, onPlan, signal } = options
  const asked = out !== undefined && /\.(?:jsonl|zstd)$/.test(out) ? out.endsWith('.zstd') : undefined
  const { plans, home, isCompressed, ...place } = await listPlans(source, { roots, compress: asked, signal })
  const compress = asked ?? isCompressed
  const [plan] = plans
  const repair = { changes: plan?.changes ?? [], ...place, fits: compress === isCompressed }
  if (out !== undefined) checkPlace(resolve(out), [...roots, home])
  onPlan?.(repair)
  if (out === undefined || !plan) return repair
  await saveChecked(resolve(out), compress, (draft) =>
    writePlan(source, plan.name, draft, { roots, compress, signal, modifiedMs: place.modifiedMs }),
  )
  return repair
}

function checkPlace(name: string, roots: string[]): void {
  const folder = realPath(dirname(name))
  if (roots.some((root) => isWithin(folder, realPath(root)))) fail('copy-among-sessions', { name })
  if (!statsOf(folder)?.isDirectory()) fail('copy-folder-missing', { name: dirname(name) })
  if (lstatSync(name, { throwIfNoEntry: false })) fail('copy-exists', { name })
}

/** The copy gets its name only once it has been read back, and found to be a log that DSH loads. */
async function saveChecked(name: string, compress: boolean, write: (draft: string) => Promise<unknown>): Promise<void> {
  const draft = join(dirname(name), `.${randomUUID()}.jsonl${compress ? '.zstd' : ''}`)
  try {
    await write(draft)
    await copyFile(draft, name, fileConstants.COPYFILE_EXCL)
  } catch (error) {
    if (error instanceof AppError || (error as Error).name === 'AbortError') throw error
    fail('not-saved', { name, detail: messageOf(error) })
  } finally {
    if (statsOf(draft)) await rm(draft)
  }
}
