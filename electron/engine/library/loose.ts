import { basename, relative } from 'node:path'
import { fileKey, zipEntryKey } from '#shared/keys.ts'
import type { LibraryStatus } from '#shared/library.ts'
import { namesOf } from '#shared/paths.ts'
import { transcriptAt, type Found } from './discovery.ts'

/** The logs and exports that lie in a watched folder under any name. A file is looked into again only once it changes. */
export class LooseFiles {
  readonly #seen = new Map<string, { root: string; stamp: string; entries: (number | undefined)[] }>()

  get paths(): string[] {
    return [...this.#seen.keys()]
  }

  /** For each watched folder, the files that hold no log. */
  get skipped(): LibraryStatus['skipped'] {
    const others = [...this.#seen].filter(([, { entries }]) => entries.length === 0)
    return Array.from(
      Map.groupBy(others, ([, { root }]) => root),
      ([folder, files]) => ({ folder, ...namesOf(files.map(([path]) => relative(folder, path))) }),
    )
  }

  async logsAt(path: string, root: string, signal?: AbortSignal): Promise<Found[]> {
    const file = transcriptAt(path, { kind: 'loose', name: basename(path) })
    if (!file) return []
    const { stamp, identity } = file
    const seen = this.#seen.get(path)
    const entries = seen?.stamp === stamp ? seen.entries : await (await import('./by-content.ts')).logsIn(path, signal)
    this.#seen.set(path, { root, stamp, entries })
    return entries.map((entry, at) => ({
      ...file,
      key: entry === undefined ? fileKey(path) : zipEntryKey(path, entry),
      source: { path, entry },
      // A ZIP is known by its first log.
      identity: at === 0 ? identity : `${identity} ${entry}`,
    }))
  }

  forget(path: string): void {
    this.#seen.delete(path)
  }
}
