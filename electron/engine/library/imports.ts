import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { problem, type Problem } from '#shared/errors.ts'
import type { ImportDetails } from '#shared/library.ts'
import { statsOf } from '../places.ts'
import { isAlive } from '../processes.ts'
import type { Sighting } from './discovery.ts'
import { logsOf, makerOf, removeFolder, storedIn, type Stored } from './import-records.ts'
import type { Added, Adding, Importer } from './importer.ts'

const ID = /^[0-9a-f]{64}$/
/** How coarse a file's times can be. */
const CLOCK_STEP_MS = 2000

/** Our copies of imported files. */
export class Imports {
  readonly folder: string
  /** By import: whether its file had the copy's bytes, when both were last as the stamp says. */
  readonly #compared = new Map<string, { stamp: string; isSame: Promise<boolean> }>()
  /** One change is made at a time, or a file that is dropped twice would not be known the second time. */
  #changing: Promise<unknown> = Promise.resolve()
  #importer: Importer | undefined

  constructor(dataFolder: string) {
    this.folder = join(dataFolder, 'imports')
  }

  *discover(): Generator<Sighting> {
    for (const id of this.ids()) {
      const stored = this.get(id)
      if (stored.isNewer) yield { problem: problem('newer-data', { name: stored.folder }) }
      else yield* logsOf(stored).map((log) => ({ log }))
    }
  }

  ids(): string[] {
    return this.#names().filter((name) => ID.test(name))
  }

  get(id: string): Stored {
    return storedIn(join(this.folder, id), id)
  }

  /** What has become of the imported file. It is read only if it was touched since, and still has the copy's size. */
  async originalOf({ id, copy, record }: Stored): Promise<ImportDetails['original']> {
    const stats = record && statsOf(record.originalPath)
    if (!stats?.isFile() || !record) return 'gone'
    if (stats.size !== statsOf(copy)?.size) return 'changed'
    if (stats.ctimeMs < record.importedAt - CLOCK_STEP_MS) return 'same'
    const stamp = `${copy} ${stats.ino} ${stats.ctimeMs}`
    if (this.#compared.get(id)?.stamp !== stamp) {
      const { isStartOfFile } = await import('./import-match.ts')
      const isSame = isStartOfFile(copy, record.originalPath, new AbortController().signal).catch(() => false)
      this.#compared.set(id, { stamp, isSame })
    }
    return (await this.#compared.get(id)!.isSame) ? 'same' : 'changed'
  }

  add(path: string, adding: Adding): Promise<Added> {
    return this.#inTurn(async () => {
      this.#importer ??= new (await import('./importer.ts')).Importer(this)
      return this.#importer.add(path, adding)
    })
  }

  remove(id: string): Promise<void> {
    return this.#inTurn(() => removeFolder(join(this.folder, id)))
  }

  /** Clears away the copies that a crash cut short, and says which files they were of. */
  async tidy(): Promise<Problem[]> {
    const problems: Problem[] = []
    for (const folder of this.#names()) {
      const maker = makerOf(folder)
      // This runs as the importing thread starts, so one of our own is from a thread that died.
      if (!maker || (maker !== process.pid && isAlive(maker))) continue
      const name = this.get(folder).record?.originalPath
      if (name !== undefined) problems.push(problem('import-cut-short', { name }))
      await removeFolder(join(this.folder, folder))
    }
    return problems
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#changing.then(work)
    this.#changing = done.catch(() => {})
    return done
  }

  #names(): string[] {
    return statsOf(this.folder)?.isDirectory() ? readdirSync(this.folder) : []
  }
}
