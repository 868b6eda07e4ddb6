import { randomUUID } from 'node:crypto'
import { constants as fileConstants, lstatSync, realpathSync } from 'node:fs'
import { copyFile, rm } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { AppError, fail, messageOf } from '#shared/errors.ts'
import { losslessFor, type Repairs } from '#shared/health.ts'
import type { Change, Dsh, Plan, PlanName } from '#shared/verdict.ts'
import type { LogSource } from '../log/log.ts'
import { isWithin, statsOf } from '../places.ts'
import { listPlans, writePlan, type PlanOptions } from './plans.ts'

export interface RepairOptions extends PlanOptions {
  /** Where the copy goes, compressed or plain as its name says, or else as DSH's logs are. Without it, the repair is only worked out. */
  out?: string
  /** Without it, only a lossless plan is taken: if there is one, one that suits `dsh`. */
  plan?: string
  dsh?: Dsh
  /** When the log was last written, as the plans that the user chose from saw it. */
  modifiedMs?: number
}

export interface Repair extends Repairs {
  /** The one that was taken, or would be, and its changes. */
  plan: Plan | undefined
  changes: Change[]
}

/** The long work of a repair, which the window has done in the library's thread. A signal gets there only as an argument of its own. */
export const planner = {
  repairLog: (source: LogSource, options: Omit<RepairOptions, 'signal'>, signal?: AbortSignal): Promise<Repair> =>
    repairLog(source, { ...options, signal }),
  writePlan: (
    source: LogSource,
    plan: PlanName,
    draft: string,
    options: Omit<RepairOptions, 'signal' | 'out' | 'plan'>,
    signal?: AbortSignal,
  ): Promise<Plan> => writePlan(source, plan, draft, { ...options, signal }),
}
export type Planner = typeof planner

function realPath(path: string): string {
  return statsOf(path) ? realpathSync.native(path) : path
}

/** Whether a file's name says that it is compressed, if it says either. */
export function isNamedCompressed(path: string): boolean | undefined {
  return /\.(?:jsonl|zstd)$/.test(path) ? path.endsWith('.zstd') : undefined
}

function namesOf(plans: Plan[]): string {
  return plans.map(({ name }) => name).join(', ')
}

export function planNamed(plans: Plan[], name: string): Plan {
  return plans.find((plan) => plan.name === name) ?? fail('no-such-plan', { name, detail: namesOf(plans) || '–' })
}

export function mustChoose(path: string, plans: Plan[], reason: 'no-lossless-plan' | 'plan-refused'): never {
  fail(reason, { name: basename(path), detail: namesOf(plans) })
}

/** Writes a corrected copy of a log, unless it needs no change. The log itself is only read. */
export async function repairLog(source: LogSource, options: RepairOptions): Promise<Repair> {
  const { roots, out, dsh, signal } = options
  const asked = options.compress ?? isNamedCompressed(out ?? '')
  const { plans, home, isCompressed, original, target, modifiedMs } = await listPlans(source, {
    ...options,
    compress: asked,
  })
  const compress = asked ?? isCompressed
  const plan = options.plan === undefined ? losslessFor(plans, dsh) : planNamed(plans, options.plan)
  const repair = {
    plans,
    plan,
    changes: plan?.changes ?? [],
    original,
    target,
    modifiedMs,
    fits: compress === isCompressed,
  }
  if (out === undefined) return repair
  checkPlace(resolve(out), [...roots, home])
  if (plans.length === 0) return repair
  if (!plan) mustChoose(source.path, plans, 'no-lossless-plan')
  if (plan.name === 'set-aside') fail('usage', { detail: 'set-aside writes no copy, so it needs --in-place' })
  await saveChecked(resolve(out), compress, (draft) =>
    writePlan(source, plan.name, draft, { roots, compress, signal, modifiedMs: options.modifiedMs ?? modifiedMs }),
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
