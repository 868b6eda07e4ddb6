import { randomBytes } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { z } from 'zod'
import { fail } from '#shared/errors.ts'
import type { Original } from '#shared/health.ts'
import type { PlanName } from '#shared/verdict.ts'
import { fields, number, parseJson } from '../json.ts'
import { withLock } from '../lock.ts'
import { generationOf } from '../log/formats/dsh/file-names.ts'
import { privateFolder, statsOf } from '../places.ts'
import { copyDurably, draftBeside, flushFolder, renameDurably, sha256Of } from './durable.ts'

/**
 * The files that repairs took out of DSH's folders. Each has a folder of its own, with a record that is written once,
 * before DSH's folder is touched. How far the swap or its Undo came is read off the files, so no kill can make it wrong.
 */

const FORMAT_VERSION = 1
const RECORD_NAME = 'record.json'
/** A folder with this ending is being made or removed, and holds nothing that is not also elsewhere. */
const UNFINISHED = '.unfinished'

const CONTENT = z.object({ path: z.string(), size: z.number(), sha256: z.string() })
const RECORD = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  repairedAt: z.number(),
  plan: z.string(),
  title: z.string().optional(),
  /** The same for all the files of one Repair all. */
  batch: z.string().optional(),
  original: CONTENT.extend({ mode: z.number(), uid: z.number(), gid: z.number(), mtimeMs: z.number() }),
  /** Absent if the file was only set aside. */
  repaired: CONTENT.optional(),
  /** The other logs of the session at that time. DSH goes on with an old log by writing a new one beside it. */
  siblings: z.array(z.string()),
})

type Content = z.infer<typeof CONTENT>
export type SwapRecord = Omit<z.infer<typeof RECORD>, 'formatVersion'>
export type Kept = SwapRecord & { id: string }

/** `swapped` can be undone; `restored` means that the original is in its place; `changed`, that neither is so. */
export type Standing = 'swapped' | 'restored' | 'changed'

function namesIn(folder: string): string[] {
  return statsOf(folder)?.isDirectory() ? readdirSync(folder) : []
}

async function removeDrafts({ original, repaired = original }: Kept): Promise<void> {
  for (const { path } of [original, repaired]) if (statsOf(draftBeside(path))) await rm(draftBeside(path))
}

export function siblingsOf(target: string, original: string): string[] {
  const folder = dirname(target)
  return namesIn(folder).filter(
    (name) => generationOf(name) !== undefined && ![target, original].includes(join(folder, name)),
  )
}

export class Originals {
  readonly #folder: string
  readonly #digests = new Map<string, { stamp: string; sha256: string }>()

  constructor(data: string) {
    this.#folder = join(data, 'originals')
  }

  /** One process at a time changes anything, and first clears away what a killed one left. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    return withLock(join(privateFolder(this.#folder), 'lock'), async () => {
      await this.#tidy()
      return work()
    })
  }

  /** The newest first. A record that this version cannot read is left alone, with its file. */
  all(): Kept[] {
    return this.#stored()
      .flatMap(({ id, value }) => {
        const { data } = RECORD.safeParse(value)
        return data ? { ...data, id } : []
      })
      .toSorted((a, b) => b.repairedAt - a.repairedAt)
  }

  /** The last repair of a file, by its old path or its new one. */
  lastOf(path: string): Kept {
    const newer = this.#stored().find(
      ({ value }) =>
        (number(fields(value).formatVersion) ?? 0) > FORMAT_VERSION && fields(fields(value).original).path === path,
    )
    if (newer) fail('newer-data', { name: join(this.#folder, newer.id, RECORD_NAME) })
    const kept = this.all().find(({ original, repaired }) => [original.path, repaired?.path].includes(path))
    return kept ?? fail('no-repair-to-undo', { name: path })
  }

  fileOf({ id, original }: Kept): string {
    return join(this.#folder, id, `original-${basename(original.path)}`)
  }

  shown(kept: Kept): Original {
    const { id, original, repaired, title, plan, batch, repairedAt } = kept
    const places = { path: original.path, kept: this.fileOf(kept), target: repaired?.path }
    return { id, ...places, title, plan: plan as PlanName, batch, repairedAt }
  }

  async standingOf({ original, repaired, siblings }: Kept): Promise<Standing> {
    const isRestored = await this.#holds(original)
    const isPlaceFree = original.path === repaired?.path || !statsOf(original.path)
    if (!repaired) return isRestored ? 'restored' : isPlaceFree ? 'swapped' : 'changed'
    if (!(await this.#holds(repaired))) return isRestored ? 'restored' : 'changed'
    const hasGoneOn = siblingsOf(repaired.path, original.path).some((name) => !siblings.includes(name))
    // A swap that changes the file's name has both in place for a moment.
    return !hasGoneOn && (isPlaceFree || isRestored) ? 'swapped' : 'changed'
  }

  /** Lends a folder for what a swap prepares. It is removed afterwards, unless `keep` has made it a kept original's. */
  async withDraft<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const day = new Date().toISOString().slice(0, 10)
    const folder = join(this.#folder, `${day}-${randomBytes(6).toString('hex')}${UNFINISHED}`)
    await mkdir(folder, { mode: 0o700 })
    return work(folder).finally(() => rm(folder, { recursive: true, force: true }))
  }

  /** Returns once the original and its record are on the disk, whole. */
  async keep(record: SwapRecord): Promise<Kept> {
    return this.withDraft(async (draft) => {
      const kept = { ...record, id: basename(draft, UNFINISHED) }
      const { path, sha256 } = record.original
      const copy = join(draft, basename(this.fileOf(kept)))
      const text = `${JSON.stringify({ formatVersion: FORMAT_VERSION, ...record }, null, 2)}\n`
      await copyDurably(path, copy, { ...record.original, mode: 0o600 })
      if ((await sha256Of(copy)) !== sha256) fail('repair-overtaken', { name: basename(path) })
      await writeFile(join(draft, RECORD_NAME), text, { mode: 0o600, flush: true })
      await flushFolder(draft)
      await renameDurably(draft, join(this.#folder, kept.id))
      await flushFolder(dirname(this.#folder))
      return kept
    })
  }

  /** Clears away a swap's drafts, and also the kept file if the very same bytes are in its place. */
  async settle(kept: Kept): Promise<void> {
    await removeDrafts(kept)
    if ((await this.standingOf(kept)) === 'restored') await this.#remove(kept)
  }

  /** For a swap that was given up before it touched the log. */
  async abandon(kept: Kept): Promise<void> {
    await removeDrafts(kept)
    await this.#remove(kept)
  }

  async #remove({ id }: Kept): Promise<void> {
    const folder = join(this.#folder, id)
    await renameDurably(folder, folder + UNFINISHED)
    await rm(folder + UNFINISHED, { recursive: true })
  }

  async #tidy(): Promise<void> {
    for (const name of namesIn(this.#folder).filter((other) => other.endsWith(UNFINISHED)))
      await rm(join(this.#folder, name), { recursive: true })
    // A folder of DSH’s that cannot be written must not hold up the repair of another.
    for (const kept of this.all()) await this.settle(kept).catch(() => {})
  }

  #stored(): { id: string; value: unknown }[] {
    return namesIn(this.#folder).flatMap((id) => {
      const path = join(this.#folder, id, RECORD_NAME)
      try {
        return id.endsWith(UNFINISHED) ? [] : { id, value: parseJson(readFileSync(path, 'utf8')) }
      } catch {
        // It is the lock, or another process has just undone this one.
        return []
      }
    })
  }

  async #holds({ path, size, sha256 }: Content): Promise<boolean> {
    const stats = statsOf(path)
    if (!stats?.isFile() || stats.size !== size) return false
    const stamp = [stats.ino, stats.mtimeMs, stats.ctimeMs].join(' ')
    if (this.#digests.get(path)?.stamp !== stamp)
      this.#digests.set(path, { stamp, sha256: await sha256Of(path).catch(() => '') })
    return this.#digests.get(path)?.sha256 === sha256
  }
}
