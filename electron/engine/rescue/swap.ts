import { lstatSync, type Stats } from 'node:fs'
import { mkdir, rm, stat } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { AppError, fail, messageOf } from '#shared/errors.ts'
import type { PlanName } from '#shared/verdict.ts'
import {
  copyDurably,
  draftBeside,
  flushFolder,
  removeDurably,
  renameDurably,
  sha256Of,
  type Attributes,
} from './durable.ts'
import { siblingsOf, type Kept, type Originals } from './originals.ts'

/**
 * The only code that writes among DSH's sessions. Whenever it is killed, the original or the repaired log is in place,
 * and the original is never gone before it is kept.
 */

/** Does the work while DSH is kept from these files, or refuses. `recheck` is for the last moment. */
export type Guard = <T>(paths: string[], work: (recheck: () => Promise<void>) => Promise<T>) => Promise<T>

export interface Swap {
  path: string
  title: string | undefined
  plan: PlanName
  batch: string | undefined
  /** When the file was last written, as the plan saw it. */
  modifiedMs: number | undefined
  /** Where the repaired log belongs, and how it is written. Without it, the file is only set aside. */
  result?: { target: string; compress: boolean; write: (draft: string) => Promise<unknown> }
}

/** A repaired log keeps its place among the user's sessions, but a backup that goes by size and time must see that it changed. */
const LATER_MS = 2000

function entryAt(path: string): Stats | undefined {
  return lstatSync(path, { throwIfNoEntry: false })
}

function stampOf(stats: Stats | undefined): string {
  return [stats?.ino, stats?.size, stats?.mtimeMs, stats?.ctimeMs].join(' ')
}

/** Copies a file to beside `path`, and gives it that name in one step, if `check` has nothing against it by then. */
async function put(from: string, path: string, attributes: Attributes, check: () => Promise<void>): Promise<void> {
  await rm(draftBeside(path), { force: true })
  await copyDurably(from, draftBeside(path), attributes)
  await check()
  await renameDurably(draftBeside(path), path)
}

async function makeFolderOf(path: string): Promise<void> {
  const folder = dirname(path)
  if (!(await mkdir(folder, { recursive: true, mode: 0o700 }))) return
  await flushFolder(dirname(folder))
  await flushFolder(dirname(dirname(folder)))
}

async function naming<T>(name: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work()
  } catch (error) {
    if (error instanceof AppError || (error as Error).name === 'AbortError') throw error
    fail('not-swapped', { name, detail: messageOf(error) })
  }
}

export function swap(
  originals: Originals,
  guard: Guard,
  { path, title, plan, batch, modifiedMs, result }: Swap,
): Promise<Kept> {
  const target = result?.target ?? path
  const overtaken = (): never => fail('repair-overtaken', { name: basename(path) })

  const underGuard = async (folder: string, recheck: () => Promise<void>): Promise<Kept> => {
    const before = entryAt(path)
    if (!before || before.mtimeMs !== (modifiedMs ?? before.mtimeMs)) return overtaken()
    const draft = join(folder, result?.compress ? 'repaired.jsonl.zstd' : 'repaired.jsonl')
    await result?.write(draft)
    const repaired = result && { path: target, size: (await stat(draft)).size, sha256: await sha256Of(draft) }
    const inTheWay = entryAt(target)
    // The very same bytes are what a repair that was killed halfway left there.
    if (target !== path && inTheWay && (await sha256Of(target)) !== repaired?.sha256)
      fail('place-taken', { name: target })

    const { size, mode, uid, gid, mtimeMs } = before
    const original = { path, size, sha256: await sha256Of(path), mode: mode & 0o777, uid, gid, mtimeMs }
    const siblings = siblingsOf(target, path)
    const kept = await originals.keep({ repairedAt: Date.now(), plan, title, batch, original, repaired, siblings })
    let isCleared = false
    const check = async (): Promise<void> => {
      await recheck()
      if (stampOf(entryAt(path)) !== stampOf(before) || stampOf(entryAt(target)) !== stampOf(inTheWay)) overtaken()
      isCleared = true
    }
    try {
      const later = Math.min(Date.now(), mtimeMs + LATER_MS)
      await (result ? put(draft, target, { ...original, mtimeMs: later }, check) : check())
      if (!result || target !== path) await removeDurably(path)
    } finally {
      await (isCleared ? originals.settle(kept) : originals.abandon(kept))
    }
    return kept
  }

  return naming(path, async () => {
    const entry = entryAt(path) ?? fail('missing-file', { name: path })
    if (!entry.isFile()) fail(entry.isSymbolicLink() ? 'link' : 'not-a-file', { name: path })
    await makeFolderOf(target)
    return guard([path, target], (recheck) => originals.withDraft((folder) => underGuard(folder, recheck)))
  })
}

export function undo(originals: Originals, guard: Guard, kept: Kept): Promise<void> {
  const { original, repaired } = kept
  const file = originals.fileOf(kept)
  const checkUnchanged = async (): Promise<void> => {
    if ((await originals.standingOf(kept)) !== 'swapped')
      fail('changed-since-repair', { name: original.path, detail: file })
  }
  return naming(original.path, async () => {
    await checkUnchanged()
    if ((await sha256Of(file).catch(() => '')) !== original.sha256) fail('original-damaged', { name: file })
    await makeFolderOf(original.path)
    await guard([original.path, repaired?.path ?? original.path], async (recheck) => {
      try {
        await put(file, original.path, original, () => recheck().then(checkUnchanged))
        if (repaired && repaired.path !== original.path) await removeDurably(repaired.path)
      } finally {
        await originals.settle(kept)
      }
    })
  })
}
